const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { setImmediate: nextTurn, setTimeout: delay } = require('node:timers/promises');
const { treeOf } = require('../support/files');
const { chatTest } = require('../support/headless');
const { NO_BIRTH_TIME, NO_TREE_KILL, notUnderWine } = require('../support/platform');
const { until } = require('../support/until');

const LINES = Array.from({ length: 20 }, (_, index) => `line ${index + 1}.\n`).join('');
/** The file with some lines, by number, in other words. */
const having = (changes) => LINES.replace(/line (\d+)\./g, (line, number) => changes[number] ?? line);
const shell = (turn, command) => turn.shell(command, { ask: false }).then(() => {});
const edit = (turn, [name, from, to]) => turn.edit(name, (text) => text.replace(from, to));
const replace = (app, name, from, to) => app.profile.write(name, app.profile.read(name).replace(from, to));
const reasons = ({ refused }) => refused.map(({ reason }) => reason).join('\n');
const COMMIT = 'git -c user.name=A -c user.email=a@example.test commit -qam Agent';

/** With the files a and b on main, and a branch `other` on which b differs. */
function repositoryTest(title, test) {
  chatTest(title, async (app) => {
    for (const name of ['a', 'b']) app.profile.write(name, LINES);
    app.git('init', '-b', 'main');
    app.git('config', 'user.name', 'Test');
    app.git('config', 'user.email', 'test@example.test');
    app.git('add', '.');
    app.git('commit', '-m', 'First');
    app.git('checkout', '-b', 'other');
    app.profile.write('b', having({ 10: 'theirs' }));
    app.git('commit', '-am', 'Theirs');
    app.git('checkout', 'main');
    await test(app);
  });
}

async function rewindAll(app, nth = 0) {
  const { id } = app.entries('user')[nth];
  return app.rewind(id, (await app.chat.changes.rewinds.preview(id)).files);
}

describe('review and git', () => {
  repositoryTest('takes what is committed as done, hunk by hunk', async (app) => {
    await app.run((turn) => {
      turn.edit('a', (text) => text.replace('line 2.', 'first').replace('line 18.', 'second'));
      turn.edit('new', 'new\n');
    });
    app.profile.write('a', having({ 2: 'first' }));
    app.git('add', '.');
    app.profile.write('a', having({ 2: 'first', 18: 'second' }));
    app.git('commit', '-m', 'A part');
    assert.deepEqual([await app.listed(), app.chat.changes.pending.get('a').added], [{ a: 'edit' }, 1]);
    await app.undo();
    await rewindAll(app);
    assert.deepEqual([app.git('status', '--short').toString(), await app.listed()], ['', {}]);
  });

  for (const command of ['checkout other', 'merge other', 'rebase other', 'pull . other']) {
    for (const who of ['the user between turns', 'the user in a turn', 'the agent']) {
      repositoryTest(`never lists or undoes a ${command} by ${who}`, async (app) => {
        const run = () => app.git(...command.split(' '));
        if (who === 'the agent') await app.run(shell, `git ${command}`);
        else if (who === 'the user between turns') await app.run(() => {}).then(run);
        else {
          app.start((turn) => turn.gate('go'));
          await until(() => app.stage.prompts.length);
          run();
          app.stage.open('go');
          await app.idle();
        }
        await app.run(edit, ['a', 'line 2.', 'agent']);
        assert.deepEqual(await app.listed(), { a: 'edit' });
        await rewindAll(app);
        assert.deepEqual([app.profile.read('a'), app.profile.read('b')], [LINES, having({ 10: 'theirs' })]);
        assert.equal(app.texts('notice').filter((text) => text.includes(command)).length, Number(who === 'the agent'));
      });
    }
  }

  repositoryTest("does not take the user's checkout for the work of a command that was running", async (app) => {
    app.start(shell, `touch ../started; until [ -e ../done ]; do sleep 0.01; done; echo x > generated`);
    await until(() => app.profile.has('../started'));
    app.git('checkout', 'other');
    app.profile.write('../done', '');
    await app.idle();
    assert.deepEqual(await app.listed(), { generated: 'command' });
  });

  repositoryTest('lists again what a stash took away, once it is back', async (app) => {
    await app.run((turn) => (turn.edit('a', (text) => text.replace('line 2.', 'agent')), turn.edit('new', 'new\n')));
    app.git('stash', '-u');
    assert.deepEqual(await app.listed(), {});
    await app.run(edit, ['b', 'line 2.', 'later']);
    await app.undo();
    await app.reload();
    app.git('stash', 'pop');
    assert.deepEqual(await app.listed(), { a: 'edit', new: 'edit' });
    await app.undo();
    assert.equal(app.git('status', '--short').toString(), '');
  });

  repositoryTest('lists again what a branch took away, once it is back and uncommitted', async (app) => {
    await app.run(edit, ['b', 'line 10.', 'agent']);
    app.git('commit', '-am', 'In progress');
    app.git('checkout', 'other');
    assert.deepEqual(await app.listed(), {});
    app.git('checkout', 'main');
    app.git('reset', 'HEAD^');
    assert.deepEqual(await app.listed(), { b: 'edit' });
  });

  repositoryTest('refuses a redo over what a checkout has brought', async (app) => {
    await app.run(edit, ['b', 'line 10.', 'agent']);
    await app.undo();
    app.git('checkout', 'other');
    assert.deepEqual((await app.chat.changes.redo()).done, []);
    assert.equal(app.profile.read('b'), having({ 10: 'theirs' }));
  });

  for (const [command, notice] of [
    [COMMIT, /^HEAD moved .* Undo and Rewind do not take that back/],
    ['git stash', /^The stash changed .* Undo and Rewind do not touch the stash/],
  ]) {
    repositoryTest(`says so when the agent runs ${command}, and leaves that alone`, async (app) => {
      await app.run(async (turn, given) => {
        turn.edit('a', (text) => text.replace('line 2.', 'agent'));
        await turn.shell(given, { ask: false });
      }, command);
      assert.match(app.texts('notice').join(), notice);
      const before = treeOf(app.folder);
      assert.deepEqual([await app.listed(), (await rewindAll(app)).done, treeOf(app.folder)], [{}, [], before]);
    });
  }
});

