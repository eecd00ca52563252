const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { warningAbout } = require('../../src/chat/worktrees/set-up/idle-steps');
const { chatTest } = require('../support/headless');
const { isWindows, notUnderWine, NO_LINKS, NO_POSIX_SHELL, NO_TREE_KILL } = require('../support/platform');
const { eventually, until } = require('../support/until');
const { commitProject, enterWorktree, setUpUser, traces, writeIn } = require('../support/worktrees');

const setUpFile = (config) => ({ '.cursor/worktrees.json': JSON.stringify(config) });

describe('a chat in a worktree', () => {
  chatTest('starts from what the user sees, runs no hook, and works there', async (app) => {
    commitProject(app, { 'a.txt': 'a\n', 'gone.txt': 'x\n', '.gitignore': '*.env\nbuild\n' });
    writeIn(app.folder, { 'a.txt': 'staged\n' });
    app.git('add', 'a.txt');
    writeIn(app.folder, {
      'a.txt': 'unstaged\n',
      'gone.txt': null,
      '新 文件.txt': 'untracked\n',
      'sub/my.env': 'included\n',
      'build/out': 'ignored\n',
      '.worktreeinclude': '# Secrets\r*.env\r\n',
    });
    const status = String(app.git('status', '--porcelain'));
    const hooks = ['post-checkout', 'reference-transaction', 'post-index-change'].map((name) =>
      app.profile.file(`.git/hooks/${name}`),
    );
    for (const hook of hooks) fs.writeFileSync(hook, '#!/bin/sh\ntouch "$0.ran"\n', { mode: 0o755 });
    const before = ['index', 'config', 'HEAD'].map((name) => fs.readFileSync(app.profile.file(`.git/${name}`)));

    const there = await enterWorktree(app);
    assert.deepEqual(
      hooks.filter((hook) => fs.existsSync(`${hook}.ran`)),
      [],
    );
    assert.deepEqual(
      ['index', 'config', 'HEAD'].map((name) => fs.readFileSync(app.profile.file(`.git/${name}`))),
      before,
    );
    assert.equal(path.dirname(there.worktree.path), path.join(app.profile.home, '.cursor-acp', 'worktrees'));
    assert.deepEqual(['a.txt', '新 文件.txt', 'sub/my.env'].map(there.read), [
      'unstaged\n',
      'untracked\n',
      'included\n',
    ]);
    assert.deepEqual(['gone.txt', 'build'].map(there.has), [false, false]);
    assert.equal(there.git('status', '--porcelain'), status.replace('MM', ' M'));
    assert.deepEqual((await there.removalCost()).unapplied, []);

    await app.chat.draft.attach(() => ({ id: 'f', kind: 'file', label: 'a.txt', path: app.profile.file('a.txt') }));
    await app.run((turn) => turn.edit('a.txt', 'agent\n'));
    assert.equal(app.stage.received('session/new').at(-1).cwd, there.worktree.folder);
    assert.match(app.stage.received('session/prompt')[0].prompt[1].uri, /worktrees\/sample-project-\w+\/a\.txt$/);
    await app.reload();
    assert.deepEqual([app.pending, app.profile.read('a.txt')], [{ 'a.txt': 'edit' }, 'unstaged\n']);
    await app.undo();
    assert.equal(there.read('a.txt'), 'unstaged\n');
  });

  chatTest("has its project's rules, and is trusted only if we made it and that is open", async (app) => {
    commitProject(app, { '.cursor/cli.json': '{"permissions":{"allow":["Shell(ls)"],"deny":[]}}' });
    app.verdicts.set(app.folder, { rules: ['Shell(ls)'], denies: [], accepted: true });
    const rule = { kind: 'program', words: ['make'] };
    await app.chat.rules.add('project', [rule]);
    const there = await enterWorktree(app);
    assert.deepEqual(await there.chat.rules.of('project'), [rule]);
    await there.chat.connect();
    assert.equal(app.status.conversation.blocker, null);

    const foreign = path.join(path.dirname(there.worktree.path), 'foreign');
    app.git('worktree', 'add', '--detach', foreign);
    assert.equal(app.core.trust.hasFolder(foreign), false);
    await app.reload(() => (app.folder = app.profile.bin));
    await app.chat.connect();
    assert.deepEqual(app.status.conversation.blocker, { kind: 'folderNotOpen', folder: app.profile.project });
    await assert.rejects(there.apply(), /Open .* first/);
  });

  chatTest('works for a subfolder, and for a project that is itself a worktree', async (app) => {
    commitProject(app, { 'pkg/a.txt': 'a\n', 'top.txt': 'top\n' });
    const linked = path.join(app.profile.root, 'linked 目录');
    app.git('worktree', 'add', '-b', 'other', linked);
    app.folder = path.join(linked, 'pkg');
    const there = await enterWorktree(app);
    assert.equal(there.worktree.folder, path.join(there.worktree.path, 'pkg'));
    there.write({ 'a.txt': 'A\n', '../top.txt': 'TOP\n' });
    assert.deepEqual((await there.apply()).left, [{ path: 'top.txt', reason: 'It lies outside the open folder.' }]);
    assert.equal(fs.readFileSync(path.join(app.folder, 'a.txt'), 'utf8'), 'A\n');
    assert.deepEqual([app.profile.read('pkg/a.txt'), (await there.removalCost()).unapplied], ['a\n', ['top.txt']]);
  });

  notUnderWine(NO_LINKS, chatTest)(
    "reads a subfolder's .worktreeinclude too, and names what it cannot copy",
    async (app) => {
      commitProject(app, {
        '.gitignore': '*.env\nshared\nvendor/\n',
        '.worktreeinclude': '/top.env\n',
        'pkg/.worktreeinclude': '/*.env\nshared\nvendor/\n',
      });
      const files = ['top.env', 'other.env', 'pkg/a.env', 'pkg/deep/b.env', 'pkg/vendor/plain.js'];
      writeIn(app.folder, Object.fromEntries(files.map((name) => [name, name])));
      fs.symlinkSync('../other.env', app.profile.file('pkg/linked.env'));
      fs.symlinkSync(app.profile.bin, app.profile.file('pkg/shared'));
      app.git('init', '--quiet', 'pkg/vendor/lib');
      app.folder = app.profile.file('pkg');
      const there = await enterWorktree(app);
      assert.deepEqual(
        files.filter((name) => there.has(`../${name}`)),
        ['top.env', 'pkg/a.env', 'pkg/vendor/plain.js'],
      );
      assert.equal(there.read('linked.env'), 'other.env');
      assert.equal(fs.lstatSync(there.file('linked.env')).isFile(), true);
      assert.match(app.texts('notice')[0], /not copied: pkg\/shared, pkg\/vendor\/lib$/);
    },
  );

  chatTest('offers a start from the last commit, to which the draft goes along', async (app) => {
    commitProject(app, { 'a.txt': 'a\n' });
    await enterWorktree(app).then((there) => there.remove());
    writeIn(app.folder, { 'a.txt': 'mine\n', 'new.txt': 'new\n' });
    const first = await enterWorktree(app);
    const [{ text, remedy }] = app.entries('notice');
    assert.deepEqual(
      { text, remedy },
      { text: 'Your uncommitted work in 2 files has come along.', remedy: 'startFromHead' },
    );
    first.chat.draft.write('Half a thought');

    const chat = await app.core.starter.startLike(first.chat, setUpUser(), true);
    await app.core.worktrees.replaceUnused(first.chat, chat);
    const { folder } = app.core.worktrees.of(chat);
    assert.equal(String(app.git('-C', folder, 'status', '--porcelain')), '');
    assert.equal(chat.status.draft.text, 'Half a thought');
    assert.equal(first.has('.'), false);
    assert.equal(app.profile.read('a.txt'), 'mine\n');
  });

  chatTest("is of the chat's own folder when several are open, and goes back only there", async (app) => {
    commitProject(app, { 'a.txt': 'first\n' });
    const second = path.join(app.profile.root, 'second');
    app.git('clone', '--quiet', '.', second);
    writeIn(second, { 'a.txt': 'second\n' });
    app.git('-C', second, 'commit', '--all', '--message', 'Second');
    app.otherFolders = [second];
    app.chats.activate(app.chats.create({ folder: second }));
    const there = await enterWorktree(app);
    assert.deepEqual([there.worktree.projectRoot, there.read('a.txt')], [second, 'second\n']);
    await app.run((turn) => turn.edit('a.txt', 'agent\n'));

    app.otherFolders = [];
    await assert.rejects(there.apply(), /Open .*second first/);
    app.otherFolders = [second];
    await there.apply();
    assert.deepEqual(
      [app.profile.read('a.txt'), fs.readFileSync(path.join(second, 'a.txt'), 'utf8')],
      ['first\n', 'agent\n'],
    );
  });

  chatTest('names submodules and nested repositories, and counts work in them', async (app) => {
    commitProject(app);
    for (const name of ['module', 'empty']) app.git('init', '--quiet', name);
    app.git('-C', 'module', 'commit', '--allow-empty', '--message', 'Inner');
    app.git('submodule', 'add', './module', 'module');
    app.git('commit', '--message', 'Add it');
    app.git('config', 'submodule.recurse', 'true');
    const there = await enterWorktree(app);
    assert.match(app.texts('notice')[0], /not checked out in a worktree: module, empty$/);
    there.write({ 'module/work.txt': 'x' });
    there.git('init', '--quiet', 'clone');
    assert.deepEqual((await there.removalCost()).unapplied, ['clone', 'module']);
  });

  chatTest('is refused with the reason, and leaves nothing', async (app) => {
    const refused = async (pattern, watcher) => {
      await assert.rejects(enterWorktree(app, watcher), pattern);
      assert.deepEqual(await traces(app), []);
    };
    await refused(/not in a git repository/);
    app.git('init', '--quiet');
    await refused(/no commit yet/);
    commitProject(app, { 'big.bin': 'pointer', '.gitignore': 'ignored\n', 'ignored/a': 'a' });
    for (const name of ['MERGE_HEAD', 'rebase-merge']) {
      writeIn(app.folder, { [`.git/${name}`]: app.git('rev-parse', 'HEAD') });
      await refused(/merge, rebase or cherry-pick is under way/);
      writeIn(app.folder, { [`.git/${name}`]: null });
    }
    for (const worktreeFolder of ['relative', app.profile.file('inside'), '~/.cursor/worktrees']) {
      app.settings = { worktreeFolder };
      await refused(/Choose another folder in the setting/);
    }
    app.settings = {};
    await refused(/abort/i, setUpUser({ stop: AbortSignal.abort() }));
    app.chats.create({ folder: app.profile.file('ignored') });
    await refused(/Git ignores this folder/);
    app.chats.create();
    writeIn(app.folder, { '.gitattributes': '*.bin filter=lfs\n' });
    app.git('config', 'filter.lfs.process', '/nowhere/git-lfs filter-process');
    app.git('config', 'filter.lfs.required', 'true');
    await refused(/Install git-lfs/);
  });
});

