const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

describe('from review to commit', () => {
  after(async () => {
    await session.configure({});
    fs.rmSync(session.profile.file('.git'), { recursive: true, force: true });
  });
  const session = useEditor();
  const write = (name, text) => fs.writeFileSync(session.profile.file(name), text);
  const tabs = () => session.page.locator('.tabs-container .tab').count();
  const edits = (turn, files) => {
    for (const [name, text] of Object.entries(files)) turn.edit(name, text);
    turn.say('Edited.');
  };
  afterEach(() => session.workbench.closeEditors());

  it('counts new problems in files that were never opened, and gives the agent the language servers', async () => {
    const { stage } = session;
    const old = "export const old: number = 'x';\n";
    write('types.ts', `${old}export function twice(n: number) {\n  return n * 2;\n}\n`);
    const chat = await session.freshChat();
    stage.script('Break', edits, {
      'types.ts': `// Types\n${old}export function twice(n: number) {\n  return n * missing;\n}\n`,
      'user.ts': "import { twice } from './types';\ntwice('one');\n",
      'data.json': '{ "a": 1,, }\n',
      'notes.txt': 'Plain\n',
    });
    await chat.send('Break it');
    await chat.frame.getByText(/^\d+ new problems/).waitFor({ timeout: 60_000 });
    const links = await chat.frame.locator('.problems li a').allTextContents();
    assert.deepEqual([...new Set(links)], ['data.json:1', 'types.ts:4', 'user.ts:2']);
    await chat.shows('notes.txt not checked');
    assert.equal(await tabs(), 0);
    await until(() => chat.composerHasFocus());
    await chat.assertAccessible();

    stage.script('Fix these', async (turn) => {
      await turn.server.mcp.initialize();
      const at = { path: 'user.ts', line: 2, symbol: 'twice' };
      const calls = {
        get_problems: { paths: ['user.ts'] },
        find_definition: at,
        find_references: at,
        find_symbols: { query: 'twice' },
      };
      for (const [name, args] of Object.entries(calls)) turn.chunk(`${name} ${await turn.editorTool(name, args)}`);
      turn.say(' Looked.');
    });
    await chat.button('Fix').click();
    await chat.answered('Looked.');
    assert.doesNotMatch(stage.prompts.at(-1), /types\.ts:2/);
    await chat.answered(/get_problems user\.ts:2:7: error: Argument of type/);
    await chat.answered(/find_definition types\.ts:3: export function twice/);
    await chat.answered(/find_references[^]*user\.ts:2: twice/);
    await chat.answered(/find_symbols[^]*types\.ts:3: function twice/);
  });

  it('finds what a change breaks in other files, and claims nothing of one with unsaved text', async () => {
    const { stage, workbench, profile } = session;
    const files = {
      'tsconfig.json': '{ "compilerOptions": { "strict": true }, "include": ["*.ts"] }',
      'lib.ts': 'export function half(n: number) {\n  return n / 2;\n}\n',
      'closed.ts': "import { half } from './lib';\nexport const wrong: number = 'old';\nhalf(1);\n",
      'gone.ts': 'export const gone = 1;\n',
      'open.ts': "import { gone } from './gone';\nexport const kept = gone;\n",
      'shape.ts': 'interface Shape {\n  size: number;\n}\nexport const shape: Shape = { size: 1 };\n',
    };
    for (const [name, text] of Object.entries(files)) write(name, text);
    for (const name of ['open.ts', 'shape.ts']) {
      await workbench.openFile(name);
      await workbench.activeTab.dblclick();
    }
    // One that is running does not notice the new tsconfig.json.
    await workbench.command('TypeScript: Restart TS Server');
    const chat = await session.freshChat();
    stage.script('Look', edits, { 'lib.ts': `${files['lib.ts']}// Halves\n` });
    await chat.send('Look first');
    await chat.frame.getByText('1 problem that may be new').waitFor({ timeout: 60_000 });

    stage.script('Break', (turn) => {
      turn.edit('lib.ts', (text) => text.replace('n: number', 'n: number, by: number'));
      turn.edit('shape.ts', (text) => text.replace('number;', 'number;\n  name: string;'));
      turn.remove('gone.ts');
    });
    await chat.send('Break them');
    await chat.shows('3 new problems');
    const links = await chat.frame.locator('.problems').last().locator('li a').allTextContents();
    assert.deepEqual(links, ['closed.ts:3', 'open.ts:1', 'shape.ts:5']);

    stage.script('Write', (turn) => turn.gate('typed').then(() => turn.edit('shape.ts', 'missing();\n')));
    await chat.send('Write under my text');
    await until(() => stage.prompts.length === 3);
    await workbench.editor.click();
    await workbench.keyboard.type(' ');
    stage.open('typed');
    await chat.shows('shape.ts not checked');
    await workbench.command('File: Revert File');
    for (const name of Object.keys(files)) fs.rmSync(profile.file(name), { force: true });
  });

  it('takes comments by keyboard, shows removed lines, and goes on after Keep', async () => {
    const { stage, workbench, page } = session;
    const { keyboard } = workbench;
    write('a.txt', 'one\ntwo\nthree\nfour\n');
    write('b.txt', 'b\n');
    let chat = await session.freshChat();
    stage.script('Change', edits, { 'a.txt': 'one\nTWO\nthree\nfour\n', 'b.txt': 'B\n' });
    stage.script('Please address', (turn) => turn.say('Addressed.'));
    await chat.send('Change them');
    await chat.answered('Edited.');
    await chat.idle();
    await workbench.command('Cursor ACP: Go to Next Change');
    await page.getByRole('button', { name: 'Show Removed' }).waitFor();
    await workbench.command('Cursor ACP: Show Removed Lines');
    await page.locator('.peekview-widget').getByText('two').first().waitFor();
    await keyboard.press('Escape');
    await page.locator('.peekview-widget').waitFor({ state: 'hidden' });

    await workbench.command('Cursor ACP: Comment for Agent');
    await page.locator('.review-widget .monaco-editor.focused').waitFor();
    await keyboard.type('Too loud');
    await keyboard.press('Control+Enter');
    await chat.shows('1 comment');
    await page.locator('.review-widget').getByText('Waiting to be sent').waitFor();
    const isStored = (folder) => fs.readFileSync(`${folder}/state.json`, 'utf8').includes('Too loud');
    await until(() => session.profile.chatFolders().some(isStored));
    chat = await session.reload();
    const comment = page.locator('.review-widget .review-comment');
    // The editor draws the thread anew when its margin begins to offer comments, which ends a hover.
    await eventually(async () => {
      await comment.getByText('Too loud').hover();
      await comment.getByRole('button', { name: 'Edit Comment' }).click({ timeout: 1000 });
    });
    await page.locator('.review-comment .monaco-editor.focused').waitFor();
    await keyboard.type(', really');
    await keyboard.press('Control+Enter');
    await comment.locator('.comment-body').getByText('Too loud, really').waitFor();

    await page.getByRole('button', { name: 'Keep', exact: false }).filter({ hasText: 'Keep' }).first().click();
    await workbench.activeTab.getByText('b.txt').waitFor();
    write('a.txt', 'zero\none\nTWO\nthree\nfour\n');
    await chat.frame.getByRole('link', { name: 'Send Comments' }).click();
    await chat.answered('Addressed.');
    assert.match(stage.prompts.at(-1), /a\.txt:3\n```\nTWO\n```\nToo loud, really$/);

    await workbench.command('Cursor ACP: Open All Changes');
    const keepAll = page.locator('.editor-actions').getByRole('button', { name: 'Keep All Changes' });
    await keepAll.waitFor();
    await keepAll.click();
    await workbench.activeTab.getByText('Pending Changes').waitFor({ state: 'hidden' });
  });

  it('leaves a comment in its file when Undo moves on', async () => {
    const { stage, workbench, page } = session;
    for (const name of ['c.txt', 'd.txt']) write(name, 'one\ntwo\n');
    const chat = await session.freshChat();
    stage.script('Change', edits, { 'c.txt': 'one\nTWO\n', 'd.txt': 'ONE\ntwo\n' });
    await chat.send('Change them');
    await chat.answered('Edited.');
    await chat.idle();
    await workbench.command('Cursor ACP: Go to Next Change');
    await workbench.activeTab.getByText('c.txt').waitFor();
    await workbench.command('Cursor ACP: Comment for Agent');
    await page.locator('.review-widget .monaco-editor.focused').waitFor();
    await workbench.keyboard.type('Too loud');
    await workbench.keyboard.press('Control+Enter');
    const comment = page.locator('.review-widget .review-comment').getByText('Too loud');
    await comment.waitFor();
    const undo = page.locator('.codelens-decoration').getByText('Undo');
    await undo.click();
    await workbench.editor.getByText('ONE', { exact: true }).waitFor();
    await undo.waitFor();
    await comment.waitFor({ state: 'detached' });
    await workbench.openFile('c.txt');
    await comment.waitFor();
  });

  it('edits an earlier message, stages the result and writes its commit message', async () => {
    const { stage, workbench, page, profile } = session;
    const git = (...args) => execFileSync('git', args, { cwd: profile.project, env: profile.env, encoding: 'utf8' });
    git('init', '--quiet');
    await session.configure({ 'git.enabled': true });
    const chat = await session.freshChat();
    stage.script('First try', edits, { 'try.txt': 'first\n' });
    stage.script('Second try', edits, { 'better.txt': 'second\n' });
    stage.script('Write the commit', (turn) => turn.say('Add a better file'));
    await chat.send('First try');
    await chat.answered('Edited.');
    await chat.idle();
    await chat.button('Edit and Resend').click();
    await chat.shows('Editing an earlier message');
    await chat.composer.fill('Second try, like @greet.js');
    await chat.button('Resend').click();
    await workbench.pickRow('try.txt').waitFor();
    await session.escapeToChat();
    assert.deepEqual([profile.read('try.txt'), stage.prompts.length], ['first\n', 1]);
    await chat.button('Resend').click();
    await workbench.pickRow('try.txt').waitFor();
    await workbench.keyboard.press('Enter');
    await until(() => fs.existsSync(profile.file('better.txt')));
    await chat.idle();
    await chat.frame.locator('.set-aside').getByText('First try').waitFor();
    assert.match(stage.received('session/prompt').at(-1).prompt.at(-1).uri, /greet\.js$/);

    await workbench.command("Cursor ACP: Stage Chat's Changes");
    await eventually(() => assert.equal(git('diff', '--cached', '--name-only'), 'better.txt\n'));
    await workbench.command('Source Control: Focus on Changes View');
    await page.locator('.scm-editor').first().click();
    await workbench.keyboard.type('Typed');
    await page.getByRole('button', { name: 'Write Commit Message' }).first().click();
    await page.getByRole('dialog').getByRole('button', { name: 'Add Below' }).click();
    await page
      .locator('.scm-editor')
      .filter({ hasText: /Typed.*Add.a.better.file/ })
      .waitFor();
    await session.openChat();
  });
});
