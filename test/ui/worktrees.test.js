const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { ChatPanel } = require('../support/chat-panel');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');
const { writeIn } = require('../support/worktrees');

describe('worktrees', () => {
  after(() => writeIn(session.profile.project, { '.git': null, '.cursor': null }));
  const session = useEditor();
  const git = (...args) =>
    execFileSync('git', args, { cwd: session.profile.project, env: session.profile.env, encoding: 'utf8' });
  const worktreeCount = () => git('worktree', 'list').trim().split('\n').length - 1;
  const dialog = () => session.page.getByRole('dialog');

  before(() => {
    writeIn(session.profile.project, {
      'tree.txt': 'one\n',
      '.cursor/worktrees.json': '{"setup-worktree":["echo prepared"]}',
    });
    git('init', '--quiet');
    git('config', 'user.name', 'Test');
    git('config', 'user.email', 'test@example.test');
    git('add', '.');
    git('commit', '--message', 'Start');
  });

  it('sets one up with consent, applies it through a conflict, makes a branch and removes it', async () => {
    const { stage, workbench, profile } = session;
    await session.freshChat();
    profile.write('mine.txt', 'mine\n');
    stage.script('Change', (turn) => {
      turn.edit('tree.txt', 'two\n');
      turn.say('Changed `tree.txt`.');
    });
    await workbench.command('Cursor ACP: New Chat in Worktree');
    await dialog().getByText('echo prepared').waitFor();
    await dialog().getByRole('button', { name: 'Run Set-up' }).click();
    const { chat } = session;
    await chat.shows('The set-up commands have run.');
    await chat.shows('In a worktree of sample-project');
    await chat.button('Start from the Last Commit Instead').waitFor();
    await chat.send('Change it');
    await chat.shows('Problems not checked');
    await workbench.pane('Changes').waitFor();
    await chat.frame.getByRole('link', { name: 'tree.txt' }).last().click();
    await until(async () => (await workbench.editorText()).includes('two'));
    await chat.assertAccessible();

    const { cwd } = stage.received('session/new').at(-1);
    fs.writeFileSync(`${cwd}/stray.txt`, 'stray\n');
    profile.write('tree.txt', 'by hand\n');
    await chat.button('More for This Worktree').click();
    stage.script('Write the commit', (turn) => turn.say('```\nCount to two\n```'));
    await workbench.pickRow('Create Branch from Worktree…').click();
    const createBranch = async () => {
      await workbench.editor.locator('.codelens-decoration').getByText('Create Branch…').click();
      await workbench.pick.getByText('The name of the new branch').waitFor();
      await workbench.keyboard.press('Enter');
      await workbench.pickRow('mine.txt').waitFor();
      await workbench.keyboard.press('Enter');
      await workbench.pickRow('tree.txt').waitFor();
      await workbench.pickRow('Create the Branch count-to-two').click();
    };
    await workbench.editor.getByText('Count to two').waitFor();
    fs.rmSync(`${cwd}/stray.txt`);
    await createBranch();
    await workbench.notification('has just changed').waitFor();
    await createBranch();
    await workbench.notification('The branch count-to-two has the work').waitFor();
    assert.equal(git('diff', '--name-only', 'HEAD', 'count-to-two'), 'tree.txt\n');

    git('-C', cwd, 'commit', '--amend', '--message', 'Another start');
    git('-C', cwd, 'branch', 'another-start');
    await chat.button('Apply Worktree Changes').click();
    await workbench.pickRow('Show the Conflicts').click();
    await session.page.locator('.multiDiffEditor').getByText('<<<<<<<').waitFor();
    assert.equal(await workbench.pick.isVisible(), false);
    await session.page.getByRole('button', { name: 'Choose How to Apply…' }).click();
    await workbench.pickRow("Use the Worktree's Versions").click();
    await dialog().getByText('no longer on the commit that it started from').waitFor();
    await dialog().getByRole('button', { name: 'Go On' }).click();
    await chat.shows('to keep or undo');
    assert.equal(profile.read('tree.txt'), 'two\n');
    assert.equal(await chat.frame.locator('.chip.offered').count(), 0);
    await workbench.command('Cursor ACP: Undo All Changes');
    await eventually(() => assert.equal(profile.read('tree.txt'), 'by hand\n'));

    await workbench.command('Cursor ACP: Worktrees');
    await workbench
      .pickRow('Change it')
      .getByText(/On the branch count-to-two · [\d.]+ kB/)
      .waitFor();
    await workbench.keyboard.press('Enter');
    await workbench.pickRow('Remove Worktree').click();
    await dialog().getByText('1 file not applied: tree.txt').waitFor();
    await dialog().getByRole('button', { name: 'Remove', exact: true }).click();
    await until(() => worktreeCount() === 0);
    await workbench.command('Cursor ACP: Chat History');
    await workbench.pick.locator('input[type=text]').fill('Change it');
    await workbench.pickRow('Change it').filter({ hasText: 'Worktree' }).click();
    await chat.shows("This chat's worktree has been removed");
    for (const name of ['Apply Worktree Changes', 'Rewind']) assert.equal(await chat.button(name).count(), 0, name);
    await workbench.closeEditors();
  });

  it('tries a draft with two models, compares them, applies one in place of the other and removes both', async () => {
    const { stage, workbench, profile, page } = session;
    const chat = await session.freshChat();
    stage.script('Attempt', async (turn) => {
      turn.edit('attempt.txt', `${process.cwd()}\n`);
      await turn.shell('cat attempt.txt', { ask: false });
      turn.say('It is <b>done</b>, and **tested**.');
    });
    await workbench.openFile('greet.js');
    await chat.composer.fill('Attempt what @terminal shows');
    await chat.shows('No terminal is open.');
    await chat.composer.fill('Attempt it');
    await chat.frame.locator('.chip.offered').waitFor();
    await workbench.command('Cursor ACP: Try with Several Models…');
    for (const name of ['Auto', 'Scripted Small']) await workbench.pickRow(name).click();
    await workbench.pick.getByRole('button', { name: 'OK' }).click();
    const frame = await workbench.loadedFrame('.comparison');
    await until(async () => (await frame.getByText('Finished').count()) === 2);
    assert.equal(await frame.getByText('It is <b>done</b>, and tested.').count(), 2);
    for (const { prompt } of stage.received('session/prompt')) assert.match(prompt[1].uri, /worktrees.*greet\.js$/);
    await new ChatPanel(frame).assertAccessible();

    await frame.getByRole('link', { name: 'Scripted Small' }).click();
    await workbench.activeTab.getByText('Auto ↔ Scripted Small').waitFor();
    await page.locator('.multiDiffEditor').getByText('sample-project-').nth(1).waitFor();
    await workbench.command('Cursor ACP: Compare Attempts');
    await workbench.loadedFrame('.comparison');
    await workbench.reload();
    const again = await workbench.loadedFrame('.comparison');
    await again.getByRole('button', { name: 'Apply' }).first().click();
    await workbench.pickRow('attempt.txt').waitFor();
    await workbench.pickRow('Apply 1 File').click();
    await again.getByRole('button', { name: 'Applied' }).waitFor();
    assert.ok(fs.existsSync(profile.read('attempt.txt').trim()));
    const first = profile.read('attempt.txt');
    await again.getByRole('button', { name: 'Apply', exact: true }).click();
    await dialog().getByRole('button', { name: 'Undo It First' }).click();
    await workbench.pickRow('Apply 1 File').click();
    await until(() => profile.has('attempt.txt') && profile.read('attempt.txt') !== first);
    await workbench.notification('Applied the attempt by Scripted Small').waitFor();
    await page.getByRole('button', { name: 'Remove the Rest…' }).first().click();
    await dialog().getByText('Auto: Attempt it').waitFor();
    await dialog().getByRole('button', { name: 'Remove and Lose the Work' }).click();
    await until(async () => (await again.getByRole('button', { name: 'Remove…' }).count()) === 1);
    await again.getByRole('button', { name: 'Remove…' }).click();
    await dialog().getByRole('button', { name: 'Remove', exact: true }).click();
    await until(() => worktreeCount() === 0);
    await workbench.command('View: Toggle Panel Visibility');
  });
});
