// Takes the pictures of the manual and the walkthrough in the real editor. With --themes, takes every state in each
// theme and at two widths instead.
const { execSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { CACHE, ROOT } = require('../test/support/downloads');
const { Session } = require('../test/support/session');
const { tourStates } = require('../test/support/states');
const { until } = require('../test/support/until');

const THEMES = {
  dark: ['Default Dark Modern', '.vscode-dark'],
  light: ['Default Light Modern', '.vscode-light'],
  contrast: ['Default High Contrast', '.vscode-high-contrast'],
};

async function shootManual(session) {
  const { workbench, page, stage } = session;
  const step = (name, clip) => page.screenshot({ path: path.join(ROOT, 'media', 'walkthrough', `${name}.png`), clip });
  const picture = (name) => path.join(ROOT, 'docs', 'images', `${name}.png`);
  const sidebar = (top, height) => ({ x: 48, y: top, width: 416, height });
  fs.writeFileSync(path.join(session.profile.home, '.gitconfig'), '[user]\nname = Demo\nemail = demo@example.test\n');
  const options = { cwd: session.profile.project, env: session.profile.env, stdio: 'ignore' };
  execSync('git init --initial-branch=main && git add . && git commit -m Start', options);
  stage.behave({ signedOut: true });
  const chat = await session.openChat();
  await workbench.setSidebarWidth(420);
  await chat.button('Set API Key').waitFor();
  await step('signIn', sidebar(600, 236));
  await chat.button('Sign In with a Browser').click();
  await chat.button('Mode: Agent').waitFor();
  await workbench.command('Cursor ACP: Check Setup');
  await workbench.pickRow('Git').waitFor();
  // The other rows show temporary paths.
  const handshake = await workbench.pickRow('Handshake').boundingBox();
  await step('install', { ...handshake, width: 420, height: 2 * handshake.height });
  await workbench.keyboard.press('Escape');

  await workbench.openFile('greet.js');
  await chat.composer.pressSequentially('Add a test to @greet');
  await chat.suggestion('greet.test.js').waitFor();
  await step('chat', sidebar(656, 180));
  await chat.send('Greeting someone without a name prints "undefined". Can you fix that?');
  await chat.button('Approve & Build').click({ trial: true });
  await step('plan', sidebar(70, 480));
  await chat.button('Approve & Build').click();
  await workbench.pickRow('Allow once').waitFor();
  await until(() => chat.button('Allow once').isEnabled());
  await workbench.keyboard.press('Escape');
  await workbench.pick.waitFor({ state: 'hidden' });
  await chat.permissions.screenshot({ path: picture('request') });
  await chat.button('Allow once').click();
  await chat.idle();
  await workbench.editor.getByText('Compare').waitFor();
  await step('review', { x: 468, y: 35, width: 520, height: 200 });
  await page.mouse.move(900, 600);
  await page.screenshot({ path: picture('overview') });

  stage.script('Write the commit', (turn) => turn.say('Greet a missing name as "stranger"'));
  await chat.button("Commit Chat's Changes…").click();
  await workbench.editor.getByText('Commit…').waitFor();
  await page.screenshot({ path: picture('commit'), clip: { x: 468, y: 35, width: 720, height: 240 } });

  await workbench.command('Cursor ACP: Undo All Changes');
  await workbench.closeEditors();
  await session.freshChat();
  stage.script('Greet', async (turn) => {
    turn.edit('greet.js', (text) => text.replace('(name)', "(name = 'stranger')"));
    await turn.shell('node --test', { ask: false });
    turn.say('A missing name is now "stranger".');
  });
  await chat.composer.fill('Greet people without a name');
  await workbench.command('Cursor ACP: Try with Several Models…');
  for (const name of ['Scripted Large', 'Scripted Small']) await workbench.pickRow(name).click();
  await workbench.pick.getByRole('button', { name: 'OK' }).click();
  const table = await workbench.loadedFrame('.comparison');
  await until(async () => (await table.getByText('Finished').count()) === 2);
  await table.locator('.comparison').screenshot({ path: path.join(ROOT, 'media', 'walkthrough', 'worktrees.png') });
}

async function shootThemes(session) {
  const { page, profile, workbench } = session;
  for (const [name, [theme, selector]] of Object.entries(THEMES)) {
    profile.configure({ 'workbench.colorTheme': theme });
    await (await session.freshChat()).frame.locator(selector).waitFor();
    await tourStates(session, async (state) => {
      const shoot = (width) =>
        page
          .locator('.part.sidebar')
          .screenshot({ path: path.join(CACHE, 'screenshots', `${state}-${name}-${width}.png`) });
      await shoot(300);
      await session.chat.assertAccessible();
      // Dragging the side bar would close the list.
      if (state === 'completions') return;
      await workbench.setSidebarWidth(600);
      await shoot(600);
      await workbench.setSidebarWidth(300);
    });
  }
}

async function main() {
  const session = await new Session().start();
  try {
    await (process.argv.includes('--themes') ? shootThemes(session) : shootManual(session));
  } finally {
    await session.stop();
  }
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
