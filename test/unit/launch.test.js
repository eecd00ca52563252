const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { cliCandidates } = require('../../src/agent/cursor/locate');
const { behindWindowsShim } = require('../../src/agent/cursor/windows');
const { chatTest } = require('../support/headless');
const { isWindows } = require('../support/platform');
const { Stage } = require('../support/stage');

const hello = (turn) => turn.say('Hello');
const PROGRAM = isWindows ? 'cursor-agent.cmd' : 'cursor-agent';
const uninstall = ({ profile }) => fs.rmSync(path.join(profile.bin, PROGRAM));
const installFolder = ({ profile }) => path.join(profile.home, isWindows ? 'AppData/Local/cursor-agent' : '.local/bin');

describe('finding the CLI', () => {
  chatTest('starts it in the folder, with the flags before acp and the key in the environment', async (app) => {
    app.settings = {
      cliArgs: ['--model', 'a b'],
      endpoint: 'https://example.test',
      insecureTls: true,
      env: { SCRIPTED_MARK: '1' },
    };
    app.credentials = { apiKey: 'key-12345678' };
    app.approvedEndpoints = ['https://example.test'];
    await app.run(hello);
    const [{ args, cwd, env }] = app.stage.starts;
    assert.deepEqual(args, ['--model', 'a b', '-e', 'https://example.test', '-k', 'acp']);
    assert.equal(cwd, app.folder);
    assert.deepEqual(env, { CURSOR_API_KEY: 'key-12345678', SCRIPTED_MARK: '1' });
    assert.equal(app.status.connection.insecureTls, true);
  });

  chatTest('looks in the install folder when PATH has none', async (app) => {
    uninstall(app);
    app.stage.install(installFolder(app));
    await app.run(hello);
    assert.deepEqual(app.texts('answer'), ['Hello']);
  });

  chatTest('takes a cliPath with spaces, Chinese and a tilde', async (app) => {
    uninstall(app);
    app.stage.install(path.join(app.profile.home, '张 三', 'a&b'));
    app.settings = { cliPath: `~/张 三/a&b/${PROGRAM}` };
    await app.run(hello);
    assert.deepEqual(app.texts('answer'), ['Hello']);
  });

  chatTest("gives another vendor's agent neither a key nor a prompt", async (app) => {
    uninstall(app);
    const other = new Stage(path.join(app.profile.root, 'other'));
    other.behave({ otherVendor: true });
    const impostor = other.install(app.profile.bin, 'agent');
    app.credentials = { apiKey: 'key-12345678' };
    app.machine.env.CURSOR_AUTH_TOKEN = 'inherited-token';
    await app.run(hello);
    assert.equal(app.status.conversation.blocker.kind, 'cliMissing');
    assert.deepEqual(app.status.conversation.blocker.unusable, [`Did not answer as Cursor's CLI: ${impostor}`]);
    assert.deepEqual(
      other.starts.map(({ env }) => env),
      [{}],
    );
    assert.deepEqual(other.prompts, []);

    app.stage.install(installFolder(app), 'agent');
    app.chat.retry();
    await app.idle();
    assert.deepEqual(app.texts('answer'), ['Hello']);
    assert.deepEqual(
      app.stage.starts.map(({ env }) => env.CURSOR_API_KEY),
      [undefined, 'key-12345678'],
    );
  });

  chatTest('never runs a program that the repository supplies', async (app) => {
    uninstall(app);
    app.stage.install(app.folder);
    app.machine.env.PATH = ['.', '', app.machine.env.PATH].join(path.delimiter);
    for (const cliPath of ['', `./${PROGRAM}`]) {
      app.settings = { cliPath };
      await app.chat.connect();
      assert.equal(app.status.conversation.blocker.kind, 'cliMissing');
    }
    assert.deepEqual(app.stage.starts, []);
  });

  it('knows the shims and the install folder of Windows', () => {
    const machine = { platform: 'win32', home: 'C:\\Users\\张 三', env: { Path: '.;"C:\\a&b"' } };
    const shims = cliCandidates(machine, '').filter((file) => file.endsWith('.cmd'));
    const installed = 'C:\\Users\\张 三\\AppData\\Local\\cursor-agent';
    assert.deepEqual(shims, [
      'C:\\a&b\\cursor-agent.cmd',
      'C:\\a&b\\agent.cmd',
      `${installed}\\cursor-agent.cmd`,
      `${installed}\\agent.cmd`,
    ]);
  });

  chatTest('goes past a Windows shim to the newest complete version', async ({ profile }) => {
    const versions = { '2026.9.30-abc': 2, '2026.10.02-08-00-00-f00': 2, '2026.11.01-def': 1 };
    for (const [version, files] of Object.entries(versions)) {
      for (const file of ['node.exe', 'index.js'].slice(0, files)) profile.write(`versions/${version}/${file}`, '');
    }
    const behind = () => behindWindowsShim({ platform: 'win32', env: {} }, profile.file('agent.cmd'));
    assert.deepEqual(await behind(), {
      command: profile.file('versions/2026.10.02-08-00-00-f00/node.exe'),
      args: [profile.file('versions/2026.10.02-08-00-00-f00/index.js')],
      env: { CURSOR_INVOKED_AS: 'agent.cmd' },
    });
    for (const file of ['node.exe', 'index.js']) profile.write(file, '');
    assert.equal((await behind()).command, profile.file('node.exe'));
  });
});

