const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { treeOf } = require('../support/files');
const { chatTest } = require('../support/headless');
const { NO_BIRTH_TIME, NO_LINKS, notUnderWine } = require('../support/platform');
const { until } = require('../support/until');

const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');
const shell = (turn, command) => turn.shell(command, { ask: false }).then(() => {});
const replace = (app, name, from, to) => app.profile.write(name, app.profile.read(name).replace(from, to));
const redo = (app) => app.chat.changes.redo();
const hunks = (app, name) => app.chat.changes.hunksOf(name);

describe('the list of changes', () => {
  chatTest("tells the agent's edits from its commands' and from the user's, as the turn goes", async (app) => {
    for (const name of ['edited', 'both', 'saved', 'deleted', 'untouched']) app.profile.write(name, numbered(9));
    app.start(async (turn) => {
      for (const name of ['edited', 'both', 'saved']) turn.edit(name, (text) => text.replace('line 1', 'agent\nagent'));
      await turn.gate('go');
      turn.edit('新 文件/new.txt', 'one\n');
      turn.remove('deleted');
      await turn.shell('echo generated >> both; echo x > generated');
    });
    await until(() => app.pending.saved);
    await assert.rejects(app.undo(), /still working/);
    app.stage.open('go');
    await app.decision();
    for (const name of ['saved', 'untouched']) replace(app, name, 'line 9', 'mine');
    // On Windows, the disk's clock can be some milliseconds ahead of ours.
    await until(() => Date.now() > fs.statSync(app.profile.file('untouched')).ctimeMs);
    await app.choose('allow-once');
    await app.idle();
    const authors = {
      edited: 'edit',
      both: 'edit,command',
      saved: 'edit',
      deleted: 'edit',
      '新 文件/new.txt': 'edit',
      generated: 'command',
    };
    assert.deepEqual(app.pending, authors);
    const [{ files, unreported, added, removed }] = app.entries('changes');
    assert.deepEqual([files, unreported, added, removed], [6, 0, 9, 12]);
    await app.reload();
    assert.deepEqual(app.pending, authors);
    await app.undoEdits();
    assert.deepEqual(
      ['saved', 'both'].map((name) => app.profile.read(name)),
      [numbered(9).replace('line 9', 'mine'), `${numbered(9)}generated\n`],
    );
    assert.deepEqual(app.pending, { both: 'command', generated: 'command' });
  });

  chatTest('understands an agent that reports only the words it replaced', async (app) => {
    await app.run(async (turn) => {
      const call = turn.tool('edit', 'Edit');
      await turn.shell("sed 's/Hello/Hi/' greet.js > tmp && mv tmp greet.js", { ask: false });
      call.complete({ content: [{ type: 'diff', path: 'greet.js', oldText: 'Hello', newText: 'Hi' }] });
    });
    assert.deepEqual(app.pending, { 'greet.js': 'edit' });
  });

  chatTest("leaves out white space that the user changes after the agent's edit", async (app) => {
    app.profile.write('a', numbered(9));
    app.start((turn) => (turn.edit('a', (text) => text.replace('line 1', 'agent')), turn.gate('go')));
    await until(() => app.pending.a);
    replace(app, 'a', 'line 9', '  line 9');
    app.stage.open('go');
    await app.idle();
    await app.undo();
    assert.equal(app.profile.read('a'), numbered(9).replace('line 9', '  line 9'));
  });

  chatTest('leaves out the hand edits made after a turn was cut off', async (app) => {
    app.profile.write('a', numbered(9));
    app.start((turn) => (turn.edit('a', (text) => text.replace('line 1', 'agent')), turn.gate('never')));
    await until(() => app.pending.a);
    await app.reload(() => replace(app, 'a', 'line 9', 'mine'));
    assert.deepEqual(app.pending, { a: 'edit,unknown' });
    await app.undoEdits();
    assert.equal(app.profile.read('a'), numbered(9).replace('line 9', 'mine'));
  });

  chatTest('is completed after a turn that was cut off', async (app) => {
    const before = treeOf(app.folder);
    app.start(async (turn) => (turn.edit('greet.js', 'changed\n'), turn.gate('never')));
    await until(() => app.pending['greet.js']);
    await app.reload(() => app.profile.write('late.txt', 'written as the window closed'));
    await until(() => app.entries('changes').length);
    assert.deepEqual(app.pending, { 'greet.js': 'edit', 'late.txt': 'unknown' });
    await app.undo();
    assert.deepEqual(treeOf(app.folder), before);
  });
});

