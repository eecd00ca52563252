const assert = require('node:assert/strict');
const fs = require('node:fs');
const { chatTest } = require('../support/headless');
const { notUnderWine, NO_LINKS, NO_POSIX_SHELL } = require('../support/platform');
const { until } = require('../support/until');
const { commitProject, enterWorktree, setUpUser, writeIn } = require('../support/worktrees');

const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';
const setUpFile = (...steps) => ({ '.cursor/worktrees.json': JSON.stringify({ 'setup-worktree': steps }) });

const ask = (app, ...args) => String(app.git(...args)).trim();
const filesOf = (app, branch) => ask(app, 'diff', '--name-only', `${branch}^`, branch).split('\n');
const pathsOf = (files) => files.map(({ path }) => path);
const arrivalsOf = async (app, { worktree }) =>
  Object.fromEntries((await app.core.worktrees.previewApply(worktree)).plannedFiles.map(({ path, is }) => [path, is]));

function commit(app, files) {
  writeIn(app.folder, files);
  app.git('add', ...Object.keys(files));
  app.git('commit', '--message', 'Mine');
  return ask(app, 'rev-parse', 'HEAD');
}

describe("what is not a worktree's work", () => {
  notUnderWine(NO_LINKS, chatTest)('a link in the place of an ignored folder, or into the project', async (app) => {
    commitProject(app, { '.gitignore': 'node_modules/\ncache/\n', 'a.txt': 'a\n' });
    writeIn(app.folder, { 'node_modules/x/index.js': 'x\n', '.venv/.gitignore': '*\n', '.venv/bin/python': 'p\n' });
    const there = await enterWorktree(app);
    for (const name of ['node_modules', '.venv']) fs.symlinkSync(app.profile.file(name), there.file(name));
    fs.symlinkSync(app.profile.bin, there.file('cache'));
    fs.symlinkSync('a.txt', there.file('wanted'));
    there.git('add', '--all');
    there.git('commit', '--message', 'All of it');

    await there.branch('work');
    app.git('checkout', 'work');
    assert.equal(app.profile.read('node_modules/x/index.js'), 'x\n');
    assert.deepEqual(filesOf(app, 'work'), ['wanted']);
    app.git('checkout', 'main');
    assert.deepEqual(pathsOf((await there.apply()).left), ['.venv', 'cache', 'node_modules']);
    assert.deepEqual(app.pending, { wanted: 'edit' });
    assert.deepEqual((await there.removalCost()).unapplied, []);
  });

  notUnderWine(NO_POSIX_SHELL, chatTest)('what was ignored at the start, whatever the rules become', async (app) => {
    commitProject(app, {
      '.gitignore': '.env*\ndeps/\n',
      ...setUpFile('cp "$ROOT_WORKTREE_PATH/.env.local" .', 'mkdir deps; echo x > deps/old'),
    });
    writeIn(app.folder, { '.env.local': 'TOKEN=1\n' });
    const there = await enterWorktree(app);
    there.write({ '.gitignore': 'dist\n', 'deps/new': 'x\n', '.env.pulled': 'TOKEN=2\n', 'b.txt': 'b\n' });
    await there.branch('work');
    assert.deepEqual(filesOf(app, 'work'), ['.gitignore', 'b.txt']);
    const blob = there.git('hash-object', '.env.local').trim();
    assert.throws(() => app.git('cat-file', '-e', blob), 'The token is not even among the loose objects');

    there.git('add', '--all');
    there.git('commit', '--message', 'All of it');
    await there.apply();
    assert.deepEqual(Object.keys(app.pending).sort(), ['.gitignore', 'b.txt']);
    there.write({ '.env.pulled': null });
    await there.branch('later');
    assert.deepEqual(filesOf(app, 'later'), ['.gitignore', 'b.txt']);
  });

  chatTest('an ignored file that has been edited there is named by Apply and by Remove', async (app) => {
    commitProject(app, { '.gitignore': '*.env\ndist/\n', '.worktreeinclude': '*.env\n' });
    writeIn(app.folder, { 'a.env': 'A=1\n', 'b.env': 'B=1\n' });
    const there = await enterWorktree(app);
    there.write({ 'a.env': 'A=1\nNEW=2\n', 'made.env': 'C=1\n', 'dist/out.js': 'x\n' });
    writeIn(app.folder, { 'b.env': 'B=mine\n' });
    assert.deepEqual(pathsOf((await there.apply()).left), ['a.env']);
    const removalCost = await there.removalCost();
    assert.deepEqual(removalCost.unapplied, ['a.env']);
    assert.deepEqual(removalCost.ignored, ['dist/', 'made.env']);

    writeIn(app.folder, { 'a.env': 'A=1\nNEW=2\n' });
    assert.deepEqual((await there.removalCost()).unapplied, [], 'It has been copied by hand');
  });

  notUnderWine(NO_POSIX_SHELL, chatTest)("what the set-up rewrote, unless the chat's work needs it", async (app) => {
    const rewrite = (name) => `sed s/one/ONE/ ${name} > new; mv new ${name}`;
    const locks = ['alone.lock', 'apart.lock', 'near.lock'];
    commitProject(app, {
      ...Object.fromEntries(locks.map((name) => [name, LINES])),
      ...setUpFile(...locks.map(rewrite)),
    });
    const there = await enterWorktree(app);
    there.write({
      'apart.lock': there.read('apart.lock').replace('seven', 'SEVEN'),
      'near.lock': there.read('near.lock').replace('two', 'TWO'),
    });
    const wanted = [LINES, LINES.replace('seven', 'SEVEN'), there.read('near.lock')];
    await there.branch('work');
    assert.deepEqual(
      locks.map((name) => String(app.git('show', `work:${name}`))),
      wanted,
    );
    const { plannedFiles } = await app.core.worktrees.previewApply(there.worktree);
    assert.deepEqual(pathsOf(plannedFiles.filter(({ hasSetUp }) => hasSetUp)), ['near.lock']);
    await there.apply();
    assert.deepEqual(
      locks.map((name) => app.profile.read(name)),
      wanted,
    );
    assert.deepEqual((await there.removalCost()).takenBack, []);
  });
});