describe("a worktree's set-up", () => {
  const root = isWindows ? '%ROOT_WORKTREE_PATH%' : '$ROOT_WORKTREE_PATH';

  chatTest("runs with consent, which is asked again when it changes, and is not the chat's work", async (app) => {
    const commands = [`echo ${root}> root.txt`, 'echo done'];
    commitProject(
      app,
      setUpFile({ 'setup-worktree': ['echo never'], [`setup-worktree-${isWindows ? 'windows' : 'unix'}`]: commands }),
    );
    assert.equal((await enterWorktree(app, setUpUser({ allows: async () => false }))).has('root.txt'), false);
    const watcher = setUpUser();
    const there = await enterWorktree(app, watcher);
    assert.equal(there.read('root.txt').trim(), app.folder);
    assert.match(watcher.output, /> echo done\ndone/);
    assert.deepEqual((await there.removalCost()).unapplied, []);
    await enterWorktree(app, watcher);
    assert.deepEqual(watcher.asked, [commands.join('\n')]);

    const script = isWindows ? 'set up.cmd' : 'set up.sh';
    for (const code of [3, 4]) {
      writeIn(app.folder, {
        ...setUpFile({ 'setup-worktree': script }),
        [`.cursor/${script}`]: `echo broken\nexit ${code}\n`,
      });
      await enterWorktree(app, watcher);
      assert.equal(watcher.asked.length, code - 1);
      assert.match(app.texts('notice')[0], new RegExp(`failed \\(exit code ${code}\\)`));
      assert.match(app.entries('notice')[0].detail, /broken/);
    }
    writeIn(app.folder, { '.cursor/worktrees.json': '// Mine\n{"setup-worktree": 3,}' });
    await enterWorktree(app, watcher);
    assert.match(app.entries('notice')[0].detail, /worktrees\.json, line 2/);
  });

  chatTest('names the line of a file in another encoding, unless that is a comment', async (app) => {
    const latin = (text) => Buffer.from(text, 'latin1');
    commitProject(app, { '.gitignore': '*.key\n', 'a.key': 'a', '.worktreeinclude': latin('# Clés\ncafé.key\n') });
    await assert.rejects(enterWorktree(app), /\.worktreeinclude, line 2: .*UTF-8/);
    assert.deepEqual(await traces(app), []);
    writeIn(app.folder, {
      '.worktreeinclude': latin('# Clés\na.key\n'),
      '.cursor/worktrees.json': latin('// Clés\n{"setup-worktree": ["mkdir café"]}'),
    });
    const user = setUpUser();
    const there = await enterWorktree(app, user);
    assert.deepEqual([there.has('a.key'), user.asked], [true, []]);
    assert.match(app.entries('notice')[0].detail, /worktrees\.json, line 2: .*UTF-8/);
  });

  chatTest('is asked for again if it is edited meanwhile, and not waited for after Cancel', async (app) => {
    commitProject(app, setUpFile({ 'setup-worktree': ['echo first'] }));
    const asked = [];
    const allows = async ({ file, commands }) => {
      fs.writeFileSync(file, '{"setup-worktree":["echo second"]}');
      return asked.push(...commands) > 0;
    };
    await enterWorktree(app, setUpUser({ allows }));
    assert.deepEqual(asked, ['echo first', 'echo second']);
    const stopper = new AbortController();
    const neverAnswers = () => new Promise(() => setImmediate(() => stopper.abort()));
    await assert.rejects(enterWorktree(app, setUpUser({ stop: stopper.signal, allows: neverAnswers })), /abort/i);
    assert.equal((await app.core.worktrees.list()).length, 1);
  });

  chatTest('skips a blank step, and warns of one that has no effect alone', async (app) => {
    const idle = ['cd .cursor', isWindows ? 'set PORT=4100' : 'PORT=4100'];
    commitProject(app, setUpFile({ 'setup-worktree': ['', ...idle, '  ', 'cd .cursor && echo x> made.txt', 'cd ..'] }));
    const there = await enterWorktree(app);
    assert.equal(there.has('.cursor/made.txt'), true);
    const [end, warning] = app.texts('notice');
    assert.equal(end, 'The set-up commands have run.');
    assert.ok(warning.includes(`not affected by: "${idle[0]}", "${idle[1]}". Join`), warning);
  });

  it('knows the steps that change only their own shell', () => {
    const isIdle = (step) => warningAbout([step, 'last']) !== undefined;
    const idle = [
      'export A="b c"',
      'A=$(echo a b) B=2',
      'source .venv/bin/activate',
      '. ./env',
      'nvm use 20',
      'cd a; cd b',
    ];
    const active = ['A=1 make', 'cd web && npm ci', 'cdk deploy', 'setup.sh', 'echo "cd x"', './run'];
    assert.deepEqual([...idle, ...active].filter(isIdle), idle);
  });

  notUnderWine(NO_POSIX_SHELL, chatTest)(
    "runs again after a failure, and is the chat's work only once that has begun",
    async (app) => {
      const steps = ['test -f "$HOME/ready"', 'echo made > made.txt', 'echo set-up >> a.txt', 'echo B=2 >> .env'];
      commitProject(app, { ...setUpFile({ 'setup-worktree': steps }), 'a.txt': '1\n2\n3\n', '.gitignore': '.env\n' });
      const there = await enterWorktree(app);
      assert.equal(app.entries('notice')[0].remedy, 'runSetUp');
      writeIn(app.profile.home, { ready: '' });
      await app.core.worktrees.setUpAgain(there.worktree, setUpUser());
      assert.equal(app.entries('notice').at(-1).detail, 'a.txt\nmade.txt');
      const lists = async () => {
        const { unapplied, ignored } = await there.removalCost();
        return { unapplied, ignored };
      };
      assert.deepEqual(await lists(), { unapplied: [], ignored: [] });

      there.write({ 'work.txt': 'w\n', '.env': 'EDITED=1\n', 'new/.env': 'NEW=1\n' });
      const warnings = [];
      await app.core.worktrees.setUpAgain(
        there.worktree,
        setUpUser({ allows: async ({ warning }) => warnings.push(warning) > 0 }),
      );
      assert.deepEqual(warnings, ['It may overwrite what was edited in: .env.']);
      assert.deepEqual(await lists(), { unapplied: ['a.txt', 'work.txt', '.env'], ignored: ['new/.env'] });
    },
  );

  chatTest('is the install command of a lock file if there is no other, and needs consent too', async (app) => {
    commitProject(app, { 'package-lock.json': '{}', 'pnpm-lock.yaml': '', 'uv.lock': '' });
    const asked = [];
    const declines = setUpUser({ allows: async ({ commands }) => asked.push(commands) === 0 });
    await enterWorktree(app, declines);
    assert.deepEqual(asked, [['pnpm install --frozen-lockfile', 'uv sync --frozen']]);
    assert.deepEqual(app.texts('notice'), ['The set-up was not run.']);
    writeIn(app.folder, setUpFile({ 'setup-worktree': [] }));
    await enterWorktree(app, declines);
    assert.equal(asked.length, 1);
  });

  notUnderWine(NO_TREE_KILL, chatTest)('can be stopped', async (app) => {
    commitProject(app, setUpFile({ 'setup-worktree': ['echo "be"gun; sleep 600', 'touch late'] }));
    const stopper = new AbortController();
    const there = await enterWorktree(
      app,
      setUpUser({ stop: stopper.signal, onOutput: (text) => text.includes('begun') && stopper.abort() }),
    );
    assert.deepEqual([app.texts('notice'), there.has('late')], [['You stopped the set-up.'], false]);
  });
});

