const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { ROOT } = require('../support/downloads');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

const PICTURE = fs.readFileSync(path.join(ROOT, 'media', 'icon.png'));

describe("the editor's context", () => {
  const session = useEditor();
  before(async () => {
    const { profile } = session;
    await session.configure({ 'search.exclude': { '**/generated': true } });
    profile.write('.gitignore', 'secret*\n');
    for (const name of ['generated/notes.md', 'secret-notes.md', 'docs/notes.md', '文档/说明 一.md'])
      profile.write(name, '1\n2\n3\n4\n');
    profile.write('broken.json', '{ "a": 1,, }');
    profile.write('picture.png', PICTURE);
  });
  let chat, stage, workbench, profile;

  beforeEach(async () => {
    ({ stage, workbench, profile } = session);
    await workbench.closeEditors();
    chat = await session.freshChat();
    stage.script('', (turn) => turn.say('Noted.'));
  });

  const chips = (...labels) => eventually(async () => assert.deepEqual(await chat.attachments.allInnerTexts(), labels));
  const uriOf = (name) => pathToFileURL(profile.file(name)).href;

  it('completes files and folders after @, without what is excluded or ignored', async () => {
    await chat.composer.pressSequentially('Read @notes');
    await eventually(async () => assert.deepEqual(await chat.suggestion().allTextContents(), ['notes.md docs']));
    await chat.pressWhileComposing(chat.composer);
    await chat.composer.press('Enter');
    await chat.composer.pressSequentially('和@文档');
    await chat.suggestion('说明 一.md').waitFor();
    await chat.composer.press('Tab');
    await chips('notes.md', '文档');
    assert.equal(await chat.composer.inputValue(), 'Read @docs/notes.md 和@文档/ ');
    assert.deepEqual(
      (await chat.sentAlong(stage)).map(({ type, uri }) => [type, uri]),
      ['docs/notes.md', '文档'].map((name) => ['resource_link', uriOf(name)]),
    );
    profile.write('brand-new.txt', '');
    await eventually(async () => {
      await chat.composer.clear();
      await chat.composer.fill('@brandnew');
      await chat.suggestion('brand-new.txt').waitFor({ timeout: 500 });
    });
  });

  it('offers the active file or selection, which can be removed', async () => {
    await workbench.openFile('docs/notes.md');
    await chips('notes.md');
    await workbench.keyboard.press('ArrowDown');
    await workbench.keyboard.press('Shift+ArrowDown');
    await workbench.keyboard.press('Shift+ArrowDown');
    await chips('notes.md:2-3');
    const text = `\n\nnotes.md:2-3 (${profile.file('docs/notes.md')}):\n\`\`\`\n2\n3\n\`\`\``;
    assert.deepEqual(await chat.sentAlong(stage), [{ type: 'text', text }]);
    await chat.button('Remove notes.md:2-3').click();
    assert.deepEqual(await chat.sentAlong(stage), []);
  });

  it('offers and adds the selected cells of a notebook, and the notebook for an empty one', async () => {
    const cells = ['x = 1\ny = 2', 'print(x)', ''].map((source) => ({ cell_type: 'code', metadata: {}, source }));
    profile.write('分析 一.ipynb', JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 2 }));
    await workbench.command('Go to File...');
    await workbench.pick.locator('input[type=text]').fill(profile.file('分析 一.ipynb'));
    await workbench.pickRow('分析 一.ipynb').first().click();
    const labels = ['分析 一.ipynb, cell 1:1-2', '分析 一.ipynb, cell 2:1'];
    await chips(labels[0]);
    await session.page.locator('.notebookOverlay:focus-within').waitFor();
    for (const key of ['Shift+ArrowDown', 'Shift+ArrowDown']) await workbench.keyboard.press(key);
    await workbench.command('Cursor ACP: Add to Chat');
    await chips(...labels);
    await session.page.locator('.code-cell-row[data-index="2"] .view-line').click();
    await chips(...labels, '分析 一.ipynb');
    const [first, second, whole] = await chat.sentAlong(stage);
    assert.equal(first.text, `\n\n${labels[0]} (${profile.file('分析 一.ipynb')}):\n\`\`\`\nx = 1\ny = 2\n\`\`\``);
    assert.match(second.text, /print\(x\)/);
    assert.equal(whole.uri, uriOf('分析 一.ipynb'));
  });

  it('takes additions from the editor, the explorer and the terminal', async () => {
    const { page } = session;
    await workbench.openFile('docs/notes.md');
    await workbench.keyboard.press('ControlOrMeta+Home');
    await workbench.keyboard.press('Shift+End');
    await chips('notes.md:1');
    await workbench.keyboard.press('ControlOrMeta+k');
    await workbench.keyboard.press('a');
    await until(() => chat.composerHasFocus());
    await workbench.closeEditors();

    await workbench.command('File: Focus on Files Explorer');
    await workbench.contextMenu(page.getByRole('treeitem', { name: 'greet.js', exact: true }), 'Add to Chat');
    await chips('notes.md:1', 'greet.js');

    await page.evaluate(() => navigator.clipboard.writeText('Was on the clipboard'));
    await workbench.command('Terminal: Create New Terminal');
    const terminal = page.locator('.terminal-wrapper.active .xterm');
    await terminal.click();
    await workbench.keyboard.type('echo from-the-$((6*7))\n');
    await terminal.getByText('from-the-42').waitFor();
    await workbench.command('Terminal: Select All');
    await workbench.contextMenu(terminal, 'Add Terminal Selection to Chat');
    await chips('notes.md:1', 'greet.js', 'Terminal');
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), 'Was on the clipboard');
    assert.match((await chat.sentAlong(stage))[2].text, /from-the-42/);
    await workbench.command('Terminal: Kill All Terminals');
  });

  it('attaches the Problems, fixes one from the light bulb, and says when there is no git', async () => {
    await workbench.openFile('broken.json');
    await workbench.editor.locator('.squiggly-error').first().waitFor({ state: 'attached' });
    await chat.composer.pressSequentially('@prob');
    await chat.suggestion('Problems').click();
    await chips('Problems', 'broken.json');
    assert.match((await chat.sentAlong(stage))[0].text, /broken\.json:1:10: error: Property expected/);

    await workbench.editor.click();
    await workbench.keyboard.press('ControlOrMeta+a');
    await workbench.keyboard.press('ControlOrMeta+.');
    await session.page.locator('.action-widget').getByText('Fix with Cursor ACP').waitFor();
    await workbench.keyboard.press('Enter');
    await eventually(() => assert.match(stage.prompts[1], /^Fix this: broken\.json:1:10: error/));

    await until(() => chat.composerHasFocus());
    await chat.idle();
    await chat.composer.pressSequentially('@git');
    await chat.suggestion('Git Changes').click();
    await chat.composer.press('Enter');
    await chat.shows('not in a git repository');
  });

  it('takes pasted, dropped and picked images, and keeps the draft when one is refused', async () => {
    const image = { name: 'pasted.png', mimeType: 'image/png', bytes: [...PICTURE] };
    await chat.composer.fill('Look, ');
    for (const [file, message] of [
      [{ ...image, bytes: undefined, size: 10 * 2 ** 20 + 1 }, 'pasted.png is larger than 10 MB'],
      [{ ...image, bytes: [1, 2, 3] }, 'pasted.png is not a PNG, JPEG, GIF or WebP image'],
      [{ name: 'a.pdf', mimeType: 'application/pdf', size: 9 }, 'a.pdf is not an image'],
    ]) {
      await chat.transfer('paste', [file]);
      await chat.frame.getByRole('alert').getByText(message).waitFor();
    }
    await chat.transfer('paste', [image]);
    await chips('pasted.png');
    await chat.transfer('drop', [], { 'text/uri-list': uriOf('文档/说明 一.md') });
    await chat.button('Attach Files or Images').click();
    await workbench.chooseFile(profile.file('picture.png'));
    await chips('pasted.png', '说明 一.md', 'picture.png');
    const picture = { type: 'image', mimeType: 'image/png', data: PICTURE.toString('base64') };
    const link = { type: 'resource_link', name: '说明 一.md', uri: uriOf('文档/说明 一.md') };
    assert.deepEqual(await chat.sentAlong(stage), [picture, link, picture]);
    assert.match(stage.prompts[0], /Look, /);
  });

  it('opens the paths in an answer at their lines', async () => {
    const encoded = encodeURI('文档/说明 一.md');
    const links = `[raw](文档/说明%20一.md#L3) [encoded](${encoded}#L2) [spaced](文档/说明 一.md#L4) \`文档/说明 一.md:1\``;
    stage.script(
      'Link',
      (turn, text) => turn.say(text),
      `${links} See docs/notes.md:3, not \`no/such.md\` or [gone](gone.md).`,
    );
    await chat.send('Link');
    const expected = { raw: 3, encoded: 2, spaced: 4, '文档/说明 一.md:1': 1, 'docs/notes.md:3': 3 };
    for (const [name, line] of Object.entries(expected)) {
      await chat.transcript.getByRole('link', { name, exact: true }).click();
      await workbench.activeTab.getByText(name.includes('notes') ? 'notes.md' : '说明 一.md').waitFor();
      await workbench.statusBar.getByText(`Ln ${line}, Col 1`).waitFor();
    }
    assert.deepEqual(await chat.transcript.getByRole('link').allInnerTexts(), [...Object.keys(expected), 'gone']);
    await chat.transcript.getByRole('link', { name: 'gone' }).click();
    await workbench.notification('gone.md does not exist').waitFor();
  });

  it("shows a subagent's live work, a model's parameters, and usage once it is reported", async () => {
    await chat.button('Model: Auto').click();
    await workbench.pickRow('Scripted Large').click();
    await chat.button('Effort: High').waitFor();
    stage.script('Delegate', async (turn) => {
      await turn.task({ description: 'Explore' }, async (child) => (child.say('Halfway'), child.gate('go')));
      turn.update({
        sessionUpdate: 'usage_update',
        used: 50_000,
        size: 200_000,
        cost: { amount: 0.5, currency: 'USD' },
      });
    });
    await chat.send('Delegate');
    await chat.card('Subagent').getByText('Halfway').waitFor();
    assert.equal(await chat.frame.locator('.usage').count(), 0);
    stage.open('go');
    await chat.shows('25% · $0.50');
  });
});