describe('what a worktree hides', () => {
  notUnderWine(NO_LINKS, chatTest)('a link into the project that replaces a tracked file or folder', async (app) => {
    commitProject(app, { 'config.json': '{}\n', 'vendor/x.js': 'x\n' });
    const there = await enterWorktree(app);
    there.write({ 'config.json': null, vendor: null, 'b.txt': 'b\n' });
    for (const name of ['config.json', 'vendor']) fs.symlinkSync(app.profile.file(name), there.file(name));
    await there.branch('work');
    assert.deepEqual(filesOf(app, 'work'), ['b.txt']);
    assert.deepEqual(pathsOf((await there.apply()).left), ['config.json', 'vendor']);
    assert.deepEqual(app.pending, { 'b.txt': 'edit' });
  });

  chatTest('a secret that the agent has copied itself, or has moved with its folder', async (app) => {
    commitProject(app, { '.gitignore': '.env\n/config/key\n', '.worktreeinclude': 'key\n', 'config/a.txt': 'a\n' });
    writeIn(app.folder, { '.env': 'TOKEN=1\n', 'config/key': 'secret\n' });
    const there = await enterWorktree(app);
    there.git('mv', 'config', 'settings');
    there.write({ '.env': 'TOKEN=1\n', '.gitignore': '' });
    await there.apply();
    await there.branch('work');
    assert.equal(ask(app, 'ls-tree', '-r', '--name-only', 'work').match(/\.env|key/), null);
  });

  chatTest('conflict markers that a stash has left', async (app) => {
    commitProject(app, { 'a.txt': 'a\n' });
    const there = await enterWorktree(app);
    there.write({ 'a.txt': 'agent\n' });
    commit(app, { 'a.txt': 'mine\n' });
    there.git('stash');
    there.git('merge', 'main');
    assert.throws(() => there.git('stash', 'pop'));
    await assert.rejects(there.apply(), /a\.txt has a merge conflict in the worktree/);
    await assert.rejects(there.branch('work'), /a\.txt has a merge conflict in the worktree/);
  });
});

