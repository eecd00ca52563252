const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { chatTest } = require('../support/headless');
const { notUnderWine, NO_LINKS } = require('../support/platform');
const { SmallDisk } = require('../support/small-disk');
const { commitProject, enterWorktree, traces, writeIn } = require('../support/worktrees');

const LINES = 'one\ntwo\nthree\nfour\nfive\n';
const NO_SECOND_WINDOW = 'the window that is killed loads the source through esbuild';
const NO_SMALL_DISK = 'it cannot make a small disk';

/** Every file of the project, and git's state. */
function stateOf(app) {
  const names = fs.readdirSync(app.folder, { recursive: true }).filter((name) => !/^\.git([\\/]|$)/.test(name));
  const files = names
    .sort()
    .map((name) => [name, fs.lstatSync(app.profile.file(name)).isFile() && app.profile.read(name)]);
  return { files, git: gitStateOf(app) };
}

const gitStateOf = (app) => [
  fs.readFileSync(app.profile.file('.git/index')),
  String(app.git('rev-parse', 'HEAD')),
  String(app.git('stash', 'list')),
];

describe('Apply Worktree Changes', () => {
  chatTest("merges edits, commits and commands' work beside hand edits, as one change to undo", async (app) => {
    commitProject(app, { 'a.txt': LINES, 'old/deep/b.txt': 'b\n', shape: 'file\n', 'dir/c.txt': 'c\n' });
    writeIn(app.folder, { 'a.txt': 'stashed\n' });
    app.git('stash');
    writeIn(app.folder, { 'mine.log': 'mine\n' });
    const there = await enterWorktree(app);
    await app.run(async (turn) => {
      turn.edit('a.txt', (text) => text.replace('one', 'ONE'));
      await turn.shell('git commit -qam Work; echo "*.log" > .gitignore', { ask: false });
    });
    there.write({ old: null, shape: null, dir: null });
    there.write({ 'shape/in/新.txt': 'folder\n', dir: 'now a file\n' });
    writeIn(app.folder, { 'a.txt': LINES.replace('five', 'FIVE').replaceAll('\n', '\r\n') });
    const before = stateOf(app);

    const { chat, left } = await there.apply();
    assert.deepEqual([chat, chat.status.identity.folder, left], [app.chat, app.folder, []]);
    assert.equal(app.profile.read('a.txt'), 'ONE\r\ntwo\r\nthree\r\nfour\r\nFIVE\r\n');
    assert.deepEqual(
      ['shape/in/新.txt', 'dir', 'mine.log'].map((name) => app.profile.read(name)),
      ['folder\n', 'now a file\n', 'mine\n'],
    );
    assert.deepEqual([app.profile.has('old'), gitStateOf(app)], [false, before.git]);
    assert.deepEqual((await there.removalCost()).unapplied, []);
    await app.reload();
    assert.equal(Object.keys(app.pending).length, 7);
    assert.deepEqual(app.chat.changes.briefing.attachments, []);
    assert.ok(app.entries('end')[0].problems.unchecked.includes('a.txt'));
    assert.deepEqual((await app.undoEdits()).refused, []);
    assert.deepEqual(stateOf(app), before);
    assert.equal((await there.removalCost()).unapplied.length, 7);
    await there.apply();
    assert.match(app.profile.read('a.txt'), /^ONE/);
  });

  chatTest('brings only what is new the second time', async (app) => {
    commitProject(app, { 'a.txt': LINES });
    const there = await enterWorktree(app);
    there.write({ 'a.txt': LINES.replace('one', 'ONE'), 'unwanted.txt': 'x\n' });
    await there.apply();
    await app.undo(['unwanted.txt']);
    writeIn(app.folder, { 'a.txt': LINES.replace('one', 'by hand') });
    assert.deepEqual(await there.apply(), { left: [] });
    there.write({ 'a.txt': LINES.replace('one', 'ONE').replace('five', 'FIVE') });
    await there.apply();
    assert.deepEqual(
      [app.pending, app.profile.read('a.txt')],
      [{ 'a.txt': 'edit' }, 'by hand\ntwo\nthree\nfour\nFIVE\n'],
    );
  });

  chatTest('writes nothing on a conflict until the user chooses', async (app) => {
    commitProject(app, { 'a.txt': 'a\n', 'b.bin': '\0b', '.gitignore': 'local\n' });
    const there = await enterWorktree(app);
    there.write({ 'a.txt': 'theirs\n', 'b.bin': null, 'c.txt': 'c\n', large: Buffer.alloc(11 * 2 ** 20) });
    writeIn(app.folder, { 'a.txt': 'mine\n', 'b.bin': '\0mine' });
    const before = stateOf(app);
    await assert.rejects(there.apply(), /Nothing was applied, since a\.txt/);
    await assert.rejects(there.apply({ paths: ['a.txt'], way: 'overwrite' }), /since b\.bin/);
    writeIn(app.folder, { '.git/MERGE_HEAD': `${there.worktree.base}\n` });
    await assert.rejects(there.apply(), /under way/);
    writeIn(app.folder, { '.git/MERGE_HEAD': null });
    assert.deepEqual(stateOf(app), before);

    const applied = async (way) => (await there.apply({ paths: ['a.txt', 'b.bin'], way })).left.map(({ path }) => path);
    assert.deepEqual(
      [await applied('skip'), app.profile.read('a.txt'), app.profile.read('c.txt')],
      [['a.txt', 'b.bin', 'large'], 'mine\n', 'c\n'],
    );
    assert.deepEqual(await applied('mark'), ['b.bin', 'large']);
    assert.match(app.profile.read('a.txt'), /^<{7} project\nmine\n={7}\ntheirs\n/);
    assert.deepEqual([await applied('overwrite'), app.profile.has('b.bin')], [['large'], false]);
    await app.undoEdits();
    assert.equal(app.profile.read('b.bin'), '\0mine');
  });

  chatTest('keeps the line endings that git converts, and loses no file whose name changes case', async (app) => {
    commitProject(app, { 'a.txt': LINES, 'name.txt': 'name\n' });
    app.git('config', 'core.autocrlf', 'true');
    const there = await enterWorktree(app);
    there.write({ 'a.txt': there.read('a.txt').replace('two', 'TWO') });
    there.git('mv', 'name.txt', 'Name.txt');
    await there.apply();
    assert.equal(app.profile.read('a.txt'), LINES.replace('two', 'TWO'));
    assert.match(app.profile.read('Name.txt'), /^name/);
  });

  notUnderWine(NO_LINKS, chatTest)('brings modes and links, and writes through no link', async (app) => {
    commitProject(app, { run: 'run\n', 'lib/a.txt': 'a\n' });
    const there = await enterWorktree(app);
    fs.chmodSync(there.file('run'), 0o755);
    fs.symlinkSync('run', there.file('link'));
    there.write({ 'lib/b.txt': 'b\n' });
    fs.chmodSync(app.profile.file('run'), 0o640);
    writeIn(app.folder, { lib: null });
    fs.symlinkSync(app.profile.bin, app.profile.file('lib'));
    assert.deepEqual(
      (await there.apply()).left.map(({ path }) => path),
      ['lib/b.txt'],
    );
    assert.deepEqual(
      [fs.statSync(app.profile.file('run')).mode & 0o777, fs.readlinkSync(app.profile.file('link'))],
      [0o750, 'run'],
    );
  });

  chatTest('knows what the project has lost of an earlier one, also when its chat has gone', async (app) => {
    commitProject(app, { 'a.txt': 'a\n' });
    const there = await enterWorktree(app);
    there.write({ 'a.txt': 'A\n', 'debug.txt': 'debug\n', 'new.txt': 'new\n' });
    await app.history.delete((await there.apply()).chat.id);
    there.write({ 'debug.txt': null });
    app.git('reset', '--hard');
    const { unapplied, takenBack } = await there.removalCost();
    assert.deepEqual([unapplied, takenBack], [['debug.txt'], ['a.txt']]);
    await there.apply();
    await there.apply({ again: true, paths: [], way: 'skip' });
    assert.deepEqual([app.profile.read('a.txt'), app.profile.has('debug.txt')], ['A\n', false]);
  });

  chatTest("takes no housekeeping, and nothing that a sparse checkout left out, for the chat's work", async (app) => {
    commitProject(app, { 'in/a.txt': 'a\n', 'out/b.txt': 'b\n' });
    app.git('commit', '--allow-empty', '--message', 'Second');
    app.git('sparse-checkout', 'set', 'in');
    writeIn(app.folder, { 'in/a.txt': 'mine\n', 'in/new.txt': 'mine\n', 'scratch/n.txt': 'mine\n' });
    const there = await enterWorktree(app);
    assert.deepEqual(await there.apply(), { left: [] });
    there.git('stash', '--include-untracked');
    const { plannedFiles } = await app.core.worktrees.previewApply(there.worktree);
    assert.deepEqual(
      plannedFiles.map(({ path, is }) => `${path} ${is}`),
      ['in/a.txt conflict', 'in/new.txt conflict'],
    );
    assert.equal((await app.core.worktrees.accountOf(there.worktree)).hasLeftBase, false);
    there.git('checkout', 'HEAD^');
    assert.equal((await app.core.worktrees.accountOf(there.worktree)).hasLeftBase, true);
  });

  chatTest('leaves out a file that has a folder of yours in its way', async (app) => {
    commitProject(app);
    const there = await enterWorktree(app);
    there.write({ 'a.txt': 'a\n', taken: 'file\n' });
    writeIn(app.folder, { 'taken/mine.txt': 'mine\n' });
    assert.deepEqual(
      [(await there.apply()).left.map(({ path }) => path), app.pending],
      [['taken'], { 'a.txt': 'edit' }],
    );
  });

  chatTest('puts all back if one file cannot be written', async (app) => {
    commitProject(app, { 'a.txt': 'a\n', shape: 'file\n' });
    const there = await enterWorktree(app);
    there.write({ shape: null });
    there.write({ 'a.txt': 'A\n', 'shape/in/b.txt': 'b\n', taken: 'file\n' });
    fs.mkdirSync(app.profile.file('taken/empty'), { recursive: true });
    const before = stateOf(app);
    await assert.rejects(there.apply(), /Nothing was applied/);
    assert.deepEqual([stateOf(app), app.chats.all], [before, [there.chat]]);
    assert.equal((await there.removalCost()).unapplied.length, 4);
  });
});

