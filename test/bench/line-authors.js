// Which Chat Wrote This Line, with many chats that have all written to the same file.
const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const { Headless } = require('../support/headless');
const { medians, report, timed } = require('./report');

const CHATS = 1000;
const block = (name) => `function ${name}() {\n  return '${name}';\n}\n`;

async function benchLineAuthors() {
  const app = new Headless();
  try {
    const start = Array.from({ length: 300 }, (_, nth) => block(`old${nth}`)).join('');
    app.profile.write('busy.js', start);
    const write = async (name) => {
      await app.run((turn, text) => {
        turn.edit('busy.js', (old) => old + text);
        for (let nth = 0; nth < 5; nth++) turn.edit(`other${nth}.js`, text.repeat(20));
      }, block(name));
      const folder = app.stored();
      await app.chats.close(app.chat);
      return folder;
    };
    await write('wanted');
    const common = await write('common');
    for (let nth = 2; nth < CHATS; nth++) fs.cpSync(common, app.stored('', randomUUID()), { recursive: true });
    const ask = (line) => app.features.inEditor.authorOf(app.profile.file('busy.js'), line);
    report('1,000 chats: indexing them all, once', await timed(() => ask(0)), 'ms');
    const { first, mine, brace } = await medians(async () => {
      await app.reload();
      return {
        first: await timed(async () => assert.ok(await ask(901))),
        mine: await timed(async () => assert.equal(await ask(1), undefined)),
        brace: await timed(async () => assert.equal(await ask(2), undefined)),
      };
    });
    report("1,000 chats: the oldest one's line, first in a window", first, 'ms', 200);
    report("1,000 chats: a line of the user's", mine, 'ms', 200);
    report("1,000 chats: the user's brace, which all have written too", brace, 'ms', 200);
  } finally {
    await app.dispose();
  }
}

module.exports = { benchLineAuthors };