describe('uncommitted work that the agent has discarded', () => {
  const MINE = {
    'changed.txt': LINES.replace('two', 'mine'),
    'added.txt': LINES.replace('two\n', 'two\nmine\n'),
    'removed.txt': LINES.replace('two\n', ''),
  };
  const each = (text) => Object.fromEntries(Object.keys(MINE).map((name) => [name, text(name)]));

  for (const line of ['seven', 'three', 'two', 'one'])
    chatTest(`is a conflict, also after an edit of line ${line}`, async (app) => {
      commitProject(
        app,
        each(() => LINES),
      );
      writeIn(app.folder, MINE);
      const there = await enterWorktree(app);
      there.write(each(() => LINES.replace(line, 'agent')));
      // A new line in the place of one that the user removed does not bring that one back.
      const removed = line === 'two' ? 'clean' : 'conflict';
      assert.deepEqual(await arrivalsOf(app, there), { ...each(() => 'conflict'), 'removed.txt': removed });
      await there.apply({ paths: Object.keys(MINE), way: 'mark' });
      assert.match(app.profile.read('changed.txt'), /<{7} project\n[^=]*mine\n/);
    });

  chatTest('is a conflict if other lines have taken its place, but not where code only repeats', async (app) => {
    const functions = (...names) => names.map((name) => `function ${name}() {\n  return 1;\n}\n`).join('');
    commitProject(app, { 'end.txt': LINES, 'repeats.js': functions(...'abcde') });
    writeIn(app.folder, { 'end.txt': `${LINES}my line\nmy other line\n`, 'repeats.js': functions(...'abxcde') });
    const there = await enterWorktree(app);
    there.write({ 'end.txt': `${LINES}agent line\n`, 'repeats.js': functions(...'abxce') });
    assert.deepEqual(await arrivalsOf(app, there), { 'end.txt': 'conflict', 'repeats.js': 'clean' });
  });

  chatTest('is no conflict if the agent has built on it, or the user has dropped it too', async (app) => {
    commitProject(
      app,
      each(() => LINES),
    );
    writeIn(app.folder, MINE);
    const there = await enterWorktree(app);
    there.write(each((name) => MINE[name].replace('mine', 'mine, but better').replace('three', 'THREE')));
    assert.deepEqual(
      await arrivalsOf(app, there),
      each(() => 'clean'),
    );
    there.write(each(() => LINES.replace('seven', 'agent')));
    app.git('checkout', '--', '.');
    assert.deepEqual(
      await arrivalsOf(app, there),
      each(() => 'clean'),
    );
  });
});

