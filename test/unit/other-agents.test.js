const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { wordsOf } = require('../../src/base/text');
const { chatTest } = require('../support/headless');
const { eventually, until } = require('../support/until');

const say = (turn) => turn.say('Done.');

function otherAgent(app, behaviour) {
  app.stage.behave({ otherVendor: true, ...behaviour });
  app.settings = { agents: { Other: { command: 'cursor-agent', args: ['acp'] } }, defaultAgent: 'Other' };
}

describe('what an agent can offer', () => {
  const titles = (app) => app.stage.received('session/set_title').map(({ title }) => title);

  chatTest('gives it a new title, once, and shows the one that it stored', async (app) => {
    app.stage.behave({ offers: ['title'] });
    await app.run(say);
    await app.history.rename(app.chat.id, 'A rather long title');
    await eventually(() => assert.equal(app.status.identity.title, 'A rather lon'));
    await app.run(say);
    assert.deepEqual(titles(app), ['A rather long title']);

    await app.history.rename(app.chat.id, 'Refused');
    await until(() => app.logged.some((line) => line.includes('did not take the title')));
    assert.equal(app.status.identity.title, 'Refused');
  });

  chatTest('starts no agent for a title, and gives it to the next one', async (app) => {
    app.stage.behave({ offers: ['title'] });
    await app.run(say);
    await app.reload();
    await app.history.rename(app.chat.id, 'Later');
    assert.equal(app.stage.starts.length, 1);
    await app.run(say);
    assert.deepEqual(titles(app), ['Later']);
  });

  chatTest('sends nothing that was not offered', async (app) => {
    app.otherFolders = [app.profile.home];
    await app.run(say);
    await app.history.rename(app.chat.id, 'Mine');
    await app.run(say);
    assert.deepEqual(titles(app), []);
    assert.deepEqual(app.stage.received('auth/status'), []);
    assert.deepEqual(Object.keys(app.stage.received('session/new')[0]), ['cwd', 'mcpServers']);
  });

  chatTest('holds a message until the agent says that it is signed in, and logs no account', async (app) => {
    otherAgent(app, { tellsSignIn: true, signedOut: true });
    app.start(say);
    await until(() => app.status.conversation.blocker?.kind === 'signIn');
    assert.deepEqual(app.stage.received('session/new'), []);
    app.stage.open('sign-in');
    await eventually(() => assert.deepEqual(app.texts('answer'), ['Done.']));
    assert.deepEqual(app.status.connection.accounts, ['Team Plan']);
    assert.equal(app.stage.starts.length, 1);
    assert.doesNotMatch(app.logged.join('\n'), /someone@/);
  });

  chatTest('sets a switch with a boolean, also in the next process', async (app) => {
    app.stage.behave({ hasSwitch: true });
    await app.run(say);
    await app.click('setOption', { id: 'fast', value: 'true' });
    await app.reload();
    await app.run(say);
    const sent = app.stage.received('session/set_config_option').map(({ type, value }) => ({ type, value }));
    assert.deepEqual(sent, Array(2).fill({ type: 'boolean', value: true }));
    assert.equal(app.status.options.current.find(({ id }) => id === 'fast').value, 'true');
  });

  chatTest(
    "names the workspace's other folders for as long as they are open, and says what undo covers",
    async (app) => {
      app.stage.behave({ offers: ['additionalDirectories'] });
      const [library, inner] = [path.join(app.profile.root, '共享 library'), app.profile.file('inner')];
      for (const folder of [library, inner]) fs.mkdirSync(folder);
      app.otherFolders = [library, inner];
      await app.run(say);
      await app.run(say);
      assert.deepEqual(app.stage.received('session/new')[0].additionalDirectories, [library]);
      assert.deepEqual(app.texts('notice'), [
        'The agent can also work in 共享 library. Undo covers only sample-project.',
      ]);

      app.otherFolders = [];
      await app.run(say);
      assert.deepEqual(Object.keys(app.stage.received('session/load')[0]), ['sessionId', 'cwd', 'mcpServers']);
    },
  );

  chatTest('keeps a session that cannot be reopened when the folders change', async (app) => {
    app.stage.behave({ offers: ['additionalDirectories'], cannotLoad: true });
    await app.run(say);
    app.otherFolders = [app.profile.home];
    await app.run(say);
    assert.deepEqual([app.texts('answer'), app.texts('notice'), app.stage.starts.length], [['Done.', 'Done.'], [], 1]);
  });
});

describe('adding an agent', () => {
  const tryAgent = (app, command, stop = new AbortController().signal) =>
    app.features.setup.tryAgent('New', { command, args: ['acp'] }, stop);

  chatTest('finds those that are installed, and starts none', async (app) => {
    app.stage.install(app.profile.bin, 'qwen');
    app.stage.install(path.join(app.profile.home, '.opencode', 'bin'), 'opencode');
    const found = (await app.features.setup.knownAgents()).map(({ name, command }) => [name, command]);
    assert.deepEqual(Object.fromEntries(found), {
      Claude: undefined,
      Codex: undefined,
      'Gemini CLI': undefined,
      'Qwen Code': 'qwen',
      opencode: '~/.opencode/bin/opencode',
    });
    assert.deepEqual(app.stage.starts, []);
  });

  chatTest('tries a command outside the project, and says why one fails', async (app) => {
    await tryAgent(app, 'cursor-agent');
    assert.equal(app.stage.starts[0].cwd, app.profile.home);
    await assert.rejects(tryAgent(app, 'no-such-agent'), /"no-such-agent" was not found/);
    await assert.rejects(tryAgent(app, app.profile.file('greet.js')), /is not a program that can be run/);
    await assert.rejects(tryAgent(app, 'node'), /exited unexpectedly with code 1.*Cannot find module/);
  });

  chatTest('gives up a silent one when the user cancels', async (app) => {
    app.stage.behave({ silentOn: 'initialize' });
    const stop = new AbortController();
    const trying = tryAgent(app, 'cursor-agent', stop.signal);
    await until(() => app.stage.received('initialize').length > 0);
    stop.abort();
    await assert.rejects(trying, (error) => !/did not answer/.test(error.message));
    assert.throws(() => process.kill(app.stage.starts[0].pid, 0));
  });

  it('splits a typed command as it was meant', () => {
    const line = ` "C:\\Program Files\\my agent.exe"  --name='a b' C:\\it's `;
    assert.deepEqual(wordsOf(line), ['C:\\Program Files\\my agent.exe', '--name=a b', "C:\\it's"]);
  });
});
