const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { toMarkdown } = require('../../src/model/text/markdown-export');
const { treeOf } = require('../support/files');
const { chatTest } = require('../support/headless');
const { eventually, until } = require('../support/until');

const CODE = Array.from({ length: 6 }, (_, index) => `function f${index}() {\n  log();\n}\n\n`).join('');
const MINE = CODE.replace('f1()', 'mine()');
const SECRET = 'TOKEN=only-in-the-env-file\r\n';
const shell = (turn, command) => turn.shell(command, { ask: false }).then(() => {});

/** One turn, in which the folder is looked at before each command, as it is when the user allows one. */
async function runInTurn(app, given) {
  const commands = [given].flat();
  app.start(async (turn, all) => {
    for (const command of all) await turn.shell(command);
  }, commands);
  for (let answered, left = commands.length; left > 0; left--) {
    const { id } = await until(() => app.status.decisions.pending.find((one) => one.id !== answered));
    await app.attributors.of(app.folder).scan();
    app.chat.decisions.answerPermission((answered = id), 'allow-once');
  }
  await app.idle();
}

/** Two commits on main and a branch, and beside them uncommitted, untracked and ignored work. */
function workTest(title, test) {
  chatTest(title, async (app) => {
    const write = (files) => Object.entries(files).forEach(([name, text]) => app.profile.write(name, text));
    app.patience.aftermathMs = 0;
    write({ '.gitignore': '.env\nnode_modules/\n*.log\n', 'a.js': CODE, 'b 中.js': CODE, 'svc/main.js': CODE });
    app.git('init', '-b', 'main');
    app.git('config', 'user.name', 'Test');
    app.git('config', 'user.email', 'test@example.test');
    app.git('add', '.');
    app.git('commit', '-m', 'First');
    app.git('branch', 'other');
    write({ 'a.js': `${CODE}// Second\n` });
    app.git('commit', '-am', 'Second');
    write({ 'a.js': `${MINE}// Second\n`, 'b 中.js': MINE, 'notes.md': 'My notes\n' });
    write({ '.env': SECRET, 'svc/.env': `SVC_${SECRET}`, 'svc/node_modules/x/index.js': 'x\n' });
    await test(app);
  });
}

const card = (app) => app.entries('losses').at(-1);
const rowsOf = ({ rows }) => Object.fromEntries(rows.map((row) => [row.path, `${row.change} ${row.status}`]));
const restore = (app, isIgnored, overwritten) =>
  app.chat.changes.restores.restore({ id: card(app).id, isIgnored }, overwritten);
const filesOf = (app, ...names) => names.map((name) => (app.profile.has(name) ? app.profile.read(name) : null));
const storedFiles = (app) =>
  fs
    .readdirSync(app.storage, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? path.join(entry.parentPath, entry.name) : []));
const copies = (app) => storedFiles(app).filter((file) => path.basename(path.dirname(file)) === 'ignored');

async function rewindAll(app, nth = 0) {
  const { id } = app.entries('user')[nth];
  const { files, lost } = await app.chat.changes.rewinds.preview(id);
  return app.rewind(id, files, lost);
}

