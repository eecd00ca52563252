const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

describe('getting an agent running', () => {
  const session = useEditor({ prepare: ({ bin }) => fs.rmSync(path.join(bin, 'cursor-agent')) });
  let cliPath;

  async function signedOutChat(behaviour) {
    const { stage } = session;
    stage.reset();
    stage.behave({ signedOut: true, ...behaviour });
    stage.script('Hello', (turn) => turn.say('Welcome'));
    const chat = await session.newChat();
    await chat.shows('Sign in to Cursor');
    await chat.send('Hello');
    await chat.card('Your message').waitFor();
    await chat.idle();
    return chat;
  }

  it('says where it looked for the CLI, and takes one from a file picker', async () => {
    const { profile, stage, workbench } = session;
    cliPath = stage.install(path.join(profile.home, '我的 tools'));
    const chat = await session.openChat();
    await chat.shows("Cursor's CLI was not found");
    await chat.shows(path.join(profile.home, '.local', 'bin'));
    await chat.button('Install Instructions').waitFor();
    await chat.button('Locate…').click();
    await workbench.chooseFile(cliPath);
    await chat.button('Mode: Agent').waitFor();
  });

  it('signs in with a browser, then sends the waiting message', async () => {
    const chat = await signedOutChat();
    await chat.button('Sign In with a Browser').click();
    await chat.answered('Welcome');
    assert.deepEqual(session.stage.received('authenticate'), [{ methodId: 'cursor_login' }]);
  });

  it('cancels a browser sign-in that never ends, and signs in in a terminal', async () => {
    const chat = await signedOutChat({ silentOn: 'authenticate' });
    await chat.button('Sign In with a Browser').click();
    await chat.button('Cancel').click();
    await chat.button('Sign In in a Terminal').click();
    await until(() => session.stage.starts.some(({ args }) => args[0] === 'login'));
    await session.page.locator('.terminal-wrapper.active .xterm').click();
    await session.workbench.keyboard.press('Enter');
    await chat.answered('Welcome');
  });

  it('says that a stored key was refused, and signs in once it is removed', async () => {
    const chat = await signedOutChat();
    await chat.button('Set API Key').click();
    await session.workbench.answerInput('invalid-0123456789');
    await chat.shows('The stored API key was refused');
    await chat.button('Remove API Key').click();
    await chat.button('Sign In with a Browser').click();
    await chat.answered('Welcome');
  });

  it('asks before a stored token goes to a new endpoint, and shows that TLS checks are off', async () => {
    const { profile, stage, workbench } = session;
    const chat = await signedOutChat();
    const endpoint = 'https://cursor.example.test';
    profile.configure({ 'cursorAcp.cliPath': cliPath, 'cursorAcp.endpoint': endpoint, 'cursorAcp.insecureTls': true });
    await chat.shows('TLS certificate checks are off.');
    await chat.button('Set Auth Token').click();
    await workbench.answerInput('token-0123456789');
    await chat.shows(endpoint);
    assert.ok(stage.starts.every(({ env }) => !env.CURSOR_AUTH_TOKEN));
    await chat.button('Use This Endpoint').click();
    await chat.answered('Welcome');
    const { args, env, cwd } = stage.starts.at(-1);
    assert.deepEqual(
      [args, env, cwd],
      [['-e', endpoint, '-k', 'acp'], { CURSOR_AUTH_TOKEN: 'token-0123456789' }, profile.project],
    );
  });

  it('forgets cleared credentials', async () => {
    const { workbench, chat, stage } = session;
    await workbench.command('Cursor ACP: Clear Credentials');
    await workbench.notification('are gone').waitFor();
    await chat.send('Hello again');
    await chat.shows('Sign in to Cursor');
    await eventually(() => assert.deepEqual(stage.starts.at(-1).env, {}));
  });
});

describe('an untrusted folder', () => {
  const session = useEditor({ trust: true });

  it('gets no chat until it is trusted', async () => {
    const { page, workbench, stage } = session;
    await page.getByRole('button', { name: /^No, I don't trust/ }).click({ timeout: 90_000 });
    await workbench.statusBar.getByText('Restricted Mode').waitFor();
    assert.equal(await page.getByRole('tab', { name: 'Cursor ACP' }).count(), 0);
    assert.deepEqual(stage.starts, []);
  });
});
