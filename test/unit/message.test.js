const assert = require('node:assert/strict');
const { fileURLToPath } = require('node:url');
const path = require('node:path');
const fc = require('fast-check');
const { chatTest } = require('../support/headless');
const { SEED } = require('../support/properties');
const { until } = require('../support/until');

const FILES = ['.env', '.env.example', 'a.js', 'a.json', '文档.md', 'a b.txt'];
const chips = (app) => app.status.draft.attachments.map(({ label }) => label);

function messageTest(title, test) {
  chatTest(title, async (app) => {
    for (const name of FILES) app.profile.write(name, 'one\ntwo\nthree\n');
    app.context.lastCommand = async () => ({
      id: crypto.randomUUID(),
      kind: 'text',
      label: 'Terminal',
      text: 'output',
    });
    app.stage.script('', (turn) => turn.say('Noted.'));
    await test(app);
  });
}

async function write(app, text) {
  await app.click('draft', { text });
  await app.chat.draft.attach();
}

async function type(app, more) {
  for (const key of more) await write(app, app.status.draft.text + key);
}

/** Sends the draft as the page does, and returns the names of what the agent got beside the text. */
async function send(app) {
  const count = app.stage.prompts.length;
  await app.click('send', { text: app.status.draft.text });
  const { prompt } = await until(() => app.stage.received('session/prompt')[count]);
  await app.idle();
  return prompt
    .slice(1)
    .map(({ uri, text }) => (uri ? path.basename(fileURLToPath(uri)) : /^\s*(.*?)(?: \(.*\))?:\n`/.exec(text)[1]));
}

describe('a message', () => {
  messageTest('goes without the chips that were removed', async (app) => {
    await write(app, 'See @.env, @terminal and @branch');
    assert.equal(chips(app).length, 3);
    for (const { id } of app.status.draft.attachments) await app.click('detach', { id });
    assert.equal(app.status.draft.text, 'See .env, terminal and branch');
    assert.deepEqual(await send(app), []);
  });

  messageTest('tells a name from a longer one that starts alike', async (app) => {
    await write(app, '@.env.example @.env @a.js');
    await write(app, '@.env.example  @a.js');
    await type(app, 'on.');
    assert.deepEqual(chips(app), ['.env.example', 'a.json']);
    assert.deepEqual(await send(app), ['.env.example', 'a.json']);
  });

  messageTest('finds a mention amid Chinese, and one of some lines', async (app) => {
    await type(app, '请看@a.js里的函数和@文档.md吧 @a.json:1-2, not me@a.js');
    assert.deepEqual(chips(app), ['a.js', '文档.md', 'a.json:1-2']);
    assert.equal(app.status.draft.attachments[2].text, 'one\ntwo');
    await write(app, '@a.js:9');
    assert.deepEqual(
      { chips: chips(app), problem: app.status.draft.problem },
      { chips: [], problem: 'a.js has no line 9.' },
    );
  });

  messageTest('that is recalled has its chat again, and one that is handed over has no terminal', async (app) => {
    await app.run((turn) => turn.say('The first answer'));
    await app.history.rename(app.chat.id, 'Fix the login page');
    app.chats.activate(app.chats.create());
    const [mention] = (await app.ask({ type: 'mentions', text: 'chat:login fix' })).mentions;
    await write(app, 'Like @chat:Fix-the-login-page and @terminal');
    await app.click('attachMention', { mention, text: '@chat:Fix-the-login-page' });
    assert.deepEqual(await send(app), ['Chat: Fix the login page', 'Terminal']);

    await write(app, app.texts('user')[0]);
    assert.deepEqual(chips(app), ['Chat: Fix the login page', 'Terminal']);

    app.features.conversations.continueFrom(app.chat);
    await type(app, 'go');
    assert.match(app.status.draft.text, /@terminal/);
    assert.equal((await send(app)).includes('Terminal'), false);
  });

  messageTest('has what was picked for a mention, and not also what that meant before', async (app) => {
    const pick = async (line) => {
      await write(app, 'See @#run ');
      await app.click('attachMention', { mention: { kind: 'symbol', path: 'a.js', name: 'run', line }, text: '@#run' });
    };
    app.context.symbolAttachment = async (_, name, line) => ({
      id: crypto.randomUUID(),
      kind: 'text',
      label: `${name} at ${line}`,
      text: 'code',
    });
    await pick(1);
    await send(app);
    await pick(2);
    assert.deepEqual(chips(app), ['run at 2']);
    await write(app, 'See @#run and @#run ');
    await app.click('attachMention', {
      mention: { kind: 'symbol', path: 'a.js', name: 'run', line: 3 },
      text: '@#run',
    });
    assert.deepEqual(await send(app), ['run at 2', 'run at 3']);
  });

  messageTest('keeps its chips while the last one arrives and the next message is begun', async (app) => {
    let arrive;
    app.context.lastCommand = () => new Promise((resolve) => (arrive = resolve));
    await app.click('draft', { text: '@a.js @terminal' });
    const sent = send(app);
    await until(() => arrive);
    await app.click('draft', { text: 'Next @a.json' });
    arrive({ id: 't', kind: 'text', label: 'Terminal', text: 'output' });
    assert.deepEqual(await sent, ['a.js', 'Terminal']);
    assert.deepEqual({ text: app.status.draft.text, chips: chips(app) }, { text: 'Next @a.json', chips: ['a.json'] });
  });

  messageTest('keeps the chip that it waits for, although Enter is pressed again or another is sent', async (app) => {
    let arrive;
    await app.click('attachPaste', { text: 'Log' });
    app.context.lastCommand = () => new Promise((resolve) => (arrive = resolve));
    await app.click('draft', { text: 'See @terminal' });
    await app.click('send', { text: 'See @terminal' });
    await app.click('send', { text: '' });
    await app.click('draft', { text: 'Next' });
    await app.click('send', { text: 'Next' });
    (await until(() => arrive))({ id: 't', kind: 'text', label: 'Terminal', text: 'output' });
    await until(() => app.stage.prompts.includes('Next'));
    assert.deepEqual(
      app.entries('user').map(({ text, attachments }) => [text, ...attachments.map(({ label }) => label)]),
      [['See @terminal', 'Pasted: Log', 'Terminal'], ['Next']],
    );
  });

  messageTest('that waits for a chip is not lost if an earlier one is opened for editing', async (app) => {
    let arrive;
    await app.run((turn) => turn.say('First.'));
    app.context.lastCommand = () => new Promise((resolve) => (arrive = resolve));
    await app.click('draft', { text: 'See @terminal' });
    await app.click('send', { text: 'See @terminal' });
    await app.click('draft', { text: 'Next' });
    await app.click('editSent', { id: app.entries('user')[0].id });
    (await until(() => arrive))({ id: 't', kind: 'text', label: 'Terminal', text: 'output' });
    await app.chat.draft.settled();
    await app.click('cancelEdit');
    assert.deepEqual([app.status.draft.text, chips(app)], ['See @terminal\n\nNext', ['Terminal']]);
  });

  messageTest('has a long paste as a chip that can be edited', async (app) => {
    await write(app, 'Why?');
    await app.click('attachPaste', { text: 'Error: first line\nat somewhere' });
    const [{ id }] = app.status.draft.attachments;
    assert.equal((await app.features.conversations.documentOf(app.chat, id)).isEditable, true);
    await app.click('saveDocument', { id, text: 'Shortened' });
    await send(app);
    assert.match(app.stage.received('session/prompt')[0].prompt[1].text, /```\nShortened\n```/);
    assert.equal((await app.features.conversations.documentOf(app.chat, id)).isEditable, false);
  });

  messageTest('gives the agent what was shown, after any edits', async (app) => {
    const pieces = [
      ...FILES.slice(0, 5).flatMap((name) => [`@${name}`, ` @${name} `]),
      ' @"a b.txt"',
      ' @terminal ',
      ':2',
      '.example',
      'on',
      ' ',
      '. ',
      '的',
      '@',
    ];
    const edit = fc.record({ at: fc.nat(), cut: fc.nat(4), piece: fc.constantFrom('', ...pieces), removes: fc.nat(7) });
    let withChips = 0;
    const property = fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 12 }), async (edits) => {
      await write(app, 'Go ');
      for (const { at, cut, piece, removes } of edits) {
        const { text, attachments } = app.status.draft;
        const place = 3 + (at % (text.length - 2));
        if (removes === 0 && attachments[0]) await app.click('detach', { id: attachments[at % attachments.length].id });
        else await write(app, text.slice(0, place) + piece + text.slice(place + (at % 3 ? 0 : cut)));
      }
      const [shown, { text, attachments }] = [chips(app), app.status.draft];
      for (const { mention } of attachments) assert.ok(text.includes(mention), `${mention} in ${text}`);
      withChips += Math.sign(shown.length);
      const got = await send(app);
      assert.deepEqual(got, shown);
      assert.equal(app.stage.prompts.at(-1), text);
    });
    await fc.assert(property, { ...SEED, numRuns: 60 });
    assert.ok(withChips > 20, `${withChips} messages had chips`);
  });

  messageTest('that was queued is back at the head if Stop comes while it starts', async (app) => {
    app.start(async (turn) => (await turn.gate('go'), turn.say('First.')));
    await until(() => app.status.conversation.phase === 'running');
    for (const text of ['Second', 'Third']) app.chat.sendDraft(text);
    const stopping = app.chat.timeline.onEvent(
      () => app.texts('user').length === 2 && (stopping.dispose(), app.chat.stop()),
    );
    app.stage.open('go');
    await until(() => app.status.queue.paused.length === 2);
    await app.click('resumeQueue');
    await until(() => app.stage.prompts.length === 3);
    assert.deepEqual(app.stage.prompts.slice(1), ['Second', 'Third']);
  });

  messageTest('is no longer said to be unsent once it has gone', async (app) => {
    app.settings = { cliPath: app.profile.file('nowhere') };
    app.chat.sendDraft('Hello');
    await until(() => app.status.conversation.blocker);
    await app.reload(() => (app.settings = {}));
    assert.deepEqual(app.texts('notice'), ['This message was not sent.']);
    await app.click('retry');
    await until(() => app.texts('answer').length === 1);
    assert.deepEqual(app.texts('notice'), ['This message was sent again.']);
  });
});