describe('uncommitted work that a command destroys', () => {
  const TRACKED = ['a.js', 'b 中.js'];
  for (const [commands, names] of [
    ['git reset --hard HEAD~1', TRACKED],
    ['git checkout -f other', TRACKED],
    ['git checkout -- .', TRACKED],
    ['git stash && git stash drop', TRACKED],
    [
      ['git stash -u', 'git stash drop'],
      [...TRACKED, 'notes.md'],
    ],
    [['rm notes.md', 'git commit --allow-empty -m Empty'], ['notes.md']],
  ]) {
    for (const way of ['Restore', 'Rewind']) {
      workTest(`is named after ${[commands].flat().join(', then ')}, and ${way} brings it back`, async (app) => {
        const before = filesOf(app, ...names);
        await runInTurn(app, commands);
        assert.deepEqual(Object.keys(rowsOf(card(app).work)), names);
        await app.reload();
        for (const graceMs of [0, 0]) await app.pruner.run(graceMs);
        const git = treeOf(app.profile.file('.git'));
        const { refused, undoId } = await (way === 'Restore' ? restore(app, false) : rewindAll(app));
        assert.deepEqual([refused, filesOf(app, ...names), treeOf(app.profile.file('.git'))], [[], before, git]);
        assert.equal(card(app).work.restorable, 0);
        await app.chat.changes.redo(undoId);
        assert.equal(card(app).work.restorable, names.length);
      });
    }
  }

  workTest('is named in the turn that drops its stash, also after a reload', async (app) => {
    const before = treeOf(app.folder);
    await runInTurn(app, 'git stash -u');
    await app.reload();
    await app.run(shell, 'true');
    assert.equal(card(app), undefined);
    await app.run(shell, 'git stash clear');
    await restore(app, false);
    assert.deepEqual(withoutGit(treeOf(app.folder)), withoutGit(before));
  });

  workTest('is not blamed on the agent when the user drops the stash', async (app) => {
    await runInTurn(app, 'git stash -u');
    app.git('stash', 'drop');
    await app.run(shell, 'true');
    assert.equal(card(app), undefined);
  });

  for (const commands of [
    ['git stash -u', 'git stash pop'],
    ['git stash', 'git checkout other', 'git stash pop'],
    'git stash && git checkout other && git stash pop',
    'git add . && git commit -m Work',
    'git checkout -b aside && git add . && git commit -m Work && git checkout main',
    'git mv a.js moved.js && git commit -am Moved',
  ]) {
    workTest(`is not claimed after ${[commands].flat().join(', then ')}`, async (app) => {
      await runInTurn(app, commands);
      assert.equal(card(app), undefined);
    });
  }

  workTest('is not claimed when the agent reworks its own lines and commits them', async (app) => {
    await app.run((turn) => turn.edit('a.js', (text) => text.replace('f4()', 'first()')));
    app.profile.write('a.js', `// By hand\n${app.profile.read('a.js')}`);
    await app.run(async (turn) => {
      turn.edit('a.js', (text) => text.replace('first()', 'second()'));
      await turn.shell('git commit -am Work', { ask: false });
    });
    assert.equal(card(app), undefined);
  });

  workTest('is not claimed when it is popped from a stash and reworked, or formatted and committed', async (app) => {
    await runInTurn(app, ['git stash -u', 'git stash pop', 'sed -i s/mine/ours/ a.js', 'git commit -am Work']);
    assert.equal(card(app), undefined);
  });

  for (const commands of [
    ['git merge other', 'git merge --abort'],
    ['git rebase other', 'git rebase --abort'],
    ['git merge other', 'git checkout --theirs a.js && git commit -am Merged'],
  ]) {
    workTest(`is not claimed of a conflict after ${commands.join(', then ')}`, async (app) => {
      app.git('commit', '-am', 'Mine');
      app.git('checkout', 'other');
      app.profile.write('a.js', CODE.replace('f1()', 'theirs()'));
      app.git('commit', '-am', 'Theirs');
      app.git('checkout', 'main');
      await runInTurn(app, commands);
      assert.equal(card(app), undefined);
    });
  }

  workTest('is not claimed while a rebase has it in its own stash', async (app) => {
    app.git('stash');
    app.git('checkout', 'other');
    app.profile.write('a.js', `${CODE}// Theirs\n`);
    app.git('commit', '-am', 'Theirs');
    app.git('checkout', 'main');
    app.git('stash', 'pop');
    await runInTurn(app, ['git rebase --autostash other', 'true']);
    await runInTurn(app, 'git rebase --abort');
    assert.deepEqual([card(app), app.profile.read('b 中.js')], [undefined, MINE]);
  });

  workTest('is not claimed of a large file that a commit holds', async (app) => {
    app.profile.write('large', Buffer.alloc(10 * 2 ** 20 + 1));
    app.git('add', '.');
    app.git('commit', '-m', 'Large');
    await runInTurn(app, 'git checkout other');
    assert.equal(card(app), undefined);
  });

  workTest('comes back by Rewind after it was rewritten in one turn and committed in another', async (app) => {
    await app.run((turn) => turn.edit('b 中.js', (text) => text.replace('mine()', 'agent()')));
    await runInTurn(app, 'git commit -am Work');
    await rewindAll(app);
    assert.deepEqual(filesOf(app, 'b 中.js', 'a.js'), [MINE, `${MINE}// Second\n`]);
  });

  for (const [what, change, commands] of [
    ['only a change of order', (app) => app.profile.write('a.js', `// Second\n${CODE}`), 'git checkout -f other'],
    ['a change of mode beside it', (app) => fs.chmodSync(app.profile.file('a.js'), 0o444), 'git checkout -- .'],
    ['a repository that is then deleted', () => {}, ['git stash', 'rm -rf .git']],
  ]) {
    workTest(`is restored with ${what}`, async (app) => {
      change(app);
      const before = app.profile.read('a.js');
      await runInTurn(app, commands);
      await restore(app, false);
      assert.equal(app.profile.read('a.js'), before);
    });
  }

  workTest('has a row for each version of a file that is lost', async (app) => {
    await runInTurn(app, 'git stash');
    app.profile.write('a.js', 'later\n');
    await runInTurn(app, 'git stash clear; git reset --hard');
    await restore(app, false);
    assert.equal(app.profile.read('a.js'), 'later\n');
    const [{ id: rowId, change }] = card(app).work.rows.filter(({ status }) => status === 'restorable');
    await app.chat.changes.restores.restore({ id: card(app).id, rowId }, ['a.js']);
    assert.deepEqual([change, app.profile.read('a.js')], ['unstashed', `${MINE}// Second\n`]);
  });

  workTest('is named in the chat that stashed it when another drops the stash', async (app) => {
    const first = app.chat;
    await runInTurn(app, 'git stash');
    app.chats.create();
    await runInTurn(app, 'git stash drop');
    app.chats.activate(first);
    await until(() => card(app));
    await restore(app, false);
    assert.equal(app.profile.read('b 中.js'), MINE);
  });

  workTest('is named when an edit takes the file back to HEAD', async (app) => {
    await app.run((turn, text) => turn.edit('b 中.js', text), CODE);
    await restore(app, false);
    assert.equal(app.profile.read('b 中.js'), MINE);
  });

  workTest('does not replace what is newer unless the user agrees, and keeps that too', async (app) => {
    await app.run(shell, 'git reset --hard HEAD~1');
    app.profile.write('a.js', 'newer\n');
    assert.deepEqual(await app.chat.changes.restores.newerAmong({ id: card(app).id }), ['a.js']);
    const { lost } = await app.chat.changes.rewinds.preview(app.entries('user')[0].id);
    assert.deepEqual(
      lost.map(({ isNewer }) => isNewer),
      [true, false],
    );
    assert.deepEqual([(await restore(app, false)).done, app.profile.read('a.js')], [['b 中.js'], 'newer\n']);
    await restore(app, false, ['a.js']);
    assert.equal(app.profile.read('a.js'), `${MINE}// Second\n`);
    await app.chat.changes.redo();
    assert.equal(app.profile.read('a.js'), 'newer\n');
  });

  workTest("comes back with the turn's edits by Restore, and without them by Rewind", async (app) => {
    app.start(async (turn) => {
      turn.edit('a.js', (text) => text.replace('f4()', 'agent()'));
      await turn.gate('go');
      await turn.shell('git reset --hard HEAD~1', { ask: false });
    });
    await until(() => app.pending['a.js']);
    app.stage.open('go');
    await app.idle();
    await restore(app, false);
    assert.equal(app.profile.read('a.js'), `${MINE.replace('f4()', 'agent()')}// Second\n`);
    await app.chat.changes.redo();
    await rewindAll(app);
    assert.equal(app.profile.read('a.js'), `${MINE}// Second\n`);
  });

  for (const command of ['rm -rf .git svc/main.js', 'rm -rf .git svc/main.js && git init -b main']) {
    workTest(`can still be undone after ${command}, which is said as it is`, async (app) => {
      await app.run(shell, command);
      assert.equal(app.texts('notice').length, 1);
      assert.match(app.texts('notice')[0], /^The git repository \(\.git\) was deleted/);
      assert.deepEqual(await app.listed(), { 'svc/main.js': 'command' });
      await app.undo();
      assert.equal(app.profile.read('svc/main.js'), CODE);
    });
  }
});