describe('removing a worktree', () => {
  chatTest('counts untracked files and commits, also after a collection, and is never done unasked', async (app) => {
    commitProject(app, { 'a.txt': 'a\n' });
    writeIn(app.folder, { 'mine.txt': 'mine\n' });
    app.git('config', 'status.showUntrackedFiles', 'no');
    const there = await enterWorktree(app);
    there.write({ 'a.txt': 'A\n' });
    there.git('commit', '--all', '--message', 'Detached');
    there.write({ 'new.txt': 'new\n', 'mine.txt': 'changed\n', '.git': null });
    await app.history.delete(there.chat.id);
    app.git('-c', 'gc.worktreePruneExpire=never', 'gc', '--quiet', '--prune=now');
    await app.reload();
    await app.core.tidied;
    assert.deepEqual(
      (await app.core.worktrees.list()).map(({ chats }) => chats),
      [[]],
    );
    const removalCost = await there.removalCost();
    assert.deepEqual([removalCost.unapplied, removalCost.commits], [['a.txt', 'mine.txt', 'new.txt'], 1]);

    there.write({ 'later.txt': 'later\n' });
    await assert.rejects(app.core.worktrees.remove(there.worktree, removalCost), /has just changed/);
    await there.remove();
    assert.deepEqual(await traces(app), []);
  });

  chatTest("counts a commit that HEAD has left, and waits for another window's chat", async (app) => {
    commitProject(app);
    const there = await enterWorktree(app);
    there.git('commit', '--allow-empty', '--message', 'Draft');
    there.git('commit', '--allow-empty', '--amend', '--message', 'Final');
    there.git('checkout', '--detach', 'main');
    assert.equal((await there.removalCost()).commits, 1);
    await app.chats.flush();
    app.newWindow();
    await assert.rejects(there.remove(), /open in another window/);
    await app.chats.close(there.chat);
    await there.remove();
    assert.deepEqual(await traces(app), []);
  });

  notUnderWine(NO_LINKS, chatTest)('follows no link', async (app) => {
    commitProject(app, { 'lib/a.txt': 'a\n' });
    const [first, second] = [await enterWorktree(app), await enterWorktree(app)];
    first.write({ lib: null });
    fs.symlinkSync(app.profile.file('lib'), first.file('lib'), 'junction');
    fs.rmSync(second.worktree.path, { recursive: true });
    fs.symlinkSync(app.folder, second.worktree.path, 'junction');
    for (const there of [first, second]) await there.remove();
    assert.deepEqual([app.profile.read('lib/a.txt'), await traces(app)], ['a\n', []]);
  });

  chatTest("that was deleted by hand leaves its chat readable, and other people's worktrees alone", async (app) => {
    commitProject(app);
    const unmounted = path.join(app.profile.root, 'unmounted');
    app.git('worktree', 'add', '--detach', unmounted);
    const there = await enterWorktree(app);
    await app.run((turn) => turn.edit('a.txt', 'a\n'));
    there.git('commit', '--allow-empty', '--message', 'Detached');
    await app.reload(() =>
      [unmounted, there.worktree.path].forEach((folder) => fs.rmSync(folder, { recursive: true })),
    );
    assert.deepEqual(app.status.conversation.blocker, { kind: 'worktreeGone' }, 'It says so before any message');
    app.chat.sendDraft('Go on');
    assert.deepEqual(await until(() => app.status.conversation.blocker), { kind: 'worktreeGone' });
    await assert.rejects(there.apply(), /no longer there/);
    const old = app.chat;
    assert.equal(app.features.conversations.continueFrom(old).status.identity.folder, app.folder);
    assert.match(app.status.draft.text, /^(?![^]*a\.txt)[^]*Go on$/);
    assert.equal(old.status.conversation.promptId, null);
    assert.equal((await there.removalCost()).commits, 1);
    await there.remove();
    assert.deepEqual(await traces(app), ['unmounted']);
  });
});