describe('launch settings', () => {
  chatTest('apply from the next turn, in the same session', async (app) => {
    await app.run(hello);
    app.settings = { env: { SCRIPTED_MARK: 'new' } };
    await app.run(hello);
    assert.deepEqual(
      app.stage.starts.map(({ env }) => env.SCRIPTED_MARK),
      [undefined, 'new'],
    );
    assert.equal(app.stage.received('session/load')[0].sessionId, app.status.connection.sessionId);
    assert.deepEqual(app.texts('answer'), ['Hello', 'Hello']);
  });

  const url = 'https://example.test';
  for (const settings of [
    { endpoint: url },
    { cliArgs: ['-e', url] },
    { cliArgs: [`--endpoint=${url}/`] },
    { env: { CURSOR_API_ENDPOINT: url } },
  ]) {
    chatTest(`hold a stored key back from the new endpoint in ${JSON.stringify(settings)}`, async (app) => {
      app.settings = settings;
      app.credentials = { authToken: 'token-12345678' };
      await app.run(hello);
      assert.deepEqual(app.status.conversation.blocker, { kind: 'endpoint', endpoint: url });
      assert.deepEqual(app.stage.starts, []);
    });
  }

  for (const [settings, message] of [
    [{ cliArgs: '--force' }, /cursorAcp\.cliArgs is not valid/],
    [{ endpoint: 'example.test' }, /cursorAcp\.endpoint is not valid/],
    [{ cliArgs: ['--api-key=secret'] }, /holds a credential/],
    [{ defaultAgent: 'constructor' }, /no agent named "constructor"/],
    [{ defaultAgent: 'x', agents: { x: { command: 'not-installed' } } }, /"not-installed" was not found/],
    [{ defaultAgent: 'x', agents: { x: { args: [] } } }, /"x" in cursorAcp\.agents is not valid/],
  ]) {
    chatTest(`are refused with a reason: ${JSON.stringify(settings)}`, async (app) => {
      app.settings = settings;
      await app.run(hello);
      assert.match(app.entries('notice')[0].text, message);
      assert.equal(app.entries('notice')[0].remedy, 'openSettings');
    });
  }

  chatTest("do not stop Cursor for another agent's faulty entry", async (app) => {
    app.settings = { agents: { x: { args: [] } } };
    await app.run((turn) => turn.say('Running'));
    assert.deepEqual(app.texts('answer'), ['Running']);
  });

  chatTest("keep Cursor's key from other agents", async (app) => {
    app.credentials = { apiKey: 'key-12345678' };
    app.settings = { defaultAgent: 'Other', agents: { Other: { command: 'cursor-agent', args: ['acp'] } } };
    await app.run(hello);
    assert.deepEqual(app.stage.starts[0].env, {});
  });
});
