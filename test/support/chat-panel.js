const assert = require('node:assert/strict');
const axe = require('axe-core');
const { eventually, until } = require('./until');

/** The chat's page, as a user works it. */
class ChatPanel {
  constructor(frame) {
    this.frame = frame;
    this.composer = frame.getByRole('textbox', { name: 'Message', exact: true });
    this.transcript = frame.getByRole('region', { name: 'Conversation' });
    this.tools = frame.getByRole('article', { name: 'Tool call' });
    this.permissions = frame.getByRole('article', { name: 'Permission request' });
    this.queue = frame.getByRole('region', { name: 'Queued messages' });
    this.openChats = frame.getByRole('navigation', { name: 'Open chats' });
    this.progress = frame.getByRole('group', { name: 'Todos and changes' });
    this.attachments = frame.getByRole('group', { name: 'Attachments' }).locator('.chip');
  }

  button(name, within = this.frame) {
    return within.getByRole('button', { name, exact: true });
  }

  card(name) {
    return this.frame.getByRole('article', { name, exact: true });
  }

  /** Opens the list of chats. A row is named by its title, with its state in brackets. */
  async listed(name) {
    const opener = this.openChats.getByRole('button', { name: 'Show Open Chats' });
    const row = this.button(name, this.openChats);
    // A chat that has just been opened closes the list when its message box gets the focus.
    await until(async () => {
      if ((await opener.getAttribute('aria-expanded')) === 'false') await opener.click();
      return row.isVisible();
    });
    return row;
  }

  async switchTo(name) {
    await eventually(async () => (await this.listed(name)).click({ timeout: 3000 }));
  }

  /** From the menu of a request. */
  async choose(name) {
    await this.button('More Choices').click();
    await this.frame.getByRole('menuitem', { name }).click();
  }

  suggestion(name) {
    return this.frame.getByRole('option', { name });
  }

  /** Hands files to the page as the browser does for a paste or a drop. */
  transfer(type, files, data = {}) {
    return this.composer.evaluate(
      (field, given) => {
        const transfer = new DataTransfer();
        for (const { name, mimeType, bytes, size } of given.files)
          transfer.items.add(new File([new Uint8Array(bytes ?? size)], name, { type: mimeType }));
        for (const [format, text] of Object.entries(given.data)) transfer.setData(format, text);
        const options = { bubbles: true, cancelable: true, clipboardData: transfer, dataTransfer: transfer };
        field.dispatchEvent(new (given.type === 'paste' ? ClipboardEvent : DragEvent)(given.type, options));
      },
      { type, files, data },
    );
  }

  async send(text) {
    await this.composer.click();
    await this.composer.fill(text);
    await this.composer.press('Enter');
  }

  /** Sends the draft with a word added, and returns the blocks that the agent got beside the text. */
  async sentAlong(stage) {
    const count = stage.prompts.length;
    await this.composer.pressSequentially('go');
    await this.composer.press('Enter');
    const { prompt } = await until(() => stage.received('session/prompt')[count]);
    await this.idle();
    return prompt.slice(1);
  }

  shows(text) {
    return this.frame.getByText(text).first().waitFor();
  }

  /** Waits for the agent's text, which the user's own message cannot stand in for. */
  answered(text) {
    return this.frame.locator('.answer').filter({ hasText: text }).first().waitFor();
  }

  composerHasFocus() {
    return this.composer.evaluate((field) => document.hasFocus() && document.activeElement === field);
  }

  /** Enter and Escape, in both forms that an input method sends them. */
  async pressWhileComposing(field) {
    for (const key of ['Enter', 'Escape']) {
      await field.dispatchEvent('keydown', { key, isComposing: true });
      await field.dispatchEvent('keydown', { key, keyCode: 229 });
    }
  }

  async assertAccessible() {
    assert.equal(await this.frame.evaluate(() => document.documentElement.scrollHeight > innerHeight), false);
    // The page is transparent, and axe cannot see the side bar behind it.
    await this.frame.evaluate(() => (document.body.style.background = 'var(--vscode-sideBar-background)'));
    if (!(await this.frame.evaluate(() => 'axe' in window))) await this.frame.evaluate(axe.source);
    const { violations } = await this.frame.evaluate(() =>
      window.axe.run({ resultTypes: ['violations'], preload: false, iframes: false }),
    );
    const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
    assert.deepEqual(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html, any }) => `${id}: ${html} ${any[0]?.message}`)),
      [],
    );
  }

  idle() {
    return this.button('Stop').waitFor({ state: 'hidden' });
  }
}

module.exports = { ChatPanel };