describe('several attempts', () => {
  chatTest('start alike, ask apart, and are compared', async (app) => {
    commitProject(app);
    writeIn(app.folder, { 'mine.txt': 'mine\n' });
    const source = app.chat;
    await source.connect();
    const models = source.status.options.current.find(({ category }) => category === 'model').choices.slice(0, 2);
    const candidates = models.map(({ name, value }) => ({ label: name, agentName: 'Cursor', model: value }));
    await assert.rejects(app.core.attempts.start(source, candidates, setUpUser()), /Write the message/);
    const image = await app.store.saveImage(source.id, Buffer.from('picture'), 'png');
    await source.draft.attach(() => ({ id: 'i', kind: 'image', label: 'a.png', path: image, mimeType: 'image/png' }));
    source.draft.write('Try it');
    app.stage.script('Try it', async (turn) => {
      turn.edit('mine.txt', (text) => `${text}more\n`);
      await turn.shell('echo x > made.txt; exit 2');
      turn.say('Tried.');
    });

    const group = await app.core.attempts.start(source, candidates, setUpUser());
    const chats = app.chats.all.filter((chat) => chat !== source);
    assert.deepEqual([app.chat, source.status.draft.text], [source, '']);
    assert.equal(app.stage.read('model'), 'default');
    app.chats.activate(chats[1]);
    assert.deepEqual(
      chats.map(({ status }) => status.identity.title),
      models.map(({ name }) => `${name}: Try it`),
    );
    await until(() => chats.every(({ status }) => status.decisions.pending.length === 1));
    assert.deepEqual(
      chats.map(({ status }) => status.options.current.find(({ category }) => category === 'model').value),
      models.map(({ value }) => value),
    );
    assert.equal(app.texts('notice')[0], 'Your uncommitted work in 1 file has come along.');
    assert.ok(app.entries('user')[0].attachments[0].path.includes(app.chat.id));
    await assert.rejects(app.core.worktrees.apply(app.core.worktrees.of(chats[0])), /still working/);

    const compared = async () => (await app.core.attempts.compare(group)).attempts;
    const waiting = await compared();
    chats[0].decisions.answerPermission(chats[0].status.decisions.pending[0].id, 'allow-once');
    await eventually(async () =>
      assert.deepEqual(
        (await compared()).map(({ state }) => state),
        ['finished', 'waiting'],
      ),
    );
    const [first, second] = await compared();
    assert.deepEqual(
      [first.counts, second.counts],
      [
        { files: 2, added: 2, removed: 0 },
        { files: 1, added: 1, removed: 0 },
      ],
    );
    const end = chats[0].timeline.state.range().entries.find(({ kind }) => kind === 'end');
    assert.ok(end.waitedMs > 0);
    assert.equal(first.ms, end.ms - end.waitedMs);
    assert.ok(second.ms > 0);
    assert.equal(second.ms, waiting[1].ms, 'Its time stands still while it waits');
    assert.deepEqual([first.lastCommand.exitCode, first.closingWords, second.lastCommand], [2, 'Tried.', undefined]);
    await app.core.worktrees.apply(app.core.worktrees.of(chats[0]));
    await app.reload();
    assert.deepEqual(
      (await compared()).map(({ isApplied }) => isApplied),
      [true, false],
    );
  });
});
