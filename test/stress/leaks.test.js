const assert = require('node:assert/strict');
const v8 = require('node:v8');
const vm = require('node:vm');
const { chatTest } = require('../support/headless');
const { familyOf, isRunning } = require('../support/processes');
const { eventually } = require('../support/until');

v8.setFlagsFromString('--expose-gc');
const collectGarbage = vm.runInNewContext('gc');

describe('100 chats that are opened, used and closed', () => {
  chatTest('leave no process, listener or memory behind', async (app) => {
    const states = [];
    const pipes = () => process.getActiveResourcesInfo().filter((kind) => /Pipe|Process/.test(kind)).length;
    const before = pipes();
    const use = async () => {
      const chat = app.chats.create();
      states.push(new WeakRef(chat.timeline.state));
      const finished = new Promise((resolve) => chat.onFinished(resolve));
      app.start((turn) => turn.say('Hello'));
      assert.equal((await finished).kind, 'done');
      await app.chats.close(chat);
    };
    for (let round = 0; round < 25; round++) await Promise.all([use(), use(), use(), use()]);
    assert.equal(app.stage.prompts.length, 100);
    // A listener that stayed would keep its chat alive.
    await eventually(() => {
      collectGarbage();
      assert.equal(states.filter((state) => state.deref()).length, 0);
    });
    assert.deepEqual([familyOf(process.pid).filter(isRunning), pipes()], [[process.pid], before]);
  });
});