describe('review and other chats', () => {
  const newChat = (app) => app.chats.activate(app.chats.create());

  repositoryTest('lists in each of 8 chats that work at once its own 10 files', async (app) => {
    const namesOf = (index) => Array.from({ length: 10 }, (_, file) => `chat ${index}/${file}`);
    const chats = Array.from({ length: 8 }, (_, index) => {
      newChat(app);
      app.start(async (turn, names) => {
        await turn.gate('go');
        for (const name of names) turn.edit(name, `${name}\n`);
      }, namesOf(index));
      return app.chat;
    });
    await until(() => app.stage.prompts.length === 8, 60_000);
    app.stage.open('go');
    for (const [index, chat] of chats.entries()) {
      app.chats.activate(chat);
      await app.idle();
      assert.deepEqual(await app.listed(), Object.fromEntries(namesOf(index).map((name) => [name, 'edit'])));
    }
  });

  repositoryTest("takes back only a chat's own lines, and names the chat that has overwritten them", async (app) => {
    const first = app.chat;
    await app.run(edit, ['a', 'line 2.', 'one']);
    await app.run(edit, ['b', 'line 2.', 'one']);
    newChat(app).identity.rename('Second');
    await app.run(edit, ['a', 'line 3.', 'two']);
    await app.run(edit, ['b', 'one', 'one and two']);
    await app.chat.changes.keep([{ path: 'a' }, { path: 'b' }]);
    await app.chats.close(app.chat);
    app.chats.activate(first);
    assert.equal(reasons(await app.undo()), 'The chat "Second" has changed the same lines since.');
    await rewindAll(app);
    assert.deepEqual(
      [app.profile.read('a'), app.profile.read('b')],
      [having({ 3: 'two' }), having({ 2: 'one and two' })],
    );
  });

  repositoryTest(
    'leaves no empty file when one chat has made it, another has added to it, and both undo',
    async (app) => {
      const first = app.chat;
      await app.run((turn) => turn.edit('new', 'first\n'));
      const second = newChat(app);
      await app.run((turn) => turn.edit('new', 'first\nsecond\n'));
      for (const chat of [first, second]) {
        app.chats.activate(chat);
        await app.undo(['new']);
      }
      assert.equal(app.profile.has('new'), false);
    },
  );

  repositoryTest('does not blame a chat whose lines are gone for an edit by hand', async (app) => {
    await app.run(edit, ['a', 'line 2.', 'one']);
    app.profile.write('a', LINES);
    newChat(app);
    await app.run(edit, ['a', 'line 2.', 'two']);
    replace(app, 'a', 'two', 'mine');
    assert.equal(reasons(await app.undo()), 'It has been edited since, at line 2.');
  });

  repositoryTest('does not give a change to either of two chats whose commands ran at once', async (app) => {
    const wait = 'until [ -e ../done ]; do sleep 0.01; done';
    const first = app.chat;
    app.start(shell, wait);
    await until(() => app.entries('tool').length);
    newChat(app);
    await app.run(shell, 'echo x > whose');
    app.profile.write('../done', '');
    assert.deepEqual(await app.listed(), { whose: 'unknown' });
    app.chats.activate(first);
    await app.idle();
    assert.deepEqual(await app.listed(), { whose: 'unknown' });
  });
});

