const assert = require('node:assert/strict');
const { chatTest } = require('../support/headless');
const { isRunning } = require('../support/processes');
const { until } = require('../support/until');

async function blocked(app, behaviour) {
  app.stage.behave({ signedOut: true, ...behaviour });
  const prompt = await app.run((turn) => turn.say('Hello'));
  assert.equal(app.status.conversation.blocker.kind, 'signIn');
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
      assert.equal(app.status.conversation.blocker, null);
    });
  }

  chatTest('can be cancelled when the browser never comes back', async (app) => {
    await blocked(app, { silentOn: 'authenticate' });
    const attempt = app.chat.signIn.authenticate('cursor_login');
    await until(() => app.stage.received('authenticate').length);
    assert.equal(app.status.conversation.signingIn, 'browser');
    app.chat.signIn.cancel();
    await attempt;
    assert.equal(app.status.conversation.signingIn, null);
    await until(() => !isRunning(app.stage.starts[0].pid));
  });

  chatTest('in a blank chat goes on while another chat is used', async (app) => {
    const { chat } = app;
    await chat.signIn.offer();
    let exit;
    const attempt = chat.signIn.inTerminal(() => new Promise((resolve) => (exit = resolve)));
    await until(() => exit);
    app.chats.create();
    assert.deepEqual([app.chats.get(chat.id) === chat, chat.status.conversation.signingIn], [true, 'terminal']);
    exit(0);
    await attempt;
  });

  chatTest('gives the reason for a failure', async (app) => {
    await blocked(app, { browserLogin: 'fails' });
    await app.chat.signIn.authenticate('cursor_login');
    assert.equal(app.status.conversation.blocker.reason, 'Failed to open browser for login.');
  });

  chatTest('does not loop, and says why, when it succeeds to no effect', async (app) => {
    await blocked(app, { browserLogin: 'pretends' });
    await app.chat.signIn.authenticate('cursor_login');
    await app.idle();
    assert.match(app.status.conversation.blocker.reason, /still asks/);
    assert.equal(app.stage.received('authenticate').length, 1);
  });

  chatTest('tries a doubtful key twice, then asks for another', async (app) => {
    app.credentials = { apiKey: 'invalid-key' };
    await blocked(app);
    assert.match(app.status.conversation.blocker.reason, /may be invalid/);
    assert.equal(app.stage.received('session/new').length, 2);
  });
});

describe('Sign In', () => {
  async function signIn(app, forFailure) {
    await app.chat.signIn.offer(forFailure);
    await app.chat.signIn.authenticate('cursor_login');
    await app.idle();
  }
  const expire = (turn) => turn.chunk('\n\nPlease sign in to continue');

  chatTest('does not send a message that was blocked before a reload, which is called unsent', async (app) => {
    const prompt = await blocked(app);
    await app.reload();
    await signIn(app);
    assert.deepEqual([app.stage.prompts, app.texts('notice')], [[], ['This message was not sent.']]);
    app.chat.retry();
    await app.idle();
    assert.deepEqual(app.stage.prompts, [prompt]);
  });

  chatTest('does not send a failed message, or the paused queue, again', async (app) => {
    const prompt = app.start(expire);
    app.start(() => {});
    await app.idle();
    await signIn(app);
    assert.deepEqual([app.stage.prompts, app.status.conversation.phase], [[prompt], 'failed']);
  });

  chatTest('on the notice of an expired sign-in shows that its message waits, and sends it', async (app) => {
    const prompt = await app.run(expire);
    app.stage.script(prompt, (turn) => turn.say('Back'));
    await app.chat.signIn.offer(true);
    assert.equal(app.status.conversation.promptId, app.entries('user')[0].id);
    await signIn(app, true);
    assert.deepEqual([app.stage.prompts, app.texts('answer')], [[prompt, prompt], ['Back']]);
  });
});

describe('a key that is refused', () => {
  const offered = ({ status }) => [
    status.conversation.blocker.title,
    ...status.conversation.blocker.ways.map(({ label }) => label),
  ];

  chatTest('is named, and no login is offered until it is gone', async (app) => {
    app.credentials = { apiKey: 'invalid-key' };
    const prompt = await blocked(app);
    assert.deepEqual(offered(app), ['The stored API key was refused', 'Replace API Key', 'Remove API Key', 'Retry']);
    app.credentials = {};
    app.chat.retry();
    await app.idle();
    assert.deepEqual(offered(app).slice(0, 2), ['Sign in to Cursor', 'Sign In with a Browser']);
    await app.chat.signIn.authenticate('cursor_login');
    await app.idle();
    assert.deepEqual(app.stage.prompts, [prompt]);
  });

  chatTest('is traced to the environment if it is not a stored one', async (app) => {
    app.machine.env.CURSOR_AUTH_TOKEN = 'invalid-token';
    await blocked(app);
    assert.deepEqual(offered(app), [
      'CURSOR_AUTH_TOKEN was refused',
      'Set API Key',
      'Set Auth Token',
      'Open Settings',
      'Retry',
    ]);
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