function withoutGit(tree) {
  return Object.fromEntries(Object.entries(tree).filter(([name]) => !/^\.git([\\/]|$)/.test(name)));
}

describe('ignored files', () => {
  const deleted = 'deleted restorable';
  for (const [what, script, argument, rows] of [
    [
      'git clean -fdx',
      shell,
      'git clean -fdx',
      { '.env': deleted, 'svc/.env': deleted, 'svc/node_modules/': 'deleted uncopied' },
    ],
    ['rm -rf svc', shell, 'rm -rf svc', { 'svc/.env': deleted, 'svc/node_modules/': 'deleted uncopied' }],
    ['echo > .env', shell, 'echo > .env', { '.env': 'rewritten restorable' }],
    ['emptying a folder', shell, 'rm -rf svc/node_modules/*', { 'svc/node_modules/': 'thinned uncopied' }],
    ['a deletion deep in a folder', shell, 'rm svc/node_modules/x/*', { 'svc/node_modules/': 'thinned uncopied' }],
    [
      'a write through the editor',
      (turn, content) => turn.client('fs/write_text_file', { path: `${process.cwd()}/.env`, content }),
      'A=1\n',
      { '.env': 'rewritten restorable' },
    ],
    ['an edit', (turn) => turn.edit('.env', 'A=1\n'), undefined, { '.env': 'rewritten restorable' }],
    ['a deletion', (turn) => turn.remove('.env'), undefined, { '.env': deleted }],
  ]) {
    workTest(`are named after ${what}, outside the counts, and restored`, async (app) => {
      fs.chmodSync(app.profile.file('.env'), 0o600);
      const { mode } = fs.statSync(app.profile.file('.env'));
      await app.run(script, argument);
      assert.deepEqual(rowsOf(card(app).ignored), rows);
      assert.deepEqual(
        Object.keys(app.pending).filter((name) => name.includes('.env')),
        [],
      );
      await app.reload();
      for (const graceMs of [0, 0]) await app.pruner.run(graceMs);
      assert.deepEqual((await restore(app, true)).refused, []);
      assert.deepEqual(filesOf(app, '.env', 'svc/.env'), [SECRET, `SVC_${SECRET}`]);
      assert.equal(fs.statSync(app.profile.file('.env')).mode, mode);
    });
  }

  for (const turns of [
    [['echo drafts/ >> .gitignore', 'git clean -fdX']],
    ['echo drafts/ >> .gitignore', 'true', 'git clean -fdX'],
  ]) {
    workTest(
      `are restored if they were untracked until the agent ignored them, in ${turns.length} turns`,
      async (app) => {
        app.profile.write('drafts/deep/idea.md', 'Idea\n');
        for (const commands of turns) await runInTurn(app, commands);
        await restore(app, true);
        assert.equal(app.profile.read('drafts/deep/idea.md'), 'Idea\n');
      },
    );
  }

  workTest('are no noise when they are new, unchanged, or written while the agent only talks', async (app) => {
    await app.run(shell, 'echo x > new.log; touch .env; cp .env x.log; mv x.log .env; mkdir svc/node_modules/y');
    app.start((turn) => turn.gate('go').then(() => turn.say('Hello')));
    await until(() => app.stage.prompts.length === 2);
    app.profile.write('new.log', 'A server has written this.\n');
    app.stage.open('go');
    await app.idle();
    assert.equal(card(app), undefined);
  });

  workTest("are not rewound unasked over the user's change between two turns", async (app) => {
    await app.run(shell, 'echo A=1 >> .env');
    fs.appendFileSync(app.profile.file('.env'), 'MINE=1\n');
    await app.run(shell, 'echo B=1 >> .env');
    const { lost } = await app.chat.changes.rewinds.preview(app.entries('user')[0].id);
    assert.deepEqual(
      lost.map(({ path: name, isNewer }) => [name, isNewer]),
      [['.env', true]],
    );
  });

  workTest('come back as the user last saved them in the editor', async (app) => {
    app.start(async (turn) => (await turn.gate('go'), turn.shell('rm .env', { ask: false }).then(() => {})));
    await until(() => app.stage.prompts.length);
    for (const name of ['.env', 'svc/.env']) {
      await app.attributors.beforeSave(app.profile.file(name));
      app.profile.write(name, 'SAVED=1\n');
      await app.attributors.afterSave(app.profile.file(name));
    }
    app.stage.open('go');
    await app.idle();
    assert.deepEqual([(await restore(app, true)).done, app.profile.read('.env')], [['.env'], 'SAVED=1\n']);
  });

  workTest('are restored after a turn whose window went away', async (app) => {
    app.start(shell, 'rm .env; until false; do sleep 0.05; done');
    await until(() => !app.profile.has('.env'));
    await app.reload();
    await restore(app, true);
    assert.equal(app.profile.read('.env'), SECRET);
  });

  workTest('are named and not copied if they are large or hold a stored credential', async (app) => {
    const key = 'key_0123456789abcdef';
    app.secrets = { agent: { KEY: key } };
    await app.features.setup.noteChange('secrets');
    app.profile.write('.env', `KEY=${key}\n`);
    app.profile.write('wide.log', Buffer.from(`\ufeff${key}`, 'utf16le'));
    app.profile.write('large.log', Buffer.alloc(2 ** 20 + 1));
    await app.run(shell, 'rm .env *.log');
    assert.deepEqual(Object.values(rowsOf(card(app).ignored)), Array(3).fill('deleted uncopied'));
    assert.deepEqual(
      copies(app).map((file) => fs.readFileSync(file, 'utf8')),
      [`SVC_${SECRET}`],
    );
  });

  workTest('lose their copy once what they hold is stored as a credential', async (app) => {
    await app.run(shell, 'true');
    assert.equal(copies(app).length, 2);
    app.secrets = { agent: { KEY: 'only-in-the-env-file' } };
    await app.features.setup.noteChange('secrets');
    await eventually(() => assert.deepEqual(copies(app), []));
  });

  workTest('reach no agent, export, hand-over, index or other store, and go with the setting', async (app) => {
    await app.run(shell, 'echo NEWER=$((6*7))x > .env');
    await restore(app, true);
    await app.run((turn) => turn.edit('a.js', (text) => `// Edit\n${text}`));
    await app.chat.changes.stage(['edit', 'command']);
    const { chat } = app;
    const handOver = app.features.conversations.continueFrom(chat).status.draft.text;
    const told = [
      JSON.stringify(app.stage.journal),
      toMarkdown(chat.timeline.state.range().entries),
      handOver,
      app.git('diff', '--cached'),
    ];
    assert.doesNotMatch(told.join(), /only-in-the-env-file|NEWER=42x/);

    const hashes = copies(app).map((file) => path.basename(file));
    assert.equal(hashes.length, 3);
    app.settings.copyIgnoredFiles = false;
    await app.features.setup.noteChange('ignoredCopies');
    for (const hash of hashes) await assert.rejects(chat.changes.blobs.read(hash), /missing/);
    app.chats.activate(chat);
    await app.run(shell, 'rm .env');
    assert.deepEqual([rowsOf(card(app).ignored), copies(app)], [{ '.env': 'deleted uncopied' }, []]);
  });

  workTest('keep no copy that no chat needs', async (app) => {
    await app.run(shell, 'rm .env');
    await app.chats.flush();
    await app.pruner.run(-1000);
    assert.deepEqual(
      copies(app).map((file) => fs.readFileSync(file, 'utf8')),
      [SECRET],
    );
  });

  workTest('are listed as deleted when a tool deletes one that has no copy', async (app) => {
    await app.run((turn) => turn.remove('svc/node_modules/x/index.js'));
    assert.equal(app.chat.changes.pending.get('svc/node_modules/x/index.js').kind, 'deleted');
  });
});