describe("review and the user's own hand", () => {
  repositoryTest('leaves a save in the editor that comes while a command runs', async (app) => {
    app.start(shell, "sed -i 's/line 2\\./command/' a; touch ../started; until [ -e ../done ]; do sleep 0.01; done");
    await until(() => app.profile.has('../started') && app.entries('tool').length);
    await app.attributors.beforeSave(app.profile.file('a'));
    replace(app, 'a', 'line 18.', 'mine');
    await app.attributors.afterSave(app.profile.file('a'));
    app.profile.write('../done', '');
    await app.idle();
    await app.undo();
    assert.equal(app.profile.read('a'), having({ 18: 'mine' }));
  });

  repositoryTest('leaves what the explorer renames and deletes while a command runs', async (app) => {
    for (const name of ['dir/one', 'old/two']) app.profile.write(name, `${name}\n`);
    app.start(shell, 'touch ../started; until [ -e ../done ]; do sleep 0.01; done; echo x > generated');
    await until(() => app.profile.has('../started') && app.entries('tool').length);
    for (const [names, act] of [
      [['dir', 'renamed'], fs.renameSync],
      [['a', 'a2'], fs.renameSync],
      [['old'], (folder) => fs.rmSync(folder, { recursive: true })],
    ]) {
      const paths = names.map((name) => app.profile.file(name));
      await app.attributors.beforeSave(...paths);
      act(...paths);
      await app.attributors.afterSave(...paths);
    }
    app.profile.write('../done', '');
    await app.idle();
    assert.deepEqual(await app.listed(), { generated: 'command' });
  });

  notUnderWine(NO_BIRTH_TIME, repositoryTest)(
    'still undoes an edit after a switch to CRLF and a rename',
    async (app) => {
      await app.run(edit, ['a', 'line 2.', 'agent']);
      replace(app, 'a', /\n/g, '\r\n');
      fs.renameSync(app.profile.file('a'), app.profile.file('新 name'));
      assert.deepEqual(await app.listed(), { '新 name': 'edit' });
      await app.undo();
      assert.deepEqual([app.profile.read('新 name'), app.profile.has('a')], [LINES.replaceAll('\n', '\r\n'), false]);
    },
  );

  repositoryTest('names the line where formatting stands in the way', async (app) => {
    await app.run(edit, ['a', 'line 2.', 'agent']);
    replace(app, 'a', /^(?=.)/gm, '  ');
    assert.deepEqual(await app.listed(), { a: 'edit' });
    assert.match(reasons(await app.undo()), /edited since, at line \d/);
  });
});

