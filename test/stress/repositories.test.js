const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { gitCrypt, newGit } = require('../support/downloads');
const { chatTest } = require('../support/headless');
const { commitProject, enterWorktree, traces, writeIn } = require('../support/worktrees');

const LINES = 'one\ntwo\nthree\nfour\nfive\n';

describe('repositories as people have them', () => {
  chatTest('runs no hook that the configuration names', async (app) => {
    app.profile.provide('git', newGit());
    commitProject(app, { 'a.txt': 'a\n' });
    const mark = path.join(app.profile.root, 'ran');
    app.git('config', 'hook.mine.command', `echo >> "${mark}"`);
    for (const event of ['post-checkout', 'reference-transaction', 'post-index-change', 'pre-commit'])
      app.git('config', '--add', 'hook.mine.event', event);
    const there = await enterWorktree(app);
    there.write({ 'a.txt': 'A\n' });
    await there.branch('work');
    await there.apply();
    await app.chat.changes.stage(['edit']);
    await there.remove();
    assert.equal(fs.existsSync(mark), false);
    app.git('branch', 'by-hand');
    assert.equal(fs.existsSync(mark), true, "They do run for the user's own commands");
  });

  chatTest('reads the branch and a conflicted cherry-pick from a reftable', async (app) => {
    app.profile.provide('git', newGit());
    commitProject(app, { 'a.txt': 'a\n' }, '--ref-format=reftable');
    await app.run((turn) => turn.shell('git checkout -qb other', { ask: false }));
    assert.match(app.texts('notice').join(), /Another branch was checked out/);
    const { branch } = await app.attributors.of(app.folder).checkout.repositories.at('').position();
    assert.equal(branch, 'refs/heads/other');

    const there = await enterWorktree(app);
    there.write({ 'a.txt': 'agent\n' });
    there.git('commit', '--all', '--message', 'Agent');
    assert.equal((await there.removalCost()).commits, 1);
    await there.branch('work');
    writeIn(app.folder, { 'a.txt': 'mine\n' });
    app.git('commit', '--all', '--message', 'Mine');
    assert.throws(() => app.git('cherry-pick', 'work'));
    await assert.rejects(enterWorktree(app), /cherry-pick is under way/);
    await assert.rejects(there.apply(), /cherry-pick is under way/);
    app.git('cherry-pick', '--abort');
    assert.throws(() => there.git('cherry-pick', 'other'));
    await assert.rejects(there.branch('marked'), /cherry-pick is under way/);
    await there.remove();
    assert.deepEqual(await traces(app), []);
  });

  chatTest('fetches nothing in a sparse partial clone, for review, Apply or a branch', async (app) => {
    commitProject(app, { 'in/a.txt': LINES, 'out/b.txt': 'b\n' });
    app.git('config', 'uploadpack.allowFilter', 'true');
    const origin = path.join(app.profile.root, 'origin');
    fs.renameSync(app.folder, origin);
    fs.mkdirSync(app.folder);
    app.git('clone', '--quiet', '--filter=blob:none', '--sparse', `file://${origin}`, '.');
    app.git('sparse-checkout', 'set', 'in');
    const missing = () => String(app.git('rev-list', '--objects', '--missing=print', 'HEAD')).match(/^\?/gm)?.length;
    assert.equal(missing(), 1);

    await app.run((turn) => {
      turn.edit('in/a.txt', (text) => text.replace('one', 'ONE'));
      turn.edit('out/b.txt', 'another\n');
    });
    assert.deepEqual(await app.listed(), { 'in/a.txt': 'edit', 'out/b.txt': 'edit' });
    assert.deepEqual((await app.undo()).refused, []);
    const there = await enterWorktree(app);
    there.write({ 'in/a.txt': LINES.replace('five', 'FIVE') });
    await there.branch('work');
    await there.apply();
    assert.equal(String(app.git('diff-tree', '-r', '--name-only', 'HEAD', 'work')), 'in/a.txt\n');
    assert.equal(app.profile.read('in/a.txt'), LINES.replace('five', 'FIVE'));
    assert.equal(missing(), 1);
  });

  chatTest('works in an unlocked git-crypt repository, and commits no plain text', async (app) => {
    const crypt = (...args) => execFileSync(gitCrypt(), args, { cwd: app.folder, env: app.profile.env, stdio: 'pipe' });
    commitProject(app);
    crypt('init');
    writeIn(app.folder, { '.gitattributes': '*.key filter=git-crypt diff=git-crypt\n', 'a.key': LINES });
    app.git('add', '.');
    app.git('commit', '--message', 'Secret');
    writeIn(app.folder, { 'a.key': LINES.replace('one', 'mine') });
    const there = await enterWorktree(app);
    there.write({ 'a.key': there.read('a.key').replace('five', 'FIVE') });
    await there.branch('work');
    assert.match(String(app.git('cat-file', 'blob', 'work:a.key')), /^\0GITCRYPT/);
    assert.equal(String(app.git('cat-file', '--filters', 'work:a.key')), LINES.replace('five', 'FIVE'));
    await there.apply();
    assert.equal(app.profile.read('a.key'), LINES.replace('one', 'mine').replace('five', 'FIVE'));
    app.git('commit', '--all', '--message', 'Both');
    const other = await enterWorktree(app);
    await other.remove();
    assert.ok(app.profile.has('.git/git-crypt/keys/default'));
    crypt('lock');
    await assert.rejects(there.branch('plain'), /locked with git-crypt/);
    await there.remove();
    assert.deepEqual(await traces(app), []);
  });

  chatTest('names a filter that fails', async (app) => {
    commitProject(app, { 'a.key': 'a\n', '.gitattributes': '*.key filter=vault\n' });
    for (const [name, value] of Object.entries({ clean: 'cat', smudge: 'echo No key >&2; false', required: 'true' }))
      app.git('config', `filter.vault.${name}`, value);
    await assert.rejects(enterWorktree(app), /The git filter "vault" failed on a\.key\. It says: No key/);
  });

  chatTest('says in plain words that the index is held, or that a branch is in the way', async (app) => {
    commitProject(app, { 'a.txt': 'a\n' });
    await app.run((turn) => turn.edit('a.txt', 'A\n'));
    writeIn(app.folder, { '.git/index.lock': '' });
    await assert.rejects(app.chat.changes.stage(['edit']), {
      message: /^Another git program is using this repository\. .*delete .*index\.lock/,
    });
    const there = await enterWorktree(app);
    there.write({ 'b.txt': 'b\n' });
    for (const name of ['dep', 'fix/one']) app.git('branch', name);
    await assert.rejects(there.branch('dep/x'), /The branch dep is in the way/);
    await assert.rejects(there.branch('fix'), /The branch fix\/one is in the way/);
    await there.branch('dependency');
  });
});
