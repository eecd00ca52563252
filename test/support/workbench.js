const path = require('node:path');
const { until } = require('./until');

/** VS Code's window, as a user works it. */
class Workbench {
  constructor(page, project) {
    this.page = page;
    this.project = project;
    this.keyboard = page.keyboard;
    this.pick = page.locator('.quick-input-widget');
    this.editor = page.locator('.editor-group-container.active .monaco-editor').first();
    this.activeTab = page.locator('.editor-group-container.active .tab.active');
    this.statusBar = page.locator('.part.statusbar');
    this.badge = page.locator('.activitybar').getByRole('tab', { name: 'Cursor ACP' }).locator('.badge');
    page.setDefaultTimeout(20_000);
  }

  async ready() {
    await this.page.locator('.activitybar').getByRole('tab', { name: 'Cursor ACP' }).waitFor({ timeout: 90_000 });
  }

  async reload() {
    await Promise.all([this.page.waitForEvent('load'), this.command('Developer: Reload Window')]);
    await this.ready();
  }

  /** The whole label must match, not just the part that the pick has highlighted. */
  pickRow(label) {
    const hasText = new RegExp(`^${label.replace(/[^\p{L}\p{N} ]/gu, '\\$&')}$`);
    return this.pick.locator('.monaco-list-row').filter({ has: this.page.locator('.label-name', { hasText }) });
  }

  pickLabels() {
    return this.pick.locator('.quick-input-list-row:first-child .label-name').allInnerTexts();
  }

  notification(text) {
    return this.page.locator('.notifications-toasts .notification-list-item').filter({ hasText: text });
  }

  /** The view with this title in the side bar. */
  pane(title) {
    return this.page
      .locator('.part.sidebar .pane')
      .filter({ has: this.page.locator('.pane-header .title', { hasText: title }) });
  }

  async expand(title) {
    const header = this.pane(title).locator('.pane-header');
    if ((await header.getAttribute('aria-expanded')) === 'false') await header.locator('.title').click();
  }

  async treeLabels(title) {
    const rows = this.pane(title).getByRole('treeitem');
    return (await rows.evaluateAll((all) => all.map((row) => row.ariaLabel))).map((label) => label.trim());
  }

  /** An open palette never refreshes, so one that lacks the command is opened again. */
  async command(title) {
    let tries = 0;
    await until(async () => {
      if (tries++ > 0 && (await this.pick.isVisible())) await this.keyboard.press('Escape');
      await this.keyboard.press('F1');
      await this.pick.locator('input[type=text]').fill(`>${title}`, { timeout: 2000 });
      await this.pickRow(title).first().click({ timeout: 2000 });
      return true;
    }, 60_000);
  }

  async closeEditors() {
    if (await this.page.locator('.part.editor .tab').count()) await this.command('View: Close All Editors');
  }

  /** By its full path: a name is first looked up in the pick's previous file list, which lacks a new file. */
  async openFile(relativePath) {
    const name = path.basename(relativePath);
    await this.command('Go to File...');
    await this.pick.locator('input[type=text]').fill(path.join(this.project, relativePath));
    await this.pickRow(name).first().click();
    await this.activeTab.getByText(name).waitFor();
    await this.editor.locator('textarea:focus, .native-edit-context:focus').waitFor({ state: 'attached' });
  }

  /** The editor renders spaces as no-break spaces, and its lines in any order. */
  editorText() {
    return this.editor.locator('.view-line').evaluateAll((lines) =>
      lines
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .map((line) => line.textContent.replaceAll('\u00a0', ' '))
        .join('\n'),
    );
  }

  /** Clicks an option of a permission pick until the pick, which ignores early clicks, has moved on. */
  async decide(label) {
    await this.pickRow(label).waitFor();
    const [asked] = await this.pickLabels();
    const movedOn = async () => !(await this.pick.isVisible()) || (await this.pickLabels())[0] !== asked;
    await until(async () => {
      if (!(await movedOn())) await this.pickRow(label).click({ timeout: 1000 });
      return until(movedOn, 700);
    });
  }

  /** The dialog fills in a folder of its own first, and takes Enter only once it has listed the typed one. */
  async chooseFile(file) {
    const input = this.pick.locator('input[type=text]');
    await until(async () => (await input.inputValue()).startsWith('/'));
    await this.pickRow('..').waitFor();
    await input.fill(`${path.dirname(file)}/`);
    await this.pickRow(path.basename(file)).click();
  }

  /** A menu ignores the mouse for a moment after it opens, but not the keyboard. */
  async contextMenu(target, label) {
    await target.click({ button: 'right' });
    await this.page.getByRole('menuitem', { name: label }).hover();
    await this.keyboard.press('Enter');
  }

  /** Chooses from the "…" menu of the side bar's title. */
  async viewMenu(submenu, label) {
    await this.page.locator('.part.sidebar .codicon-toolbar-more:visible').last().click();
    for (const name of [submenu, label]) await this.page.getByRole('menuitem', { name }).hover();
    await this.keyboard.press('Enter');
  }

  async answerInput(value) {
    await this.pick.locator('input[type=password]').fill(value);
    await this.keyboard.press('Enter');
  }

  /** The frames that show a chat. */
  chatFrames() {
    return this.framesWith('#composer');
  }

  /** Waits for a page that has `selector` and passes `check`. On a busy machine one can take 20 seconds to load. */
  loadedFrame(selector, check = () => true) {
    return until(async () => {
      for (const frame of await this.framesWith(selector)) if (await check(frame)) return frame;
    }, 60_000);
  }

  async framesWith(selector) {
    const frames = this.page.frames();
    const counts = await Promise.all(
      frames.map((frame) =>
        frame
          .locator(selector)
          .count()
          .catch(() => 0),
      ),
    );
    return frames.filter((_, index) => counts[index] > 0);
  }

  async setSidebarWidth(width) {
    const box = await this.page.locator('.part.sidebar').boundingBox();
    const y = box.y + 15;
    await this.page.mouse.move(box.x + box.width, y);
    await this.page.mouse.down();
    await this.page.mouse.move(box.x + width, y, { steps: 4 });
    await this.page.mouse.up();
  }
}

module.exports = { Workbench };
