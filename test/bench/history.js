// A search of Chat History, which needs no editor.
const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { Headless } = require('../support/headless');
const { medians, report, timed } = require('./report');

const CHATS = 2000;
const TURNS = 10;

async function benchHistory() {
  const app = new Headless();
  try {
    for (let nth = 0; nth < TURNS; nth++)
      await app.run(async (turn) => {
        for (let step = 0; step < 3; step++) await turn.shell('cat greet.js', { ask: false });
        turn.say('The function greets whoever it is given. '.repeat(20));
        // Long enough for the rest to be stored as a piece of its own.
        await new Promise((resolve) => setTimeout(resolve, 600));
        turn.say('Nothing else needs to change. '.repeat(20));
      });
    const first = app.stored();
    await app.chats.close(app.chat);
    for (let nth = 1; nth < CHATS; nth++) fs.cpSync(first, app.stored('', randomUUID()), { recursive: true });
    const ids = (await app.history.list()).map(({ id }) => id);
    assert.equal(ids.length, CHATS);
    const { reading, search } = await medians(async () => ({
      reading: await timed(async () => {
        for (const id of ids)
          for (const name of ['meta.json', 'state.json', 'transcript.jsonl'])
            await fs.promises.readFile(path.join(app.stored('', id), name), 'utf8');
      }),
      search: await timed(async () => {
        for (const id of ids) assert.equal(await app.history.snippet(id, 'function nowhere'), undefined);
      }),
    }));
    report('2,000 chats: reading their files', reading, 'ms');
    report('2,000 chats: a search, against that', search / reading, '×', 5);
  } finally {
    await app.dispose();
  }
}

module.exports = { benchHistory };