describe('undo', () => {
  notUnderWine(NO_LINKS, chatTest)(
    'gives back exact bytes, modes, links and folders, and can itself be undone',
    async (app) => {
      const files = {
        crlf: 'a\r\nb\r\n',
        'mixed endings': 'a\r\nb\nc\r',
        bom: '\ufeffa\n',
        '注释 gbk': Buffer.from([0xd7, 0xa2, 0xca, 0xcd, 10]),
        utf16: Buffer.from('\ufeff上\r\n', 'utf16le'),
        unended: 'a',
        ['长'.repeat(84)]: 'a',
        binary: Buffer.from([0, 255, 10, 13]),
        empty: '',
      };
      for (const [name, content] of Object.entries({ ...files, script: '', private: 'x', swap: 'file' }))
        app.profile.write(`d/${name}`, content);
      fs.chmodSync(app.profile.file('d/script'), 0o755);
      fs.chmodSync(app.profile.file('d/private'), 0o600);
      fs.symlinkSync('crlf', app.profile.file('d/link'));
      fs.mkdirSync(app.profile.file('hollow'));
      const before = treeOf(app.folder);
      const appends = Object.keys(files).map((name) => `echo more >> '${name}'`);
      const others =
        'chmod 644 script; rm private link swap; echo x > link; ln -s bom new-link; mkdir -p swap a/b; touch swap/in a/b/c ../hollow/in';
      await app.run(shell, ['cd d', ...appends, others].join(';'));
      const after = treeOf(app.folder);
      assert.deepEqual((await app.undo()).refused, []);
      assert.deepEqual([treeOf(app.folder), app.pending], [before, {}]);
      await app.reload();
      assert.deepEqual((await redo(app)).refused, []);
      assert.deepEqual(treeOf(app.folder), after);
    },
  );

  chatTest('keeps later hand edits, and changes nothing where they overlap', async (app) => {
    app.profile.write('a', numbered(20));
    await app.run((turn) =>
      turn.edit('a', (text) => text.replace('line 1\n', 'agent 1\n').replace('line 9', 'agent 9')),
    );
    replace(app, 'a', 'line 20', 'mine');
    replace(app, 'a', 'agent 9', 'agent 9, corrected');
    await app.reload();
    const edited = app.profile.read('a');
    assert.deepEqual((await app.undo()).refused, [
      { path: 'a', reason: 'It has been edited since, at line 9.', conflict: { line: 8 } },
    ]);
    assert.equal(app.profile.read('a'), edited);
    const [, overlapped] = await hunks(app, 'a');
    await app.chat.changes.keepHunk('a', overlapped.id);
    await app.undo();
    assert.equal(app.profile.read('a'), edited.replace('agent 1', 'line 1'));
  });

  for (const written of [0, 10])
    chatTest(`takes back an edit that was seen with ${written} of its bytes written`, async (app) => {
      app.profile.write('a', numbered(9));
      const texts = { oldText: numbered(9), newText: numbered(9).replace('line 9', 'agent 9') };
      app.start(
        async (turn, { length, ...diff }) => {
          const call = turn.tool('edit', 'Edit File', { locations: [{ path: 'a' }] });
          const { writeFileSync } = process.getBuiltinModule('node:fs');
          writeFileSync('a', diff.newText.slice(0, length));
          turn.say('Writing');
          await turn.gate('rest');
          writeFileSync('a', diff.newText);
          call.complete({ content: [{ type: 'diff', path: 'a', ...diff }] });
        },
        { ...texts, length: written },
      );
      await until(() => app.texts('answer').length > 0);
      await app.attributors.of(app.folder).scan();
      app.stage.open('rest');
      await app.idle();
      assert.deepEqual(app.pending, { a: 'edit' });
      await app.undo();
      assert.equal(app.profile.read('a'), numbered(9));
    });

  chatTest('takes an edit that was seen half written for one, although a command has begun by its end', async (app) => {
    const [oldText, newText] = [numbered(9), numbered(9).replace('line 1', 'first').replace('line 9', 'last')];
    app.profile.write('a', oldText);
    const script = async (turn, diff) => {
      const edit = turn.tool('edit', 'Edit File', { locations: [{ path: diff.path }] });
      await turn.gate('emptied');
      const command = turn.tool('execute', 'Terminal', { rawInput: { command: 'true' } });
      await turn.gate('filled');
      edit.complete({ content: [{ type: 'diff', ...diff }] });
      command.complete();
    };
    app.start(script, { path: app.profile.file('a'), oldText, newText });
    for (const [nth, [gate, text]] of Object.entries({ emptied: '', filled: newText }).entries()) {
      await until(() => app.entries('tool')[nth]);
      app.profile.write('a', text);
      await app.attributors.of(app.folder).scan();
      app.stage.open(gate);
    }
    await app.idle();
    assert.deepEqual([app.pending, (await hunks(app, 'a')).length], [{ a: 'edit' }, 2]);
  });

  chatTest('spans turns without taking the hand edits between them', async (app) => {
    app.profile.write('a', numbered(9));
    await app.run((turn) => turn.edit('a', (text) => text.replace('line 1', 'first')));
    replace(app, 'a', 'line 5', 'mine');
    await app.run((turn) => turn.edit('a', (text) => text.replace('line 9', 'second')));
    assert.deepEqual([app.pending, (await hunks(app, 'a')).length], [{ a: 'edit' }, 2]);
    await app.undo();
    assert.equal(app.profile.read('a'), numbered(9).replace('line 5', 'mine'));
    await app.run(() => {});
    await app.run(() => {});
    const told = app.stage
      .received('session/prompt')
      .map(({ prompt }) => /I undid the changes to a\./.test(prompt[1]?.text));
    assert.deepEqual(told, [false, false, true, false]);
  });

  chatTest('never deletes what has no snapshot, even when the ignore rules go', async (app) => {
    app.git('init');
    app.profile.write('.gitignore', '.env\n*.log\nbuild/\n');
    for (const name of ['.env', 'untracked/deep/.env', 'build/out', 'edited.log'])
      app.profile.write(name, 'precious\n');
    app.profile.write('large', 'x'.repeat(10 * 2 ** 20 + 1));
    await app.run(async (turn) => {
      for (const name of ['edited.log', 'new.log', '../outside']) turn.edit(name, 'agent\n');
      await turn.shell('echo >> large', { ask: false });
    });
    await app.run(async (turn) => {
      turn.edit('.gitignore', '\n');
      turn.edit('untracked/deep/.env', 'agent\n');
    });
    const before = treeOf(app.folder);
    const { done, refused } = await app.undo();
    assert.deepEqual(done, ['.gitignore']);
    assert.deepEqual(
      Object.fromEntries(refused.map(({ path: name, reason }) => [name, /ignored|larger|outside/.exec(reason)[0]])),
      {
        'new.log': 'ignored',
        [path.join(app.profile.root, 'outside')]: 'outside',
        large: 'larger',
      },
    );
    assert.deepEqual(Object.keys(treeOf(app.folder)), Object.keys(before));
    assert.deepEqual(
      app.entries('losses').flatMap(({ ignored }) => ignored.rows.map(({ path: name }) => name)),
      ['edited.log', 'untracked/deep/.env'],
    );
  });

  notUnderWine(NO_BIRTH_TIME, chatTest)(
    'does not delete a file that was moved from where there is no copy of it',
    async (app) => {
      app.profile.write('.gitignore', '.env\n');
      app.profile.write('.env', 'only copy');
      await app.run(shell, 'mv .env env.local; mv greet.js moved.js; echo more >> moved.js');
      const { done, refused } = await app.undo();
      assert.deepEqual([done.sort(), refused.map(({ path }) => path)], [['moved.js'], ['env.local']]);
      assert.equal(app.profile.read('env.local'), 'only copy');
    },
  );

  chatTest('can be redone behind a later one that is in conflict', async (app) => {
    for (const name of ['a', 'b']) app.profile.write(name, 'old\n');
    await app.run((turn) => (turn.edit('a', 'new\n'), turn.edit('b', 'new\n')));
    for (const name of ['a', 'b']) await app.undo([name]);
    app.profile.write('b', 'mine\n');
    assert.deepEqual([(await redo(app)).done, (await redo(app)).done], [[], ['a']]);
  });

  chatTest('is finished and recorded when its chat is closed, and refused after that', async (app) => {
    const names = Array.from({ length: 30 }, (_, index) => `file ${index}`);
    await app.run((turn, all) => all.forEach((name) => turn.edit(name, name)), names);
    const { chat } = app;
    const undoing = app.undo();
    await new Promise((resolve) => chat.changes.journal.onLine(resolve));
    await Promise.all([app.chats.close(chat), undoing]);
    await assert.rejects(chat.changes.redo(), /has been closed/);
    app.chats.activate(await app.chats.load(chat.id));
    assert.deepEqual([app.pending, names.filter((name) => app.profile.has(name))], [{}, []]);
    assert.deepEqual((await redo(app)).done.toSorted(), names.toSorted());
  });

  chatTest("follows the editor's own undo and revert, and tells the agent only the net result", async (app) => {
    const save = (text) => (app.profile.write('a', text), app.chat.changes.followSave('a'));
    app.profile.write('a', numbered(9));
    await app.run((turn) => turn.edit('a', (text) => text.replace(/line [19]/g, 'x')));
    const edited = app.profile.read('a');
    await app.undo();
    await redo(app);
    await app.undo();
    await save(edited);
    assert.deepEqual([(await hunks(app, 'a')).length, app.chat.changes.briefing.attachments], [2, []]);
    await save(edited.replace('x', 'line 1'));
    assert.equal(app.chat.changes.pending.get('a').added, 1);
    await save(numbered(9).replace('line 5', 'mine'));
    assert.deepEqual(app.pending, {});
  });

  chatTest('finds a hunk that was shown before another was kept', async (app) => {
    app.profile.write('a', numbered(9));
    await app.run((turn) => turn.edit('a', (text) => text.replace(/line [159]/g, 'x\ny')));
    const [first, , last] = await hunks(app, 'a');
    await app.chat.changes.keepHunk('a', first.id);
    await app.chat.changes.undoHunk('a', last.id);
    assert.equal(app.profile.read('a'), numbered(9).replace(/line [15]/g, 'x\ny'));
  });

  notUnderWine(NO_LINKS, chatTest)('does not write through a folder that has become a link', async (app) => {
    app.profile.write('sub/a', 'old\n');
    await app.run((turn) => turn.edit('sub/a', 'new\n'));
    fs.renameSync(app.profile.file('sub'), path.join(app.profile.root, 'moved'));
    fs.symlinkSync('../moved', app.profile.file('sub'));
    assert.match((await app.undo()).refused[0].reason, /link/);
    assert.equal(app.profile.read('sub/a'), 'new\n');
  });

  for (const [layout, folder] of Object.entries({ repository: '', subfolder: 'sub', worktree: '../tree' })) {
    chatTest(`leaves the git state of a ${layout} alone, and runs none of its hooks or filters`, async (app) => {
      const marker = path.join(app.profile.root, 'ran');
      app.profile.write('sub/tracked', 'old\n');
      app.profile.write('.gitattributes', '* filter=spy\n');
      app.git('init');
      app.git('add', '.');
      app.git('commit', '-m', 'First');
      app.git('worktree', 'add', '../tree');
      app.folder = app.profile.file(folder);
      app.git('init', path.join(app.folder, 'nested'));
      app.profile.write(path.join(folder, 'nested/file'), 'old\n');
      for (const key of ['filter.spy.clean', 'filter.spy.smudge', 'core.fsmonitor'])
        app.git('config', key, `touch ${marker}; cat`);
      fs.writeFileSync(app.profile.file('.git/hooks/post-index-change'), `#!/bin/sh\ntouch ${marker}`, { mode: 0o755 });
      app.machine.env.GIT_INDEX_FILE = app.profile.file('.git/index');
      const everything = () => [treeOf(app.profile.project), treeOf(app.folder)];
      const before = everything();
      await app.run(
        (turn, tracked) => [tracked, 'nested/file', 'new'].forEach((name) => turn.edit(name, 'new\n')),
        folder === 'sub' ? 'tracked' : 'sub/tracked',
      );
      assert.equal((await app.undo()).done.length, 3);
      assert.deepEqual([everything(), fs.existsSync(marker)], [before, false]);
    });
  }
});

