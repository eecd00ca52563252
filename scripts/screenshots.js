// Takes the README's picture in the real editor. With --themes, takes one for each theme and width instead.
const path = require('node:path');
const { CACHE, ROOT } = require('../test/support/downloads');
const { Session } = require('../test/support/session');
const { until } = require('../test/support/until');

const THEMES = {
  dark: ['Default Dark Modern', '.vscode-dark'],
  light: ['Default Light Modern', '.vscode-light'],
  contrast: ['Default High Contrast', '.vscode-high-contrast'],
};

async function reachPermission(session) {
  const { workbench } = session;
  await workbench.openFile('greet.js');
  const chat = await session.openChat();
  await workbench.setSidebarWidth(420);
  await chat.send('Greeting someone without a name prints "undefined". Can you fix that?');
  await chat.button('Approve & Build').click();
  await workbench.pickRow('Allow once').waitFor();
  await until(() => chat.button('Allow once').isEnabled());
}

async function shootThemes({ chat, page, profile, workbench }) {
  await workbench.keyboard.press('Escape');
  for (const [name, [theme, selector]] of Object.entries(THEMES)) {
    profile.configure({ 'workbench.colorTheme': theme });
    await chat.frame.locator(selector).waitFor();
    for (const width of [250, 600]) {
      await workbench.setSidebarWidth(width);
      await page.locator('.part.sidebar').screenshot({ path: path.join(CACHE, 'screenshots', `${name}-${width}.png`) });
    }
  }
}

async function main() {
  const session = await new Session().start();
  try {
    await reachPermission(session);
    if (process.argv.includes('--themes')) await shootThemes(session);
    else await session.page.screenshot({ path: path.join(ROOT, 'docs', 'screenshot.png') });
  } finally {
    await session.stop();
  }
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