describe('Create Branch from Worktree', () => {
  chatTest("commits the chat's work, and the user's only where it is chosen", async (app) => {
    commitProject(app, { 'a.txt': LINES });
    writeIn(app.folder, { 'a.txt': LINES.replace('one', 'mine'), 'notes.txt': 'private\n', 'draft.txt': 'draft\n' });
    const there = await enterWorktree(app);
    there.write({ 'a.txt': there.read('a.txt').replace('five', '五'), 'new.txt': 'new\n' });
    there.git('add', '--all');
    there.git('commit', '--message', 'All of it');
    const before = stateOf(app);
    const branch = (name, own = []) => app.core.worktrees.createBranch(there.worktree, { name, message: 'Work', own });
    const filesOf = (name) => String(app.git('diff', '--name-only', `${name}^`, name));

    await branch('work');
    assert.equal(filesOf('work'), 'a.txt\nnew.txt\n');
    assert.equal(String(app.git('show', 'work:a.txt')), LINES.replace('five', '五'));
    assert.deepEqual([String(app.git('rev-parse', 'work^')), stateOf(app)], [before.git[1], before]);
    assert.equal((await there.removalCost()).branch, 'work');
    await assert.rejects(branch('work'), /with this name already exists/);
    app.git('branch', '--delete', '--force', 'work');
    assert.equal((await there.removalCost()).branch, undefined);
    await assert.rejects(branch('two words'), /not a valid branch name/);

    there.write({ 'draft.txt': 'draft\nfinished\n' });
    await assert.rejects(branch('more'), /builds on your uncommitted work in: draft\.txt/);
    await branch('more', ['draft.txt']);
    await there.remove();
    assert.equal(filesOf('more'), 'a.txt\ndraft.txt\nnew.txt\n');
  });

  chatTest('takes no copied secret and no moved file of yours unasked, and does take a submodule', async (app) => {
    commitProject(app, { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' });
    writeIn(app.folder, {
      '.env': 'secret\n',
      'local/.gitignore': '*\n',
      'local/.env': 'secret\n',
      'notes.txt': LINES,
    });
    const there = await enterWorktree(app);
    there.write({ '.gitignore': '', 'notes.txt': null, 'moved.txt': `${LINES}six\n` });
    fs.mkdirSync(there.file('module'));
    there.git('add', '--all');
    there.git('update-index', '--add', '--cacheinfo', `160000,${there.worktree.base},module`);
    const branch = (own) => app.core.worktrees.createBranch(there.worktree, { name: 'work', message: 'Work', own });
    await assert.rejects(branch([]), /uncommitted work in: notes\.txt$/);
    await branch(['notes.txt']);
    assert.equal(String(app.git('diff', '--name-only', 'HEAD', 'work')), '.gitignore\nmodule\nmoved.txt\n');
    assert.deepEqual((await there.removalCost()).unapplied, ['.gitignore', 'moved.txt', 'notes.txt', 'module']);
  });
});

describe('worktrees in a bad moment', () => {
  const files = (text) => Object.fromEntries(Array.from({ length: 200 }, (_, nth) => [`file ${nth}`, text]));
  const killedDuring = async (app, ...args) => {
    const script = path.join(__dirname, '..', 'support', 'doomed-window.js');
    await app.reload(() => {
      const { signal, stderr } = spawnSync(process.execPath, [
        '--require',
        './test/support/bundle',
        script,
        app.profile.root,
        ...args,
      ]);
      assert.equal(signal, 'SIGKILL', String(stderr));
    });
    await app.core.tidied;
  };

  notUnderWine(NO_SECOND_WINDOW, chatTest)('are cleared away after a kill during creation', async (app) => {
    commitProject(app, { '.cursor/worktrees.json': '{"setup-worktree":["true"]}' });
    await killedDuring(app, 'worktree', '', '1');
    assert.deepEqual(await traces(app), []);
  });

  notUnderWine(NO_SECOND_WINDOW, chatTest)('finish an Apply that was killed, which can then be undone', async (app) => {
    commitProject(app, files('old\n'));
    const there = await enterWorktree(app);
    there.write(files('new\n'));
    const before = stateOf(app);
    await killedDuring(app, 'apply', 'new\n', '20');
    assert.deepEqual([Object.keys(app.pending).length, (await there.removalCost()).unapplied], [200, []]);
    assert.equal(app.entries('changes')[0].files, 200);
    await app.undoEdits();
    assert.deepEqual(stateOf(app), before);
  });

  notUnderWine(NO_SECOND_WINDOW, chatTest)('claim no change if an Apply was killed before it wrote', async (app) => {
    commitProject(app, files('old\n'));
    const there = await enterWorktree(app);
    there.write(files('new\n'));
    const before = stateOf(app);
    await killedDuring(app, 'unwritten apply', 'new\n', '20');
    assert.deepEqual(stateOf(app), before);
    assert.deepEqual(app.entries('changes'), []);
    assert.deepEqual(app.texts('notice'), ['Nothing was applied. The work is still in its worktree.']);
    assert.doesNotMatch(app.status.identity.title, /Applied/);
    assert.equal((await there.apply()).chat, app.chat);
    assert.equal(app.entries('changes')[0].files, 200);
  });

  notUnderWine(NO_SMALL_DISK, chatTest)('say that the disk is full, and leave nothing', async (app) => {
    commitProject(app, { 'large.txt': 'x'.repeat(300_000) });
    const disk = new SmallDisk(path.join(app.profile.root, 'small'));
    app.settings = { worktreeFolder: disk.folder };
    try {
      disk.fill(100_000);
      await assert.rejects(enterWorktree(app), /No worktree was made\. The disk (is|may be) full/);
      disk.free();
      assert.deepEqual(await traces(app), []);
    } finally {
      disk.remove();
    }
  });
});
