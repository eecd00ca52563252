const assert = require('node:assert/strict');
const { chatTest } = require('../support/headless');
const { isRunning } = require('../support/processes');
const { until } = require('../support/until');

async function blocked(app, behaviour) {
  app.stage.behave({ signedOut: true, ...behaviour });
  const prompt = await app.run((turn) => turn.say('Hello'));
  assert.equal(app.status.blocker.kind, 'signIn');
  return prompt;
}

describe('signing in', () => {
  chatTest('is not attempted while sessions open without it', async (app) => {
    await app.run((turn) => turn.say('Hello'));
    assert.deepEqual(app.stage.received('authenticate'), []);
  });

  const ways = {
    browser: (app) => app.chat.signIn.authenticate('cursor_login'),
    terminal: (app) => app.chat.signIn.inTerminal(async () => (app.stage.signIn(), 0)),
    token: (app) => {
      app.credentials = { authToken: 'token-12345678' };
      app.chat.retry();
    },
  };
  for (const [way, signIn] of Object.entries(ways)) {
    chatTest(`by ${way} sends the waiting message once`, async (app) => {
      const prompt = await blocked(app);
      await signIn(app);
      await app.idle();
      assert.deepEqual(app.stage.prompts, [prompt]);
      assert.deepEqual(
        app.entries().map(({ text }) => text),
        [prompt, 'Hello'],
      );
      assert.equal(app.status.blocker, null);
    });
  }

  chatTest('can be cancelled when the browser never comes back', async (app) => {
    await blocked(app, { silentOn: 'authenticate' });
    const attempt = app.chat.signIn.authenticate('cursor_login');
    await until(() => app.stage.received('authenticate').length);
    assert.equal(app.status.blocker.waitingFor, 'browser');
    app.chat.signIn.cancel();
    await attempt;
    assert.equal(app.status.blocker.waitingFor, undefined);
    await until(() => !isRunning(app.stage.starts[0].pid));
  });

  chatTest('in a blank chat goes on while another chat is used', async (app) => {
    const { chat } = app;
    await chat.signIn.offer();
    let exit;
    const attempt = chat.signIn.inTerminal(() => new Promise((resolve) => (exit = resolve)));
    await until(() => exit);
    app.chats.create();
    assert.deepEqual([app.chats.get(chat.id) === chat, chat.signIn.inProgress], [true, true]);
    exit(0);
    await attempt;
  });

  chatTest('gives the reason for a failure', async (app) => {
    await blocked(app, { browserLogin: 'fails' });
    await app.chat.signIn.authenticate('cursor_login');
    assert.equal(app.status.blocker.reason, 'Failed to open browser for login.');
  });

  chatTest('does not loop, and says why, when it succeeds to no effect', async (app) => {
    await blocked(app, { browserLogin: 'pretends' });
    await app.chat.signIn.authenticate('cursor_login');
    await app.idle();
    assert.match(app.status.blocker.reason, /still asks/);
    assert.equal(app.stage.received('authenticate').length, 1);
  });

  chatTest('tries a doubtful key twice, then asks for another', async (app) => {
    app.credentials = { apiKey: 'invalid-key' };
    await blocked(app);
    assert.match(app.status.blocker.reason, /may be invalid/);
    assert.equal(app.stage.received('session/new').length, 2);
  });
});

describe('a credential', () => {
  chatTest('reaches neither the chat nor the log, however it is split', async (app) => {
    const apiKey = 'key-0123456789abcdef';
    app.credentials = { apiKey };
    await app.run(async (turn) => {
      const key = process.env.CURSOR_API_KEY;
      turn.say(`It is ${key}, not key-01.`);
      await turn.shell('echo $CURSOR_API_KEY', { ask: false });
      console.log(`not JSON ${key}`);
      await turn.crash(1, `bad key ${key}`);
    });
    assert.deepEqual(app.texts('answer'), ['It is [redacted], not key-01.']);
    assert.equal(app.entries('notice')[0].detail, 'bad key [redacted]');
    assert.ok(app.logged.includes('stdout: not JSON [redacted]'));
    assert.doesNotMatch(JSON.stringify([app.entries(), app.status, app.logged]), /89abcdef/);
  });
});
