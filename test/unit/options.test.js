const assert = require('node:assert/strict');
const { withChoices } = require('../../src/model/status/status');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

const shown = (app, id) => withChoices(app.status.options).find((option) => option.id === id)?.value;
const sayMode = (turn) => turn.say(turn.mode);

async function restartIn(app, mode, behaviour) {
  await app.chat.connect();
  await app.chat.setOption('mode', mode);
  await app.run(sayMode);
  app.stage.behave(behaviour);
  await app.reload();
  await app.run(sayMode);
}

describe('a read-only chat whose agent restarts', () => {
  for (const [what, behaviour, fallback] of [
    ['lacks its mode', { retiredMode: 'ask' }, 'Agent'],
    ['lists no modes', { listsNoOptions: true }, undefined],
  ]) {
    chatTest(`and ${what} holds the prompt until the mode is back`, async (app) => {
      await restartIn(app, 'ask', behaviour);
      assert.deepEqual(app.status.conversation.blocker, { kind: 'modeUnavailable', mode: 'Ask', fallback });
      assert.deepEqual([app.stage.prompts.length, shown(app, 'mode')], [1, 'ask']);
      await app.reload();
      app.stage.behave({});
      app.chat.retry();
      await app.idle();
      assert.deepEqual(app.texts('answer'), ['ask', 'ask']);
    });

    chatTest(`and ${what} goes on in another mode when the user says so`, async (app) => {
      await restartIn(app, 'ask', behaviour);
      app.chat.continueWithoutMode();
      await app.idle();
      assert.deepEqual(app.texts('answer'), ['ask', 'agent']);
    });
  }

  chatTest('goes on in a mode that the user then picks', async (app) => {
    await restartIn(app, 'ask', { retiredMode: 'ask' });
    await app.chat.setOption('mode', 'plan');
    await app.idle();
    assert.deepEqual(app.texts('answer'), ['ask', 'plan']);
  });

  chatTest('and lacks its model too says so once, however often the prompt is held', async (app) => {
    await app.chat.connect();
    await app.chat.setOption('model', 'scripted-small');
    await restartIn(app, 'ask', { retiredMode: 'ask', retiredModel: 'scripted-small' });
    app.chat.retry();
    await app.idle();
    assert.equal(shown(app, 'model'), 'default');
    app.chat.continueWithoutMode();
    await app.idle();
    assert.deepEqual(
      app.texts('notice').filter((text) => text.includes('no longer offered')),
      ['Scripted Small is no longer offered, so this chat now uses Auto.'],
    );
  });
});

describe('a new model', () => {
  chatTest('does not take a read-only chat into the mode that the agent resets to', async (app) => {
    app.stage.behave({ modelResetsMode: true });
    await app.chat.connect();
    await app.chat.setOption('mode', 'ask');
    await app.chat.setOption('model', 'scripted-small');
    await app.run(sayMode);
    assert.deepEqual(app.texts('answer'), ['ask']);
  });

  chatTest('that the agent refuses is reported once, and the chat keeps the old one', async (app) => {
    await app.chat.connect();
    app.stage.behave({ retiredModel: 'scripted-small' });
    await app.chat.setOption('model', 'scripted-small');
    await app.run(sayMode);
    assert.deepEqual(
      [app.texts('notice'), app.texts('answer'), shown(app, 'model')],
      [['The agent could not change Model.'], ['agent'], 'default'],
    );
  });
});

describe('a chat that edits', () => {
  chatTest('goes on with an agent that lists no modes', async (app) => {
    await restartIn(app, 'agent', { listsNoOptions: true });
    assert.deepEqual(app.texts('answer'), ['agent', 'agent']);
  });
});

describe('during a turn', () => {
  const sayAll = (turn) => turn.gate('go').then(() => turn.say(`${turn.mode} ${turn.server.options.values.model}`));

  chatTest('a new model waits for the next message, and a new mode does not', async (app) => {
    app.start(sayAll);
    await until(() => app.stage.prompts.length);
    await app.chat.setOption('model', 'scripted-small');
    await app.chat.setOption('mode', 'ask');
    assert.deepEqual([shown(app, 'model'), app.status.options.chosen], ['scripted-small', { model: 'scripted-small' }]);
    app.start(sayAll);
    app.stage.open('go');
    await app.idle();
    assert.deepEqual([app.texts('answer'), app.status.options.chosen], [['ask default', 'ask scripted-small'], {}]);
  });

  chatTest('a new model is still chosen after a reload', async (app) => {
    app.start((turn) => turn.gate('never'));
    await until(() => app.stage.prompts.length);
    await app.chat.setOption('model', 'scripted-small');
    await app.reload();
    app.stage.open('go');
    await app.run(sayAll);
    assert.deepEqual(app.texts('answer'), ['agent scripted-small']);
  });
});
