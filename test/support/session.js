const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { ChatPanel } = require('./chat-panel');
const { CACHE } = require('./downloads');
const { launchEditor } = require('./editor');
const { EscapedErrors } = require('./escaped-errors');
const { Profile } = require('./profile');
const { until } = require('./until');
const { Workbench } = require('./workbench');

/** A running editor with the VSIX installed, its chat and the scripted agent behind it. */
class Session {
  async start({ prepare, ...options } = {}) {
    this.profile = Profile.create();
    this.stage = this.profile.stage;
    this.editor = await launchEditor(this.profile, { ...options, ...(await prepare?.(this.profile)) });
    this.page = this.editor.page;
    this.workbench = new Workbench(this.page, this.profile.project);
    this.escapedErrors = new EscapedErrors(this.profile, this.page);
    if (!options.trust) await this.workbench.ready();
    return this;
  }

  /** Waits until the window has the settings, as its title then shows. */
  async configure(settings) {
    const title = randomUUID();
    this.profile.configure({ ...settings, 'window.title': title });
    await until(async () => (await this.page.title()).includes(title));
  }

  async openChat() {
    await this.workbench.command('Cursor ACP: Open Chat');
    return this.findChat();
  }

  async findChat() {
    this.chat = new ChatPanel(await this.workbench.loadedFrame('#composer'));
    return this.chat;
  }

  /** Reloads the window, and finds the chat that comes back. */
  async reload() {
    await this.workbench.reload();
    return this.findChat();
  }

  async newChat() {
    const old = await this.chat?.composer.elementHandle();
    // The palette is slow.
    const button = this.page.locator('.part.sidebar').getByRole('button', { name: /^New Chat( \(|$)/ });
    await ((await button.isVisible()) ? button.dispatchEvent('click') : this.workbench.command('Cursor ACP: New Chat'));
    await old?.waitForElementState('hidden');
    return this.findChat();
  }

  /** A new chat whose agent is ready, with nothing left over from an earlier test. */
  async freshChat() {
    await this.tidy();
    this.stage.reset();
    const chat = await this.newChat();
    await chat.button('Mode: Agent').waitFor();
    return chat;
  }

  /** Ends what a test has left running or showing. */
  async tidy() {
    const { workbench } = this;
    if (await workbench.pick.isVisible()) await workbench.keyboard.press('Escape');
    if (await workbench.notification('').count()) await workbench.command('Notifications: Clear All Notifications');
    // In one step, since the turn can end by itself at any moment.
    if (this.chat?.frame.isDetached() === false)
      await this.chat.button('Stop').evaluateAll((buttons) => buttons.forEach((button) => button.click()));
  }

  /** Leaves a pick that took the focus from the chat. */
  async escapeToChat() {
    await this.workbench.keyboard.press('Escape');
    await this.workbench.pick.waitFor({ state: 'hidden' });
    // The pick of VS Code 1.100 takes Escape before any key binding, so there the focus cannot come back.
    if (process.env.CODE_SERVER !== 'oldest') await until(() => this.chat.composerHasFocus());
  }

  /** The side bar is then 500 pixels high. */
  async inLowWindow(work) {
    const size = this.page.viewportSize();
    const { height } = await this.page.locator('.part.sidebar').boundingBox();
    await this.page.setViewportSize({ ...size, height: size.height - height + 500 });
    await until(async () => (await this.page.locator('.part.sidebar').boundingBox()).height === 500);
    await work().finally(() => this.page.setViewportSize(size));
  }

  async stop() {
    await this.editor?.close();
    this.profile.remove();
  }
}

const shared = new Session();

/**
 * Gives a suite an editor. Suites without options share one, since a start is slow. A test that fails leaves a
 * screenshot in .vscode-test/failures.
 */
function useEditor(options) {
  const session = options ? new Session() : shared;
  before(async function () {
    this.timeout(600_000);
    if (session.editor) return;
    if (session === shared) this.test.parent.parent.afterAll(() => shared.stop());
    await session.start(options);
  });
  afterEach(async function () {
    if (this.currentTest.state === 'failed') {
      fs.mkdirSync(path.join(CACHE, 'failures'), { recursive: true });
      const name = this.currentTest.title.replace(/\W+/g, '-').slice(0, 60);
      await session.page.screenshot({ path: path.join(CACHE, 'failures', `${name}.png`) });
    }
    session.stage.assertProtocolKept();
    session.escapedErrors.assertNone();
  });
  after(async () => {
    if (session !== shared) return session.stop();
    await session.tidy();
    await session.workbench.closeEditors();
    await session.workbench.setSidebarWidth(300);
    session.profile.resetProject();
  });
  return session;
}

module.exports = { Session, useEditor };
