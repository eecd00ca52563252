const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { ROOT } = require('../support/downloads');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

const LINES = Array.from({ length: 16 }, (_, index) => `line ${index + 1}\r\n`).join('');
const GENERATOR = 'echo new > generated.txt 1 file changed';

describe('review and undo', () => {
  const session = useEditor();
  let chat, stage, workbench, profile, page;

  beforeEach(async () => {
    ({ stage, workbench, profile, page } = session);
    await workbench.closeEditors();
    profile.write('list.txt', LINES);
    profile.write('generated.txt', 'old\n');
    profile.write('doomed.txt', 'doomed\n');
    chat = await session.freshChat();
  });

  const listed = (...labels) =>
    eventually(async () => {
      if (labels.length > 0) await workbench.expand('Changes');
      assert.deepEqual(await workbench.treeLabels('Changes'), labels);
    });
  const holds = (name, text) => eventually(() => assert.equal(profile.read(name), text));
  /** By how its label starts, since a command's row may name a file too. */
  const row = (name) =>
    workbench
      .pane('Changes')
      .getByRole('treeitem')
      .and(page.locator(`[aria-label^="${name}"]`));
  /** Rows move when the tree is refreshed, so a click can land on another. */
  const rowButton = (name, button) =>
    eventually(async () => {
      await workbench.expand('Changes');
      await row(name).hover();
      await row(name).getByRole('button', { name: button }).click({ timeout: 1000 });
    });
  const openRow = (name) =>
    eventually(async () => {
      await workbench.expand('Changes');
      await row(name).click({ timeout: 1000 });
      await workbench.activeTab.getByText(name).waitFor({ timeout: 3000 });
    });
  const dialogButton = (name) => page.locator('.monaco-dialog-box').getByRole('button', { name });
  const lenses = (title) => workbench.editor.locator('.codelens-decoration a').filter({ hasText: title });
  const run = async (prompt, script, argument) => {
    stage.script(prompt, script, argument);
    await chat.send(prompt);
    await until(() => stage.prompts.includes(prompt));
    await chat.idle();
  };

  it('keeps one hunk, undoes another, reloads, and rewinds a turn in which a command changed a file', async () => {
    await run('Change three lines', async (turn) => {
      turn.edit('list.txt', (text) => text.replace(/line (2|8|14)\b/g, 'LINE $1'));
      await turn.shell('echo new > generated.txt', { ask: false });
    });
    await chat.shows('2 files changed');
    await listed('list.txt +3 −3', GENERATOR, 'generated.txt +1 −1');

    await workbench.openFile('list.txt');
    await lenses('Keep').first().click();
    await until(async () => (await lenses('Keep').count()) === 2);
    await lenses('Undo').first().click();
    const partly = LINES.replace(/line (2|14)\b/g, 'LINE $1');
    await holds('list.txt', partly);

    chat = await session.reload();
    await listed('list.txt +1 −1', GENERATOR, 'generated.txt +1 −1');
    await lenses('Compare +1 −1').waitFor();

    await chat.card('Your message').hover();
    await chat.button('Rewind').click();
    const ticked = (name) => workbench.pickRow(name).getByRole('checkbox').last().isChecked();
    assert.deepEqual([await ticked('list.txt'), await ticked('generated.txt')], [true, false]);
    await workbench.pickRow('generated.txt').click();
    await workbench.pick.getByRole('button', { name: 'OK' }).click();
    await holds('list.txt', LINES);
    await holds('generated.txt', 'old\n');
    await eventually(async () => assert.equal(await chat.composer.inputValue(), 'Change three lines'));
    await workbench.pane('Changes').waitFor({ state: 'hidden' });

    await run('Something else', () => {});
    assert.match(stage.received('session/prompt').at(-1).prompt.at(-1).text, /I restored list\.txt/);
  });

  it('opens diffs, and undoes all but a command’s work, which can be redone', async () => {
    await run('Do several things', async (turn) => {
      turn.edit('新 文件.txt', 'one\ntwo\n');
      turn.edit('list.txt', (text) => text.replace('line 1\r', 'first\r'));
      turn.remove('doomed.txt');
      await turn.shell('echo new > generated.txt', { ask: false });
    });
    await chat.frame.getByRole('button', { name: '4 files changed' }).click();
    await page.locator('.multiDiffEntry').getByText('generated.txt').first().waitFor();

    await openRow('list.txt');
    await workbench.activeTab.getByText('list.txt (Changes)').waitFor();
    const live = page.locator('.editor-instance > .monaco-diff-editor .editor.modified');
    await live.getByText('line 16').click();
    await workbench.keyboard.press('End');
    await workbench.keyboard.type(', mine');

    await workbench.command('Cursor ACP: Undo All Changes');
    await page
      .locator('.monaco-dialog-box')
      .getByText(/echo new > generated.txt\s*generated.txt/)
      .waitFor();
    await dialogButton('Undo Edits Only').click();
    await listed(GENERATOR, 'generated.txt +1 −1');
    await holds('list.txt', LINES.replace('line 16', 'line 16, mine'));
    assert.deepEqual([profile.has('新 文件.txt'), profile.read('doomed.txt')], [false, 'doomed\n']);

    await workbench.notification('Undid the changes to 3 files').getByRole('button', { name: 'Redo' }).click();
    await holds('新 文件.txt', 'one\ntwo\n');
    await row('新 文件.txt').waitFor();
    await rowButton(GENERATOR, 'Undo File Changes');
    await holds('generated.txt', 'old\n');
    await workbench.command('Cursor ACP: Keep All Changes');
    await workbench.pane('Changes').waitFor({ state: 'hidden' });
    assert.match(profile.read('list.txt'), /^first\r\n.*line 16, mine\r\n$/s);
  });

  it("leaves a save made while a command ran, when the command's work is undone", async () => {
    stage.script('Generate', async (turn) => {
      const { complete } = turn.tool('execute', 'Terminal', { rawInput: { command: 'generate' } });
      process.mainModule.require('node:fs').writeFileSync('generated.txt', 'new\n');
      await turn.gate('saved');
      complete({ rawOutput: { exitCode: 0 } });
    });
    await chat.send('Generate');
    await chat.tools.getByText('generate').waitFor();
    await workbench.openFile('doomed.txt');
    await workbench.keyboard.type('Not ');
    await workbench.keyboard.press('ControlOrMeta+s');
    await holds('doomed.txt', 'Not doomed\n');
    stage.open('saved');
    await chat.idle();
    await listed('generate 1 file changed', 'generated.txt +1 −1');
    await workbench.command('Cursor ACP: Undo All Changes');
    await dialogButton('Undo Commands').click();
    await holds('generated.txt', 'old\n');
    assert.equal(profile.read('doomed.txt'), 'Not doomed\n');
  });

  it('works in a chat taken back from another window, and redoes in one that was closed', async () => {
    await run('Change a file', (turn) => turn.edit('generated.txt', 'new\n'));
    await listed('generated.txt +1 −1');
    const folder = await until(() =>
      profile.chatFolders().find((chat) => {
        const files = ['meta.json', 'journal'].map((name) => path.join(chat, name));
        const [meta, journal] = files.map((file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : ''));
        return meta.includes('"Change a file"') && journal.includes('generated.txt');
      }),
    );
    fs.writeFileSync(path.join(folder, 'lock'), JSON.stringify({ token: 'other', host: 'another', pid: 1 }));
    await chat.button('Use in This Window').click();
    await chat.composer.waitFor();
    // The row of the read-only copy looks the same, until the tree is refreshed.
    await eventually(async () => {
      if (profile.read('generated.txt') === 'old\n') return;
      await row('generated.txt').hover({ timeout: 1000 });
      await row('generated.txt').getByRole('button', { name: 'Undo File Changes' }).click({ timeout: 1000 });
      await row('generated.txt').waitFor({ state: 'hidden', timeout: 2000 });
    });
    await holds('generated.txt', 'old\n');

    const redo = workbench.notification('Undid the changes to generated.txt').getByRole('button', { name: 'Redo' });
    await redo.waitFor();
    await workbench.command('Cursor ACP: Close Chat');
    await until(() => !fs.existsSync(path.join(folder, 'lock')));
    await redo.click();
    await holds('generated.txt', 'new\n');
    await chat.switchTo('Change a file');
    await listed('generated.txt +1 −1');
  });

  it('shows a conflict with a hand edit and changes nothing', async () => {
    await run('Change one line', (turn) => turn.edit('list.txt', (text) => text.replace('line 9', 'LINE 9')));
    await workbench.command('Cursor ACP: Go to Next Change');
    await workbench.statusBar.getByText('Ln 9, Col 1').waitFor();
    await workbench.keyboard.type('My ');
    await lenses('Edited Since').waitFor();
    await rowButton('list.txt', 'Undo File Changes');
    await workbench.notification('edited since, at line 9').getByRole('button', { name: 'Show Conflict' }).click();
    await workbench.activeTab.getByText('list.txt (Changes)').waitFor();
    assert.equal(profile.read('list.txt'), LINES.replace('line 9', 'LINE 9'));
    await workbench.command('File: Save');
    await holds('list.txt', LINES.replace('line 9', 'My LINE 9'));
  });

  it('undoes a hunk from the left of a diff, steps past a picture to a new file, and shows pictures', async () => {
    const [before, after] = ['icon.png', 'walkthrough/chat.png'].map((name) => path.join(ROOT, 'media', name));
    fs.copyFileSync(before, profile.file('picture.png'));
    const script = (turn, picture) => {
      turn.edit('list.txt', (text) => text.replace('line 2\r', 'a\r\nb\r\nc\r\nd\r').replace('line 12', 'LINE 12'));
      turn.edit('new.txt', 'new\n');
      return turn.shell(`cp "${picture}" picture.png; cp "${picture}" more.png`, { ask: false });
    };
    await session.configure({ 'diffEditor.useInlineViewWhenSpaceIsLimited': false });
    await run('Change and create', script, after);
    await openRow('list.txt');
    await page.locator('.editor-instance > .monaco-diff-editor .editor.original').getByText('line 12').click();
    await page
      .locator('.editor-actions')
      .getByRole('button', { name: /^Undo Change/ })
      .waitFor();
    await workbench.keyboard.press('ControlOrMeta+k');
    await workbench.keyboard.press('Backspace');
    await holds('list.txt', LINES.replace('line 2\r', 'a\r\nb\r\nc\r\nd\r'));

    await row('list.txt +4 −1').waitFor();
    await workbench.activeTab.getByText('new.txt').waitFor();
    await rowButton('new.txt', 'Undo File Changes');
    await page.getByRole('tab', { name: 'new.txt' }).waitFor({ state: 'hidden' });

    await openRow('picture.png');
    const widths = async () => {
      const frames = await workbench.framesWith('body.image img');
      return Promise.all(frames.map((frame) => frame.locator('img').evaluate((image) => image.naturalWidth)));
    };
    const widthOf = (png) => fs.readFileSync(png).readUInt32BE(16);
    await eventually(async () => assert.deepEqual((await widths()).sort(), [before, after].map(widthOf).sort()));
    await workbench.closeEditors();
    await openRow('more.png');
    await eventually(async () => assert.deepEqual(await widths(), [widthOf(after)]));
    await workbench.command('Cursor ACP: Open All Changes');
    await page
      .locator('.multiDiffEntry', { hasText: 'more.png' })
      .getByText(/another\sbinary\sfile/)
      .first()
      .waitFor();
  });

  it("lists a file in an ignored folder with the agent's diff, and does not undo it", async () => {
    profile.write('.gitignore', 'build/\n');
    profile.write('build/.env', 'A=1\n');
    await run('Change the secret', (turn) => turn.edit('build/.env', 'A=2\n'));
    await listed('.env +1 −1 · Cannot be undone · build');
    await openRow('.env');
    await eventually(async () => assert.match(await workbench.editorText(), /-A=1\n\+A=2/));
    await workbench.command('Cursor ACP: Undo All Changes');
    await workbench.notification('It is ignored by git').waitFor();
    assert.equal(profile.read('build/.env'), 'A=2\n');
  });

  it('takes off the list what is committed outside the editor', async () => {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.test'];
    const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: profile.project, env: profile.env });
    try {
      git('init', '--quiet');
      git('add', '.');
      git('commit', '--message', 'Start');
      await run('Change two files', (turn) =>
        ['doomed.txt', 'generated.txt'].forEach((name) => turn.edit(name, 'new\n')),
      );
      await listed('doomed.txt +1 −1', 'generated.txt +1 −1');
      git('commit', '--message', 'One of them', 'doomed.txt');
      await listed('generated.txt +1 −1');
    } finally {
      fs.rmSync(profile.file('.git'), { recursive: true, force: true });
    }
  });
});