describe('commits that the agent has merged', () => {
  for (const [how, ...command] of [
    ['a merge', 'merge', '--no-edit', 'main'],
    ['a rebase', 'rebase', 'main'],
  ])
    chatTest(`stay their author's after ${how}`, async (app) => {
      commitProject(app, { 'a.txt': LINES, 'b.txt': 'b\n' });
      writeIn(app.folder, { 'notes.txt': 'private\n' });
      const there = await enterWorktree(app);
      there.git('checkout', '-b', 'own');
      there.write({ 'a.txt': LINES.replace('one', 'agent') });
      there.git('add', '--all');
      there.git('commit', '--message', 'checkout form: Fast-forward');
      const merged = commit(app, { 'a.txt': LINES.replace('seven', 'mine'), 'b.txt': 'first\n', 'c.txt': 'c\n' });
      there.git(...command);
      there.git('tag', 'pushed');
      commit(app, { 'b.txt': 'second\n', 'c.txt': null });

      await there.branch('work');
      assert.equal(ask(app, 'log', '-1', '--format=%P', 'work'), merged);
      assert.equal(ask(app, 'diff', '--numstat', 'work^', 'work'), '1\t1\ta.txt');
      assert.deepEqual(await arrivalsOf(app, there), { 'a.txt': 'clean' });
      await there.apply();
      assert.equal(app.profile.read('a.txt'), LINES.replace('one', 'agent').replace('seven', 'mine'));
      assert.deepEqual((await there.removalCost()).takenBack, []);
    });

  chatTest('are brought by Apply if the project lacks them, and are parents of the branch', async (app) => {
    commitProject(app, { 'a.txt': 'a\n' });
    app.git('checkout', '-b', 'older');
    const older = commit(app, { 'older.txt': 'o\n' });
    app.git('checkout', 'main');
    commit(app, { 'a.txt': 'A\n' });
    const there = await enterWorktree(app);
    app.git('checkout', '-b', 'newer');
    const newer = commit(app, { 'newer.txt': 'n\n' });
    app.git('checkout', 'main');
    for (const name of ['newer', 'older']) there.git('merge', '--no-edit', name);
    there.write({ 'work.txt': 'w\n' });
    await there.branch('work');
    assert.equal(ask(app, 'log', '-1', '--format=%P', 'work'), `${newer} ${older}`);
    assert.deepEqual(Object.keys(await arrivalsOf(app, there)), ['newer.txt', 'older.txt', 'work.txt']);
  });

  chatTest('are parents also when they were pulled without a name', async (app) => {
    commitProject(app, { 'a.txt': 'a\n' });
    const there = await enterWorktree(app);
    const upstream = `${app.profile.root}/upstream`;
    app.git('clone', '--quiet', '.', upstream);
    app.git('-C', upstream, 'commit', '--allow-empty', '--message', 'Upstream');
    there.git('pull', '--no-rebase', upstream, 'main');
    there.write({ 'b.txt': 'b\n' });
    await there.branch('work');
    assert.equal(ask(app, 'log', '-1', '--format=%s', 'work^'), 'Upstream');
  });

  chatTest('do not come again after an earlier Apply, and take the place of work that was committed', async (app) => {
    commitProject(app, { 'a.txt': LINES, 'b.txt': 'b\n' });
    writeIn(app.folder, { 'a.txt': LINES.replace('one', 'draft') });
    const there = await enterWorktree(app);
    there.write({ 'first.txt': '1\n' });
    await there.apply();
    commit(app, { 'a.txt': LINES.replace('one', 'final'), 'b.txt': 'first\n' });
    there.git('checkout', '--', 'a.txt');
    there.git('merge', 'main');
    commit(app, { 'b.txt': 'second\n' });
    there.write({ 'second.txt': '2\n' });
    assert.deepEqual(await arrivalsOf(app, there), { 'second.txt': 'clean' });
    await there.branch('work');
    assert.deepEqual(filesOf(app, 'work'), ['first.txt', 'second.txt']);
  });
});