describe('rewind', () => {
  chatTest('previews, restores what is chosen, and tells the agent', async (app) => {
    // The edit by hand comes when no command can be writing any more.
    app.patience.aftermathMs = 0;
    app.profile.write('a', numbered(9));
    app.git('init');
    await app.run((turn) => turn.edit('a', (text) => text.replace('line 1', 'first')));
    const second = await app.run(async (turn) => {
      turn.edit('a', (text) => text.replace('line 9', 'second'));
      await turn.shell('touch generated', { ask: false });
    });
    await app.run((turn) => (turn.edit('a', (text) => text.replace('second', 'third')), turn.edit('b', 'new\n')));
    replace(app, 'a', 'line 5', 'mine');
    app.profile.write('mine', 'committed');
    app.git('add', 'mine');
    app.git('commit', '-m', 'Mine');

    const { id } = app.entries('user')[1];
    const { files, headMoved } = await app.chat.changes.rewinds.preview(id);
    assert.deepEqual(
      [files.map((file) => [file.path, file.parts[0].author]), headMoved],
      [
        [
          ['a', 'edit'],
          ['b', 'edit'],
          ['generated', 'command'],
        ],
        true,
      ],
    );
    await app.rewind(
      id,
      files.filter(({ parts }) => parts[0].author === 'edit'),
    );
    assert.equal(app.profile.read('a'), numbered(9).replace('line 1', 'first').replace('line 5', 'mine'));
    assert.deepEqual(
      ['b', 'generated', 'mine'].map((name) => app.profile.has(name)),
      [false, true, true],
    );
    assert.deepEqual(
      [app.status.draft.text, app.pending, (await hunks(app, 'a')).length],
      [second, { a: 'edit', generated: 'command' }, 1],
    );
    await app.run(() => {});
    assert.match(app.stage.received('session/prompt').at(-1).prompt[1].text, /I rewound to before .*I restored a /s);
  });

  chatTest('does not bring back earlier work that was undone, and tells the agent once', async (app) => {
    app.profile.write('a', numbered(9));
    await app.run((turn) => turn.edit('a', (text) => text.replace('line 1', 'first')));
    await app.run((turn) => turn.edit('a', (text) => text.replace('line 9', 'second')));
    await app.undo();
    const { id } = app.entries('user')[1];
    await app.rewind(id, (await app.chat.changes.rewinds.preview(id)).files);
    assert.deepEqual([app.profile.read('a'), app.pending], [numbered(9), {}]);
    await app.run((turn) => (turn.say('Half'), 'cancelled'));
    await app.run(() => {});
    assert.deepEqual(
      app.stage.received('session/prompt').map(({ prompt }) => prompt.length),
      [1, 1, 2, 1],
    );
  });

  chatTest('has nothing to do for what has been undone already', async (app) => {
    for (const text of ['one\n', 'two\n']) await app.run((turn, given) => turn.edit('greet.js', given), text);
    await app.undo();
    assert.deepEqual(await app.chat.changes.rewinds.preview(app.entries('user')[0].id), {
      files: [],
      refused: [],
      lost: [],
      entangled: [],
      headMoved: false,
    });
  });
});

