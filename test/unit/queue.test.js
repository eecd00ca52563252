const assert = require('node:assert/strict');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

/** Starts a turn that lasts until the gate "go" opens, and queues messages behind it. Returns their ids. */
async function queueUp(app, ...texts) {
  app.stage.script('', (turn) => turn.say('Done.'));
  app.start((turn) => turn.gate('go').then(() => turn.say('Done.')));
  await until(() => app.stage.prompts.length);
  for (const text of texts) app.chat.sendDraft(text);
  return app.status.queue.next.map(({ id }) => id);
}

const sentLater = (app) => app.stage.prompts.slice(1);
const paused = (app) => app.status.queue.paused.map(({ text }) => text);

describe('a queued message', () => {
  chatTest('keeps its place while it is edited, and gives the message box back', async (app) => {
    const [id] = await queueUp(app, 'A', 'B');
    app.chat.draft.write('Typed since');
    app.act('editQueued', { id });
    assert.equal(app.status.draft.text, 'A');
    app.stage.open('go');
    await app.idle();
    assert.deepEqual(sentLater(app), []);
    app.chat.sendDraft('A, edited');
    await app.idle();
    assert.deepEqual([sentLater(app), app.status.draft.text], [['A, edited', 'B'], 'Typed since']);
  });

  chatTest('is as it was when its edit is left, and the turn goes on', async (app) => {
    const [id] = await queueUp(app, 'A', 'B');
    app.act('editQueued', { id });
    app.chat.draft.write('Never mind');
    app.chat.draft.takeBack({ text: 'From a cancelled card', attachments: [] });
    app.act('cancelEdit');
    assert.deepEqual([app.status.conversation.phase, app.status.draft.text], ['running', 'From a cancelled card']);
    app.stage.open('go');
    await app.idle();
    assert.deepEqual(sentLater(app), ['A', 'B']);
  });

  chatTest('is still being edited after a reload', async (app) => {
    const [, id] = await queueUp(app, 'A', 'B');
    app.chat.draft.write('Typed since');
    app.act('editQueued', { id });
    app.chat.draft.write('B, half');
    await app.reload();
    assert.deepEqual([app.status.queue.editingId, app.status.draft.text], [id, 'B, half']);
    app.chat.sendDraft('B, whole');
    assert.deepEqual([paused(app), app.status.draft.text], [['A', 'B, whole'], 'Typed since']);
  });

  chatTest('can be moved', async (app) => {
    const [a, , c] = await queueUp(app, 'A', 'B', 'C');
    for (const [id, by] of [
      [a, -1],
      [c, -1],
      [a, 1],
    ])
      app.act('moveQueued', { id, by });
    app.stage.open('go');
    await app.idle();
    assert.deepEqual(sentLater(app), ['C', 'A', 'B']);
  });

  chatTest('can be sent now, which pauses none of the others', async (app) => {
    const [, id] = await queueUp(app, 'Later', 'Urgent');
    app.act('sendQueuedNow', { id });
    await app.idle();
    assert.deepEqual([sentLater(app), app.texts('notice')], [['Urgent', 'Later'], ['Stopped.']]);
  });
});

describe('a message that is sent right after Stop', () => {
  chatTest('goes when the stop is over, while those from before stay paused', async (app) => {
    await queueUp(app, 'Before');
    app.chat.stop();
    for (const text of ['After', 'And after that']) app.chat.sendDraft(text);
    await app.idle();
    assert.deepEqual([sentLater(app), paused(app)], [['After', 'And after that'], ['Before']]);
  });

  chatTest('goes to the next process if the agent has to be restarted', async (app) => {
    app.stage.behave({ ignoresCancel: true });
    await queueUp(app);
    app.chat.stop();
    app.chat.sendDraft('After');
    await app.chat.restart();
    await app.idle();
    assert.deepEqual([sentLater(app), app.stage.starts.length], [['After'], 2]);
  });
});

describe('a prompt that fails', () => {
  const blocksOf = (app) => app.stage.received('session/prompt').map(({ prompt }) => prompt.length);

  async function failAfterUndo(app, script) {
    await app.run((turn) => turn.edit('a.txt', 'new'));
    await app.undo();
    const prompt = app.start(script);
    await until(() => app.stage.prompts.length === 2);
    app.chat.timeline.notice({ level: 'warning', text: 'An MCP server is off' });
    app.stage.open('go');
    await app.idle();
    app.stage.script(prompt, () => {});
    app.chat.retry();
    await app.idle();
  }

  chatTest('before the agent acts on it is retried with the news of an undo, whatever notice came', async (app) => {
    await failAfterUndo(app, (turn) => turn.gate('go').then(() => turn.fail(-32603, 'Overloaded')));
    assert.deepEqual(blocksOf(app), [1, 2, 2]);
  });

  chatTest('after the agent has acted on it does not repeat that news', async (app) => {
    await failAfterUndo(app, (turn) => turn.gate('go').then(() => (turn.say('Right'), turn.fail(-32603, 'Lost'))));
    assert.deepEqual(blocksOf(app), [1, 2, 1]);
  });

  chatTest('before the agent has stored a session is retried in a new one', async (app) => {
    const prompt = await app.run((turn) => turn.crash(1, ''));
    app.stage.behave({ replay: 'fails' });
    app.stage.script(prompt, (turn) => turn.say('Taken'));
    app.chat.retry();
    await app.idle();
    assert.deepEqual(app.texts('answer'), ['Taken']);
  });
});
