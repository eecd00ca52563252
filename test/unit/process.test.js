const assert = require('node:assert/strict');
const { chatTest } = require('../support/headless');
const { NO_TREE_KILL, notUnderWine } = require('../support/platform');
const { isRunning } = require('../support/processes');
const { until } = require('../support/until');

describe('the agent process', () => {
  chatTest('ends the turn when it dies, and is replaced with the same session and mode', async (app) => {
    await app.chat.connect();
    await app.chat.setOption('mode', 'ask');
    app.start(async (turn) => {
      turn.say('Half an ans');
      void turn.shell('true');
      await turn.crash(7, 'first line\nout of memory\n');
    });
    await app.idle();
    const [notice] = app.entries('notice');
    assert.match(notice.text, /code 7/);
    assert.equal(notice.detail, 'first line\nout of memory');
    assert.equal(app.entries('tool')[0].status, 'cancelled');
    assert.deepEqual(app.status.decisions.pending, []);

    await app.run((turn) => turn.say(`Mode ${turn.mode}`));
    assert.deepEqual(app.texts('answer'), ['Half an ans', 'Mode ask']);
    assert.equal(app.stage.received('session/new').length, 1);
    assert.equal(app.stage.received('session/load').length, 1);
  });

  chatTest('has its last words delivered', async (app) => {
    await app.run((turn) => {
      for (let i = 0; i < 5000; i++) turn.chunk(`${i} `);
      return turn.crash(1, '');
    });
    assert.deepEqual(app.texts('answer'), [Array.from({ length: 5000 }, (_, i) => `${i} `).join('')]);
  });

  notUnderWine(NO_TREE_KILL, chatTest)('is ended with its children although they ignore SIGTERM', async (app) => {
    app.stage.behave({ stubborn: true });
    await app.chat.connect();
    const { pid, grandchild } = await until(() => app.stage.journal.find((event) => event.grandchild));
    app.stage.behave({});
    await app.chat.restart();
    await until(() => !isRunning(pid) && !isRunning(grandchild));
    await app.run((turn) => turn.say('Back'));
    assert.deepEqual(
      app
        .entries()
        .slice(1)
        .map(({ text }) => text),
      ['Back'],
    );
  });

  notUnderWine(NO_TREE_KILL, chatTest)('is ended with its window, without waiting for an undo', async (app) => {
    app.stage.behave({ stubborn: true });
    await app.chat.connect();
    const { pid, grandchild } = await until(() => app.stage.journal.find((event) => event.grandchild));
    let finishUndo;
    void app.chat.changes.context.enqueueWrite(() => new Promise((resolve) => (finishUndo = resolve)));
    await until(() => finishUndo);
    const closing = app.chats.dispose();
    await until(() => !isRunning(pid) && !isRunning(grandchild)).finally(finishUndo);
    await closing;
  });

  chatTest('is given up when it never answers initialize', async (app) => {
    app.stage.behave({ silentOn: 'initialize' });
    app.services.answerTimeoutMs = 300;
    await app.run(() => {});
    assert.match(app.entries('notice')[0].text, /did not answer initialize/);
  });

  chatTest('can be stopped while it starts', async (app) => {
    app.stage.behave({ silentOn: 'session/new' });
    app.start(() => {});
    await until(() => app.stage.received('session/new').length);
    app.chat.stop();
    await app.idle();
    assert.deepEqual(app.texts('notice'), ['Stopped. The message was not sent.']);
  });

  chatTest('is refused if it speaks another version of ACP', async (app) => {
    app.stage.behave({ protocolVersion: 2 });
    await app.run(() => {});
    assert.match(app.entries('notice')[0].text, /version 2/);
  });

  chatTest('may print lines that are not JSON, and updates that are not known', async (app) => {
    app.stage.behave({ banner: 'Using worktree: /tmp/x', stderr: 'a warning' });
    await app.run((turn) => {
      turn.update({ sessionUpdate: 'from_the_future', anything: [1] });
      turn.notify('session/update', { update: null });
      turn.update({
        sessionUpdate: 'tool_call',
        toolCallId: 'x',
        title: 7,
        kind: null,
        locations: 'here',
        status: 'completed',
      });
      turn.say('a\u2028b 你好 😀');
    });
    assert.deepEqual(app.texts('answer'), ['a\u2028b 你好 😀']);
    assert.deepEqual(app.entries('notice'), []);
    assert.ok(app.logged.includes('stdout: Using worktree: /tmp/x'));
    await until(() => app.logged.includes('stderr: a warning'));
  });

  chatTest('gets an error for a request that is unknown or malformed', async (app) => {
    await app.run(async (turn) => {
      await turn.request('vendor/unknown', {});
      await turn.request('session/request_permission', { toolCall: {} });
    });
    assert.equal(app.stage.answers('vendor/unknown')[0].code, -32601);
    assert.equal(app.stage.answers('session/request_permission')[0].code, -32602);
  });

  chatTest('is stopped by a line past the size limit', async (app) => {
    await app.run((turn) => {
      process.stdout.write('x'.repeat(65 * 2 ** 20));
      return turn.gate('never');
    });
    assert.match(app.entries('notice')[0].text, /larger than 64 MiB/);
  });
});