describe('a snapshot', () => {
  const installGit = (app, script) =>
    fs.writeFileSync(path.join(app.profile.bin, 'git'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

  chatTest('that fails is reported once, and the chat works', async (app) => {
    installGit(app, 'echo broken >&2; exit 1');
    for (const name of ['a', 'b']) await app.run((turn, given) => turn.edit(given, 'new\n'), name);
    assert.deepEqual(app.texts('notice'), ['No snapshot could be taken, so changes cannot be undone.']);
    assert.deepEqual(
      (await app.undo()).refused.map(({ path: name }) => name),
      ['a', 'b'],
    );
    assert.equal(app.profile.has('a'), true);
  });

  chatTest('is taken beside a broken submodule', async (app) => {
    app.git('init');
    app.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},sub`);
    fs.mkdirSync(app.profile.file('sub/.git'), { recursive: true });
    await app.run((turn) => turn.edit('a', 'new\n'));
    assert.deepEqual((await app.undo()).done, ['a']);
  });

  chatTest('that is slow shows progress, and can be skipped', async (app) => {
    const gate = path.join(app.profile.root, 'gate');
    installGit(
      app,
      `case "$*" in *ls-files*) while [ -d ../bin -a ! -e ../gate ]; do sleep 0.02; done;; esac; exec /usr/bin/git "$@"`,
    );
    app.start((turn) => turn.edit('a', 'new\n'));
    await until(() => app.status.review.snapshotPercent === 0);
    app.chat.changes.tracker.skip();
    await app.idle();
    assert.match((await app.undo()).refused[0].reason, /No snapshot/);
    fs.writeFileSync(gate, '');
    await app.run((turn) => turn.edit('b', 'new\n'));
    assert.deepEqual([(await app.undo()).done, app.status.review.snapshotPercent], [['b'], null]);
  });
});
