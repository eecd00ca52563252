const assert = require('node:assert/strict');
const fc = require('fast-check');
const { recapOf } = require('../../src/model/text/recap');
const { chatTest } = require('../support/headless');
const { SEED } = require('../support/properties');
const { until } = require('../support/until');

async function ask(app, text, script) {
  app.stage.script(text.slice(0, 20), script);
  app.chat.sendDraft(text);
  await app.idle();
}

describe('what another session is told', () => {
  chatTest(
    "has whole requests, the whole last answer and commands' files, also after a second hand-over",
    async (app) => {
      await ask(app, 'Add a cache.\nIt must never be stale.', async (turn) => {
        turn.say('The cache lives in memory.');
        await turn.shell('echo x > made-by-command.txt', { ask: false });
        turn.say('Done.');
      });
      const first = app.features.conversations.continueFrom(app.chat).status.draft;
      for (const part of ['never be stale', 'lives in memory', 'made-by-command.txt'])
        assert.ok(first.text.includes(part), part);
      assert.match(first.attachments[0].text, /echo x > made-by-command/);

      await ask(app, `${first.text}Test it.`, (turn) => turn.say('Tested.'));
      const second = app.features.conversations.continueFrom(app.chat).status.draft;
      assert.match(second.text, /never be stale[^]*Test it\./);
      assert.match(second.attachments[0].text, /echo x > made-by-command/);
    },
  );

  chatTest('says what it has cut of a long request, and keeps the short ones whole', async (app) => {
    await ask(app, `Read this log: ${'line\n'.repeat(4000)}`, (turn) => turn.say('Read.'));
    await ask(app, 'Now fix it.\nGently.', (turn) => turn.say('Fixed.'));
    const { text } = app.features.conversations.continueFrom(app.chat).status.draft;
    assert.match(text, /\[\d+ more characters are left out here\.\]\n- Now fix it\.\n {2}Gently\./);
  });

  chatTest('lacks the turns that were rewound, whose session goes with the chat', async (app) => {
    await ask(app, 'Good request', (turn) => turn.say('Good answer'));
    await ask(app, 'Bad request', (turn) => turn.say('Bad answer'));
    await app.chat.rewinds.rewind(app.entries('user')[1].id, { files: [], conversation: true });
    await ask(app, 'Better request', (turn) => turn.say('Better answer'));
    const { id } = app.chat;
    await app.chats.close(app.chat);
    await app.click('draft', { text: '@chat:It' });
    await app.click('attachMention', { mention: { kind: 'chat', path: id }, text: '@chat:It' });
    const [{ text }] = app.status.draft.attachments;
    assert.deepEqual(text.match(/\w+ (request|answer)/g), [
      'Good request',
      'Good answer',
      'Better request',
      'Better answer',
    ]);

    assert.deepEqual(await app.features.history.agentSessions(true), []);
    await app.history.delete(id);
    assert.deepEqual(await app.features.history.agentSessions(true), []);
  });

  chatTest('says of a message that was withdrawn that it was not sent', async (app) => {
    await ask(app, 'Good request', (turn) => turn.say('Good answer'));
    app.chat.sendDraft('Drop the table');
    app.chat.stop();
    await app.idle();
    assert.match(await app.history.recapOf(app.chat.id), /Drop the table[^]*The message was not sent\./);
  });

  chatTest('is gathered without a search of the rows for each entry', async (app) => {
    const { timeline } = app.chat;
    const put = (id, rest) => timeline.put({ id, kind: 'answer', text: id, ...rest });
    for (let nth = 0; nth < 500; nth++) put(`${nth}`);
    put('nested', { parentId: '499' });
    timeline.notice({ level: 'info', text: 'Rewound', rewoundId: '498' });
    let searches = 0;
    const rowOf = timeline.state.rowOf.bind(timeline.state);
    timeline.state.rowOf = (id) => (searches++, rowOf(id));
    assert.match(await app.history.recapOf(app.chat.id), /\n497$/);
    assert.ok(searches < 10, `${searches} searches`);
  });

  it('stays within its budget, has every request that fits, and notes each gap', () => {
    const passage = fc.record({ kind: fc.constantFrom('user', 'answer'), length: fc.oneof(fc.nat(80), fc.nat(9000)) });
    const property = fc.property(fc.array(passage, { maxLength: 80, size: 'max' }), (passages) => {
      const entries = passages.map(({ kind, length }, nth) => ({
        id: `${nth}`,
        kind,
        text: `(${nth})${'x'.repeat(length)}.`,
        attachments: [],
      }));
      const recap = recapOf(entries, 20_000);
      assert.ok(recap.length <= 20_000, `${recap.length} characters`);
      const requests = entries.filter(({ kind }) => kind === 'user');
      if (requests.reduce((sum, { text }) => sum + text.length + 110, 0) < 15_000)
        for (const { text } of requests) assert.ok(recap.includes(text));
      assert.equal(entries.every(({ text }) => recap.includes(text)) || /left out here/.test(recap), true);
    });
    fc.assert(property, SEED);
  });
});

describe('a search of the history', () => {
  chatTest('finds a word of a request that the agent replayed in two pieces', async (app) => {
    await app.run((turn) => turn.say('Done.'));
    const writer = app.chat.timeline.startText({ id: 'replayed', kind: 'user', text: '', attachments: [] });
    writer.write('A long extra');
    await app.chats.flush();
    writer.write('ordinary word');
    writer.end();
    const { id } = app.chat;
    await app.chats.close(app.chat);
    assert.ok(await app.history.snippet(id, 'extraordinary'));
  });

  chatTest('finds attached text, quotes, and a word that was streamed in two pieces', async (app) => {
    await app.chat.draft.attach(() => ({ id: 'a', kind: 'text', label: 'Log', text: 'It says "ÉCHEC" in C:\\temp' }));
    app.start(async (turn) => (turn.chunk('A long extra'), await turn.gate('go'), turn.chunk('ordinary word')));
    await until(() => app.texts('answer').length === 1);
    await app.chats.flush();
    app.stage.open('go');
    await app.idle();
    const { id } = app.chat;
    await app.chats.close(app.chat);
    for (const words of ['"échec"', 'c:\\temp says', 'extraordinary'])
      assert.ok(await app.history.snippet(id, words), words);
    assert.equal(await app.history.snippet(id, 'says nothing'), undefined);
  });
});
