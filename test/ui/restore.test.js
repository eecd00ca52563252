const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

describe('what the agent destroys', () => {
  after(async () => {
    await session.configure({});
    fs.rmSync(session.profile.file('.git'), { recursive: true, force: true });
  });
  const session = useEditor();
  let chat, stage, workbench, profile, page;
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.test'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: profile.project, env: profile.env });
  const holds = (name, text) => eventually(() => assert.equal(profile.read(name), text));
  const dialogButton = (name) => page.locator('.monaco-dialog-box').getByRole('button', { name, exact: true });
  const run = async (prompt, script, argument) => {
    stage.script(prompt, script, argument);
    await chat.send(prompt);
    await until(() => stage.prompts.includes(prompt));
    await chat.idle();
  };

  beforeEach(async () => {
    ({ stage, workbench, profile, page } = session);
    for (const name of ['one.txt', '<b>二.txt', 'dir/spare.txt']) profile.write(name, 'committed\n');
    profile.write('.gitignore', '.env\nnode_modules/\n');
    git('init', '--quiet');
    // Other suites leave their files in the shared project.
    git('clean', '-fdXq');
    fs.rmSync(profile.file('generated.txt'), { force: true });
    git('add', '.');
    git('commit', '--allow-empty', '--message', 'Start');
    chat = await session.freshChat();
  });

  it('is restored from the chat, asks about what is newer, and loses its copies with the setting', async () => {
    for (const name of ['one.txt', '<b>二.txt', '.env', 'node_modules/x.js']) profile.write(name, 'mine\n');
    await run('Clean up', (turn) => turn.shell('git reset --hard; git clean -fdx', { ask: false }));
    const [work, ignored] = [0, 1].map((nth) => chat.frame.locator('.losses').nth(nth));
    await work.getByText('2 files lost work').waitFor();
    profile.write('one.txt', 'newer\n');
    await work.getByRole('button', { name: 'Restore', exact: true }).click();
    await dialogButton('Keep What Is Newer').click();
    await holds('<b>二.txt', 'mine\n');
    assert.equal(profile.read('one.txt'), 'newer\n');
    await chat.button('Restore one.txt').click();
    await dialogButton('Replace').click();
    await holds('one.txt', 'mine\n');

    await ignored.getByRole('button', { name: '2 ignored files changed' }).click();
    await ignored.getByText('Deleted, no copy').waitFor();
    await chat.assertAccessible();
    await chat.button('Restore .env').click();
    await holds('.env', 'mine\n');
    await workbench.notification('Restored .env').getByRole('button', { name: 'Undo' }).click();
    await until(() => !profile.has('.env'));

    await session.configure({ 'cursorAcp.copyIgnoredFiles': false });
    await until(() => !fs.existsSync(`${profile.chatFolders()[0]}/../../ignored`));
  });

  it('does not resend with a ticked file left as it is, unless the user says so', async () => {
    stage.script('Edit and format', async (turn) => {
      turn.edit('one.txt', 'edited\n');
      await turn.gate('listed');
      await turn.shell('sed -i s/edited/EDITED/ one.txt', { ask: false });
    });
    await chat.send('Edit and format');
    await workbench.expand('Changes');
    await eventually(async () => assert.deepEqual(await workbench.treeLabels('Changes'), ['one.txt +1 −1']));
    stage.open('listed');
    await chat.tools.getByText('sed -i').waitFor();
    await chat.idle();
    await chat.card('Your message').hover();
    await chat.button('Edit and Resend').click();
    await chat.button('Resend').click();
    const edit = workbench.pickRow('one.txt').filter({ hasText: 'Undo that too' });
    assert.equal(await edit.getByRole('checkbox').last().isChecked(), false);
    await edit.click();
    await workbench.pick.getByRole('button', { name: 'OK' }).click();
    await dialogButton('Go On Without Them').waitFor();
    await dialogButton('Cancel').click();
    assert.deepEqual([profile.read('one.txt'), stage.prompts.length], ['EDITED\n', 1]);
  });

  it('is not what the user renames in the explorer while a command runs', async () => {
    stage.script('Generate', async (turn) => {
      const { complete } = turn.tool('execute', 'Terminal', { rawInput: { command: 'generate' } });
      await turn.gate('renamed');
      process.mainModule.require('node:fs').writeFileSync('generated.txt', 'new\n');
      complete({ rawOutput: { exitCode: 0 } });
    });
    await chat.send('Generate');
    await chat.tools.getByText('generate').waitFor();
    await workbench.command('File: Focus on Files Explorer');
    await page.locator('.explorer-folders-view').getByRole('treeitem', { name: 'dir', exact: true }).click();
    await workbench.keyboard.press('F2');
    await page.locator('.explorer-folders-view input').fill('renamed');
    await workbench.keyboard.press('Enter');
    await until(() => profile.has('renamed/spare.txt'));
    stage.open('renamed');
    chat = await session.openChat();
    await chat.idle();
    await eventually(async () =>
      assert.deepEqual(await workbench.treeLabels('Changes'), ['generate 1 file changed', 'generated.txt New +1']),
    );
  });
});