describe('applying more than once', () => {
  chatTest('keeps one chat for a worktree, also when that was closed or undone', async (app) => {
    commitProject(app, { 'a.txt': LINES });
    const there = await enterWorktree(app);
    there.chat.identity.rename('Fix it');
    there.write({ 'a.txt': LINES.replace('one', 'ONE') });
    const { id } = (await there.apply()).chat;
    await app.undo();
    assert.equal((await there.apply()).chat.id, id);
    await app.chats.close(app.chat);
    there.write({ 'a.txt': LINES.replace('one', 'ONE').replace('seven', 'SEVEN') });
    assert.equal((await there.apply()).chat.id, id);
    assert.deepEqual((await app.history.list()).map(({ title }) => title).sort(), ['Changes from Fix it', 'Fix it']);
    assert.equal(app.profile.read('a.txt'), there.read('a.txt'));
    await app.reload();
    await app.undo();
    assert.equal(app.profile.read('a.txt'), LINES);
    assert.deepEqual((await there.removalCost()).unapplied, ['a.txt']);
  });

  /** Two attempts at the active chat's draft, which have finished. */
  async function twoAttempts(app, watcher = setUpUser()) {
    app.chat.draft.write('Try it');
    app.stage.script('Try it', (turn) => turn.say('Tried.'));
    const candidates = ['First', 'Second'].map((label) => ({ label, agentName: 'Cursor' }));
    const members = await app.core.attempts.members(await app.core.attempts.start(app.chat, candidates, watcher));
    const chats = members.map(({ attempt }) => app.chats.get(attempt.chatId));
    await until(() => chats.every(({ timeline }) => timeline.state.range().entries.some(({ kind }) => kind === 'end')));
    return members;
  }

  chatTest('can take one attempt out for another, also one that was kept and removed', async (app) => {
    commitProject(app, { 'a.txt': LINES });
    const { worktrees } = app.core;
    const [first, second] = await twoAttempts(app);
    writeIn(first.folder, { 'a.txt': LINES.replace('one', 'first'), 'first.txt': '1\n' });
    writeIn(second.folder, { 'a.txt': LINES.replace('one', 'second') });
    await worktrees.apply(first);
    writeIn(first.folder, { 'first.txt': null, 'later.txt': '1\n' });
    await worktrees.apply(first);
    await app.chat.changes.keep([{ path: 'a.txt' }]);
    await worktrees.remove(first, await worktrees.removalCostOf(first));
    writeIn(app.folder, { 'a.txt': app.profile.read('a.txt').replace('seven', 'mine') });

    assert.deepEqual(await worktrees.appliedRivalsOf(second), ['First']);
    await worktrees.undoRivalsOf(second);
    assert.deepEqual(await worktrees.appliedRivalsOf(second), []);
    await worktrees.apply(second);
    assert.equal(app.profile.read('a.txt'), LINES.replace('one', 'second').replace('seven', 'mine'));
    assert.equal(app.profile.has('later.txt'), false);
  });

  chatTest('takes out no part of an attempt that cannot go whole', async (app) => {
    commitProject(app, { 'a.txt': LINES });
    const { worktrees } = app.core;
    const [first, second] = await twoAttempts(app);
    writeIn(first.folder, { 'a.txt': LINES.replace('one', 'first'), 'first.txt': '1\n' });
    await worktrees.apply(first);
    app.git('commit', '--all', '--message', 'A part');
    await assert.rejects(worktrees.undoRivalsOf(second), /First was not undone.*a\.txt/s);
    assert.equal(app.profile.has('first.txt'), true);
  });

  chatTest("gives attempts that begin in a worktree's chat their own files", async (app) => {
    commitProject(app, { 'a.txt': 'a\n' });
    const there = await enterWorktree(app);
    there.write({ 'only.txt': 'x\n' });
    const attach = (name) =>
      app.chat.draft.attach(() => ({ id: name, kind: 'file', label: name, path: there.file(name) }));
    await attach('a.txt');
    const members = await twoAttempts(app);
    const sent = app.stage.received('session/prompt').map(({ prompt }) => prompt[1].uri.split('/').at(-2));
    assert.deepEqual(sent.sort(), members.map(({ folder }) => folder.split(/[\\/]/).at(-1)).sort());
    const { entries } = app.chats.get(members[0].attempt.chatId).timeline.state.range();
    assert.match(entries[0].text, /starts from the project, without the work of the worktree/);

    await attach('only.txt');
    await assert.rejects(twoAttempts(app), /only\.txt is only in this chat's worktree/);
    assert.equal((await app.core.worktrees.list()).length, 3);
  });
});
