const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { setTimeout: delay } = require('node:timers/promises');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');
const { commitProject } = require('../support/worktrees');

const NEVER = new AbortController().signal;
const USER = { wait: (_, task) => task(() => {}), takesCommands: async () => true };
const LINES = Array.from({ length: 12 }, (_, nth) => `line ${nth}\n`).join('');

const git = (app, ...args) => String(app.git('-c', 'core.quotePath=false', ...args));
const prepare = (app) => app.features.inEditor.prepareCommit(app.chat, USER);
const hook = (app, name, body) =>
  fs.writeFileSync(app.profile.file(`.git/hooks/${name}`), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
const changedLines = (diff) => diff.match(/^[+-](?![+-]).*/gm);

/** The chat changes one line of a file in which the user has staged another, and changed a third. */
async function mixWork(app) {
  commitProject(app, { 'a.txt': LINES, 'other.txt': 'old\n' });
  app.profile.write('a.txt', LINES.replace('line 1\n', 'staged 1\n'));
  app.profile.write('other.txt', 'staged\n');
  app.git('add', '.');
  app.profile.write('a.txt', app.profile.read('a.txt').replace('line 10', 'unstaged 10'));
  app.stage.script('Please', (turn) => {
    turn.edit('a.txt', (text) => text.replace('line 5', 'chat 5'));
    turn.edit('新 file.txt', 'made\n');
  });
  app.chat.sendDraft('Please change the fifth line');
  await app.idle();
}

describe("committing a chat's changes", () => {
  chatTest('takes its lines alone, leaves the rest as it was, and changes nothing before', async (app) => {
    await mixWork(app);
    const index = fs.readFileSync(app.profile.file('.git/index'));
    const draft = await prepare(app);
    assert.deepEqual(draft.files, [
      { path: 'a.txt', status: 'M' },
      { path: '新 file.txt', status: 'A' },
    ]);
    assert.deepEqual([draft.staged, draft.branch, draft.isOnDefaultBranch], [['a.txt', 'other.txt'], 'main', true]);
    app.stage.script('Write the commit', (turn) => turn.say('```\nChange line 5\n```'));
    assert.equal(await draft.draftMessage(NEVER), 'Change line 5');
    assert.match(app.stage.prompts.at(-1), /Please change the fifth line[^]*\+chat 5/);
    assert.doesNotMatch(app.stage.prompts.at(-1), /\+staged/);
    assert.deepEqual(fs.readFileSync(app.profile.file('.git/index')), index);

    await draft.commit(
      { message: 'Change line 5\n\n#12 asked for it,\ntwice', newBranch: 'fix/five', signsOff: true },
      NEVER,
    );
    assert.deepEqual(changedLines(git(app, 'diff', 'main', 'fix/five')), ['-line 5', '+chat 5', '+made']);
    assert.deepEqual(changedLines(git(app, 'diff', '--cached')), ['-line 1', '+staged 1', '-old', '+staged']);
    assert.deepEqual(changedLines(git(app, 'diff')), ['-line 10', '+unstaged 10']);
    assert.match(
      git(app, 'log', '-1', '--format=%B'),
      /^Change line 5\n\n#12 asked for it,\ntwice\n\nSigned-off-by: Test/,
    );
    assert.deepEqual([await app.listed(), app.chat.changes.list.hasUncommittedWork], [{}, false]);
  });

  chatTest('takes other staged work when told to, kept lines too, and what a hook has reformatted', async (app) => {
    await mixWork(app);
    await app.chat.changes.keep([{ path: 'a.txt' }, { path: '新 file.txt' }]);
    assert.equal(app.chat.changes.list.hasUncommittedWork, true);
    hook(app, 'pre-commit', 'echo formatted > "新 file.txt"; git add "新 file.txt"');
    await (await prepare(app)).commit({ message: 'All', takesStaged: true }, NEVER);
    assert.equal(git(app, 'show', 'HEAD:新 file.txt'), 'formatted\n');
    assert.equal(git(app, 'status', '--short'), ' M a.txt\n');
    assert.deepEqual(changedLines(git(app, 'diff')), ['-line 10', '+unstaged 10']);
  });

  chatTest('shows a failing hook, loses nothing, and can be tried again', async (app) => {
    await mixWork(app);
    const state = () =>
      ['status --short --branch', 'ls-files --stage', 'branch'].map((line) => git(app, ...line.split(' ')));
    const before = state();
    hook(app, 'commit-msg', 'grep -q Ticket "$1" || { echo "No ticket named"; exit 1; }');
    const draft = await prepare(app);
    await assert.rejects(draft.commit({ message: 'Change', newBranch: 'work' }, NEVER), /No ticket named/);
    assert.deepEqual(state(), before);
    await draft.commit({ message: 'Ticket 5', newBranch: 'work' }, NEVER);
    assert.equal(git(app, 'log', '-1', '--format=%s%d'), 'Ticket 5 (HEAD -> work)\n');
  });

  chatTest('commits nothing that was not shown, and nothing in the middle of a merge', async (app) => {
    await mixWork(app);
    const draft = await prepare(app);
    await app.run((turn) => turn.edit('late.txt', 'late\n'));
    await assert.rejects(draft.commit({ message: 'Change' }, NEVER), /changed since they were shown/);
    app.profile.write('.git/MERGE_HEAD', git(app, 'rev-parse', 'HEAD'));
    await assert.rejects(prepare(app), /is under way/);
  });

  chatTest("takes no other program's commit for its own", async (app) => {
    await mixWork(app);
    hook(app, 'pre-commit', 'unset GIT_INDEX_FILE; git commit --quiet --no-verify --message Theirs other.txt; exit 1');
    await assert.rejects((await prepare(app)).commit({ message: 'Mine' }, NEVER));
    assert.equal(git(app, 'status', '--short'), 'MM a.txt\n?? "新 file.txt"\n');
  });

  chatTest('commits nothing while the index is locked, or to another branch than was shown', async (app) => {
    await mixWork(app);
    app.git('switch', '--create', 'work');
    const draft = await prepare(app);
    app.profile.write('.git/index.lock', '');
    await assert.rejects(draft.commit({ message: 'Mine' }, NEVER), /Another git program/);
    fs.rmSync(app.profile.file('.git/index.lock'));
    app.git('switch', 'main');
    await assert.rejects(draft.commit({ message: 'Mine' }, NEVER), /branch has changed/);
    assert.equal(git(app, 'log', '--all', '--format=%s'), 'Start\n');
  });

  chatTest('names all other staged work, and leaves the index like the commit that takes it', async (app) => {
    commitProject(app, { '.gitmodules': '[submodule "lib"]\npath = lib\nurl = ./lib\nignore = all\n' });
    app.git('update-index', '--add', '--cacheinfo', `160000,${git(app, 'rev-parse', 'HEAD').trim()},lib`);
    const input = Buffer.from(`100644 ${git(app, 'rev-parse', ':.gitmodules').trim()}\tcaf\xe9\0`, 'latin1');
    execFileSync('git', ['update-index', '-z', '--index-info'], { cwd: app.folder, env: app.profile.env, input });
    await app.run((turn) => turn.edit('made.txt', 'made\n'));
    const draft = await prepare(app);
    await draft.commit({ message: 'All', takesStaged: true }, NEVER);
    assert.equal(git(app, 'write-tree'), git(app, 'rev-parse', 'HEAD^{tree}'));
    assert.deepEqual(draft.staged, ['caf\ufffd', 'lib']);
  });

  if (process.platform !== 'win32')
    chatTest('interrupts a hook on Stop, and lets it clear up', async (app) => {
      await mixWork(app);
      hook(
        app,
        'pre-commit',
        `trap 'cp "$GIT_INDEX_FILE" .git/cleared; exit 1' INT; sh -c 'touch .git/begun; exec sleep 20'`,
      );
      const stop = new AbortController();
      const committing = (await prepare(app)).commit({ message: 'Mine', newBranch: 'work' }, stop.signal);
      await until(() => fs.existsSync(app.profile.file('.git/begun')));
      stop.abort();
      await assert.rejects(committing, { name: 'AbortError' });
      assert.ok(fs.existsSync(app.profile.file('.git/cleared')));
      assert.equal(git(app, 'log', '--all', '--format=%s%d'), 'Start (HEAD -> main)\n');
    });

  chatTest('refuses to drop staged lines with a file that the chat has deleted', async (app) => {
    commitProject(app, { 'a.txt': LINES });
    app.profile.write('a.txt', `${LINES}staged\n`);
    app.git('add', '.');
    await app.run((turn) => turn.remove('a.txt'));
    await assert.rejects((await prepare(app)).commit({ message: 'Remove' }, NEVER), /staged work in a\.txt/);
    assert.equal(git(app, 'show', ':a.txt'), `${LINES}staged\n`);
  });

  chatTest('refuses to drop a staged file that took the place of a link', async (app) => {
    commitProject(app, { 'a.txt': LINES });
    app.git('update-index', '--cacheinfo', `120000,${git(app, 'rev-parse', ':a.txt').trim()},a.txt`);
    app.git('commit', '-m', 'Link');
    app.profile.write('a.txt', 'staged\n');
    app.git('add', '.');
    await app.run((turn) => turn.remove('a.txt'));
    await assert.rejects((await prepare(app)).commit({ message: 'Remove' }, NEVER), /staged work in a\.txt/);
    assert.equal(git(app, 'show', ':a.txt'), 'staged\n');
  });

  chatTest('keeps what was staged while a hook ran', async (app) => {
    await mixWork(app);
    hook(app, 'pre-commit', 'env -u GIT_INDEX_FILE git add a.txt');
    await (await prepare(app)).commit({ message: 'Mine' }, NEVER);
    assert.deepEqual(changedLines(git(app, 'diff', '--cached', 'a.txt')), [
      '-line 1',
      '+staged 1',
      '-line 10',
      '+unstaged 10',
    ]);
  });

  chatTest('does not wait for what a hook leaves running', async (app) => {
    await mixWork(app);
    hook(app, 'post-commit', 'sleep 60 & echo $! > .git/left');
    const committing = (await prepare(app)).commit({ message: 'Mine' }, NEVER).then(() => 'Done');
    const result = await Promise.race([committing, delay(20_000, 'It hangs', { ref: false })]);
    if (process.platform !== 'win32') process.kill(Number(app.profile.read('.git/left')));
    assert.equal(result, 'Done');
  });

  chatTest('keeps other staged work staged in a file that the chat has renamed', async (app) => {
    commitProject(app, { 'a.txt': LINES });
    app.profile.write('a.txt', LINES.replace('line 1\n', 'staged 1\n'));
    app.git('add', '.');
    await app.run((turn) => turn.shell(`node -e "fs.renameSync('a.txt', 'b.txt')"`, { ask: false }));
    await (await prepare(app)).commit({ message: 'Rename' }, NEVER);
    assert.deepEqual([git(app, 'show', 'HEAD:b.txt'), git(app, 'status', '--short')], [LINES, 'M  b.txt\n']);
  });

  chatTest("makes a repository's first commit, from a folder inside it", async (app) => {
    commitProject(app);
    fs.rmSync(app.profile.file('.git'), { recursive: true });
    app.git('init', '--quiet', '--initial-branch=main');
    app.profile.write('inner/mine.txt', 'mine\n');
    app.folder = app.profile.file('inner');
    await app.run((turn) => turn.edit('made.txt', 'made\n'));
    await (await prepare(app)).commit({ message: 'First' }, NEVER);
    assert.equal(git(app, 'ls-tree', '-r', '--name-only', 'HEAD'), 'inner/made.txt\n');
    assert.equal(git(app, 'status', '--short', '--untracked-files=no'), '');
  });
});