describe('review of commands and moves', () => {
  repositoryTest('names the command that has reformatted an edit, and undoes both together', async (app) => {
    app.start(async (turn) => {
      turn.edit('a', (text) => text.replace('line 2.', 'agent'));
      await turn.shell('sed -i s/agent/AGENT/ a');
    });
    await until(() => app.pending.a);
    await app.choose('allow-once');
    await app.idle();
    const { entangled } = await app.chat.changes.rewinds.preview(app.entries('user')[0].id);
    assert.match(reasons({ refused: entangled }), /The command .*sed -i.* has changed the same lines/);
    assert.match(reasons(await app.undoEdits()), /The command .*sed -i.* has changed the same lines/);
    await app.undo();
    assert.equal(app.profile.read('a'), LINES);
  });

  for (const [to, command] of [
    ['dir/moved', 'mkdir dir; git mv a dir/moved'],
    ['A', 'mv a A'],
  ]) {
    const test =
      to === 'A' ? notUnderWine('it ignores a rename that changes only case', repositoryTest) : repositoryTest;
    test(`shows "${command}" as one row, and moves the file back with the user's lines`, async (app) => {
      await app.run(shell, command);
      replace(app, to, 'line 18.', 'mine');
      assert.deepEqual(await app.listed(), { [`a → ${to}`]: 'command' });
      const moved = treeOf(app.folder);
      await app.undo([to]);
      const isLeft = fs.readdirSync(app.folder).includes(to.split('/')[0]);
      assert.deepEqual([app.profile.read('a'), isLeft], [having({ 18: 'mine' }), false]);
      await app.chat.changes.redo();
      assert.deepEqual(treeOf(app.folder), moved);
    });
  }

  notUnderWine('it ignores a rename that changes only case', repositoryTest)(
    "sees a change of case although the disk's clock is behind",
    async (app) => {
      const attributor = app.attributors.of(app.folder);
      await attributor.scan();
      const { observer } = attributor.checkout;
      const { checkpoint } = observer;
      fs.renameSync(app.profile.file('a'), app.profile.file('A'));
      await attributor.scan();
      const { differences } = await observer.since({ ...checkpoint, at: Date.now() + 1000 });
      assert.equal(differences.find(({ path: name }) => name === 'A')?.cameFrom, 'a');
    },
  );

  repositoryTest('leaves no empty file when its edit and then its command are undone', async (app) => {
    await app.run((turn) => turn.edit('new', 'edit\n'));
    await app.run(shell, 'echo command >> new');
    await app.undoEdits();
    assert.equal(app.profile.read('new'), 'command\n');
    await app.undo();
    assert.equal(app.profile.has('new'), false);
  });

  repositoryTest('lists the work of a command that ran while the host was busy', async (app) => {
    app.start(async (turn) => (await turn.gate('go'), turn.shell('echo x > generated', { ask: false }).then(() => {})));
    await until(() => app.stage.prompts.length);
    app.stage.open('go');
    const blockFor = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    while (app.entries('tool').length === 0) await nextTurn(blockFor(50));
    await app.idle();
    assert.deepEqual(await app.listed(), { generated: 'command' });
  });

  repositoryTest('has a copy of what a command creates while the folder is being looked at', async (app) => {
    const script = `/usr/bin/git "$@"; code=$?; case "$*" in *ls-files*) [ -e ../due ] && rm ../due && echo x > late;; esac; exit $code`;
    fs.writeFileSync(path.join(app.profile.bin, 'git'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    app.start(shell, 'until [ -e ../done ]; do sleep 0.01; done');
    await until(() => app.entries('tool').length);
    app.profile.write('../due', '');
    await app.attributors.of(app.folder).scan();
    app.profile.write('../done', '');
    await app.idle();
    assert.deepEqual((await app.undo()).done, ['late']);
  });

  repositoryTest('removes a folder that was seen before the command had put a file in it', async (app) => {
    app.start(shell, 'mkdir dir; until [ -e ../done ]; do sleep 0.01; done; echo x > dir/new');
    await until(() => app.profile.has('dir') && app.entries('tool').length);
    await app.attributors.of(app.folder).scan();
    app.profile.write('../done', '');
    await app.idle();
    await app.undo();
    assert.equal(app.profile.has('dir'), false);
  });

  repositoryTest('moves nothing back to a name that is taken', async (app) => {
    await app.run(shell, 'mv a moved');
    app.profile.write('a', 'mine\n');
    assert.match(reasons(await app.undo(['moved'])), /another file/);
    assert.deepEqual([app.profile.read('a'), app.profile.read('moved')], ['mine\n', LINES]);
  });

  repositoryTest('takes a file that was written anew and then deleted for a move', async (app) => {
    replace(app, 'a', 'line 18.', 'mine');
    const before = treeOf(app.folder);
    await app.run((turn) => (turn.edit('moved', turn.read('a')), turn.remove('a')));
    assert.deepEqual(await app.listed(), { 'a → moved': 'edit' });
    await app.undo(['moved']);
    assert.deepEqual(treeOf(app.folder), before);
  });
});

describe('a change that is easily missed', () => {
  repositoryTest('is undone in a folder that held only ignored files', async (app) => {
    app.profile.write('.gitignore', '*.log\n');
    app.profile.write('logs/old.log', 'old\n');
    await app.run((turn) => turn.edit('logs/notes.md', 'new\n'));
    assert.deepEqual((await app.undo()).done, ['logs/notes.md']);
    assert.deepEqual(fs.readdirSync(app.profile.file('logs')), ['old.log']);
  });

  repositoryTest('is listed when it comes half a second after its command has ended', async (app) => {
    await app.run(shell, '(sleep 0.5; echo x > late) > /dev/null 2>&1 &');
    await until(() => app.pending.late);
    assert.deepEqual([await app.listed(), app.entries('changes')[0].files], [{ late: 'unknown' }, 1]);
  });

  repositoryTest('is listed when it comes half a second after its command was stopped', async (app) => {
    app.start((turn) => (turn.tool('execute', 'Build', { rawInput: { command: 'build' } }), turn.cancelled));
    await until(() => app.entries('tool').length);
    app.act('stop');
    await app.idle();
    await delay(500);
    app.profile.write('late', 'x\n');
    await until(() => app.pending.late);
  });

  for (const lead of [5000, -3000]) {
    repositoryTest(`is the command's, and is undone, with the disk's clock ${lead} ms from ours`, async (app) => {
      const { now } = Date;
      Date.now = () => now() - lead;
      try {
        const before = treeOf(app.folder);
        await app.run(shell, 'echo x >> a; rm b; echo y > new');
        assert.deepEqual(await app.listed(), { a: 'command', b: 'command', new: 'command' });
        assert.deepEqual([(await app.undo()).refused, treeOf(app.folder)], [[], before]);
      } finally {
        Date.now = now;
      }
    });
  }

  notUnderWine(NO_TREE_KILL, repositoryTest)(
    'is not one that was made after its chat was closed in mid-turn',
    async (app) => {
      app.start(shell, 'echo x > early; until false; do sleep 0.05; done');
      await until(() => app.profile.has('early') && app.entries('tool').length);
      const { id } = app.chat;
      await app.chats.close(app.chat);
      replace(app, 'a', 'line 18.', 'mine');
      await app.run(edit, ['b', 'line 2.', 'another chat']);
      await app.chats.activate(await app.chats.load(id)).changes.settled();
      assert.deepEqual(await app.listed(), { early: 'command' });
    },
  );

  repositoryTest('is listed when it arrives after its turn', async (app) => {
    await app.run((turn) => void turn.gate('late').then(() => turn.edit('a', (text) => `late\n${text}`)));
    app.stage.open('late');
    await until(() => app.pending.a === 'edit');
    await app.undo();
    assert.equal(app.profile.read('a'), LINES);
  });

  repositoryTest('is listed when Stop cuts off its call', async (app) => {
    app.start(async (turn, file) => {
      turn.tool('edit', 'Edit File', { locations: [{ path: file }] });
      await turn.cancelled.finally(() => process.getBuiltinModule('fs').appendFileSync(file, 'agent\n'));
    }, app.profile.file('a'));
    await until(() => app.entries('tool')[0]?.locations.length);
    app.act('stop');
    await app.idle();
    await until(() => app.pending.a);
    await app.undo();
    assert.equal(app.profile.read('a'), LINES);
  });

  for (const [encoding, bytes] of [
    ['UTF-16 LE', Buffer.from('\ufeff上\r\n下\r\n', 'utf16le')],
    ['UTF-16 BE', Buffer.from('\ufeffup\ndown\n', 'utf16le').swap16()],
    ['UTF-8 BOM', Buffer.from('\ufeff上\n下\n')],
    [null, Buffer.from([0xc9, 0xcf, 10, 0xcf, 0xc2, 10])],
  ])
    repositoryTest(`from ${encoding ?? 'GBK'} to UTF-8 is shown as that, and undone to the byte`, async (app) => {
      app.profile.write('wide', bytes);
      await app.run((turn) => turn.edit('wide', '上\n左\n'));
      assert.deepEqual(app.pending, { wide: 'edit' });
      assert.deepEqual(app.chat.changes.pending.get('wide').encodings, [encoding, 'UTF-8']);
      await app.undoEdits();
      assert.deepEqual(fs.readFileSync(app.profile.file('wide')), bytes);
    });

  repositoryTest('that changes no character counts no line', async (app) => {
    app.profile.write('wide', Buffer.from('\ufeff上\n下\n', 'utf16le'));
    await app.run((turn) => turn.edit('wide', '上\n下\n'));
    const { added, removed, encodings } = app.chat.changes.pending.get('wide');
    assert.deepEqual([added, removed, encodings], [0, 0, ['UTF-16 LE', 'UTF-8']]);
  });

  repositoryTest('in a turn without a snapshot does not spoil the undo of a later one', async (app) => {
    const git = path.join(app.profile.bin, 'git');
    fs.writeFileSync(git, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    await app.run(edit, ['a', 'line 2.', 'blind']);
    fs.writeFileSync(git, '#!/bin/sh\nexec /usr/bin/git "$@"\n');
    await app.run(edit, ['a', 'line 18.', 'seen']);
    assert.deepEqual((await app.undo()).done, ['a']);
    assert.equal(app.profile.read('a'), having({ 2: 'blind' }));
  });
});
