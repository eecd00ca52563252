// The chat's page in plain Chromium, against the headless core and through the real messages of both.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { chromium } = require('playwright-core');
const { pageHtml } = require('../../src/model/page/html');
const { isChatAction } = require('../../src/model/page/actions');
const { ChatPanel } = require('./chat-panel');
const { BROWSER_FLAGS } = require('./code-server');
const { CACHE, ROOT, browser: browserPath } = require('./downloads');
const { Headless } = require('./headless');

/** Nothing listens there: the browser's requests are answered from the disk. */
const ORIGIN = 'http://localhost';
const FILES = path.join(ROOT, 'dist', 'webview');
const THEME = path.join(__dirname, 'dark-theme.css');
/** That of the chat in the side bar of the editor tests. */
const VIEWPORT = { width: 300, height: 760 };

/** Stands in for the side bar. What would take a pick or a document is only noted, in `asked`. */
class PageSession {
  async start(browser) {
    const app = (this.app = new Headless());
    Object.assign(this, { stage: app.stage, profile: app.profile, errors: [], asked: [], copied: undefined });
    const page = (this.page = await browser.newPage({ viewport: VIEWPORT }));
    this.keyboard = page.keyboard;
    this.chat = new ChatPanel(page.mainFrame());
    page.setDefaultTimeout(20_000);
    page.on('pageerror', (error) => this.errors.push(error.stack));
    await page.route(`${ORIGIN}/**`, (route) => serve(route));
    await page.exposeFunction('toHost', (message) => this.hosted?.receive(message));
    await page.addInitScript(() => {
      window.acquireVsCodeApi = () => ({
        postMessage: (message) => void window.toHost(JSON.parse(JSON.stringify(message))),
        setState() {},
      });
    });
    await this.load();
    await this.chat.button('Mode: Agent').waitFor();
  }

  /** Loads the page anew, with the active chat of the window that was opened last. `early` is posted meanwhile. */
  async load(early = []) {
    const { conversations } = this.app.features;
    let posted = Promise.resolve();
    const deliver = (json) => this.page.evaluate((text) => postMessage(JSON.parse(text)), json).catch(() => {});
    this.hosted?.dispose();
    this.hasReportedFocus = false;
    const hosted = (this.hosted = conversations.openPage(conversations.activeOrNew(), {
      listsChats: true,
      post(message) {
        const json = JSON.stringify(message);
        posted = posted.then(() => deliver(json));
      },
      onAction: (chat, action) => void this.perform(chat, action).catch((error) => this.errors.push(error.stack)),
      onFocus: () => (this.hasReportedFocus = true),
      onResize() {},
    }));
    conversations.onChange(() => conversations.active && hosted.show(conversations.active));
    for (const message of early) hosted.post(message);
    await this.page.goto(ORIGIN);
  }

  async newChat() {
    const old = await this.chat.composer.elementHandle();
    this.app.chats.create();
    await old.waitForElementState('hidden');
    return this.chat;
  }

  async perform(chat, action) {
    const { conversations } = this.app.features;
    if (action.type === 'switchChat') conversations.activate(await conversations.load(action.id));
    else if (action.type === 'closeChat') await conversations.close(conversations.get(action.id), async () => true);
    else if (action.type === 'copyAnswer') this.copied = (await conversations.documentOf(chat, action.id)).text;
    else if (isChatAction(action)) await conversations.act(chat, action);
    else this.asked.push(action);
  }

  async stop() {
    this.hosted.dispose();
    await this.page.close();
    await this.app.dispose();
  }
}

function serve(route) {
  const name = new URL(route.request().url()).pathname.slice(1);
  if (name) return route.fulfill({ path: name === 'theme.css' ? THEME : path.join(FILES, name) });
  const html = pageHtml({
    script: 'page.js',
    urlOf: (file) => `/${file}`,
    origin: ORIGIN,
    language: 'en',
    translations: {},
  });
  return route.fulfill({
    contentType: 'text/html',
    body: html.replace('<link', '<link rel="stylesheet" href="/theme.css"><link'),
  });
}

/** Gives each test of a suite a page and a core of its own. One that fails leaves a screenshot in .vscode-test/failures. */
function usePage() {
  const session = new PageSession();
  let browser;
  before(async function () {
    this.timeout(600_000);
    if (!fs.existsSync(FILES)) throw new Error('There is no page to test. Run "npm run build" first.');
    browser = await chromium.launch({ executablePath: browserPath(), args: BROWSER_FLAGS });
  });
  beforeEach(() => session.start(browser));
  afterEach(async function () {
    const name = this.currentTest.title.replace(/\W+/g, '-').slice(0, 60);
    if (this.currentTest.state === 'failed')
      await session.page.screenshot({ path: path.join(CACHE, 'failures', `${name}.png`) });
    await session.stop();
    assert.deepEqual(session.errors, []);
  });
  after(() => browser.close());
  return session;
}

module.exports = { usePage };
