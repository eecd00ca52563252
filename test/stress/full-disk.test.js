const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { appendWhole, writeWhole } = require('../../src/files/whole-file');
const { chatTest } = require('../support/headless');
const { SmallDisk } = require('../support/small-disk');
const { filesIn, format1, pruneFully } = require('../support/stored');
const { eventually, until } = require('../support/until');

const ROOM = 16_384;
const LARGE = 'line\n'.repeat(19_000);
const NO_ROOM = /There is no room on the disk for .*Free some space/;

/** `place` is `folder` or `storage`, whichever lies on the small disk. */
function diskTest(title, place, test) {
  chatTest(title, async (app) => {
    const disk = new SmallDisk(app[place]);
    try {
      await test(app, disk);
    } finally {
      disk.free();
      await app.chats.dispose().finally(() => disk.remove());
    }
  });
}

describe('on a nearly full disk', () => {
  diskTest('a write leaves the old file, and no other', 'folder', async (app, disk) => {
    app.profile.write('old', 'old\n');
    const before = filesIn(app.folder);
    disk.fill(ROOM);
    for (const name of ['old', 'new']) await assert.rejects(writeWhole(app.profile.file(name), LARGE), NO_ROOM);
    disk.free();
    assert.deepEqual(filesIn(app.folder), before);
  });

  diskTest('an append adds all or nothing', 'folder', async (app, disk) => {
    app.profile.write('log', 'one\n');
    disk.fill(ROOM);
    await assert.rejects(appendWhole(app.profile.file('log'), LARGE, {}), NO_ROOM);
    assert.equal(await appendWhole(app.profile.file('log'), 'two\n', {}), 4);
    assert.equal(app.profile.read('log'), 'one\ntwo\n');
  });

  diskTest('Undo and Redo leave a large file whole, say why, and work later', 'folder', async (app, disk) => {
    app.profile.write('large', LARGE);
    const original = filesIn(app.folder);
    await app.run((turn) => turn.edit('large', (text) => `${text}more\n`));
    const edited = filesIn(app.folder);
    for (const [restore, before, after] of [
      [() => app.undo(), edited, original],
      [() => app.chat.changes.redo(), original, edited],
    ]) {
      const { pending } = app;
      disk.fill(ROOM);
      const { done, refused } = await restore();
      disk.free();
      assert.deepEqual([done, refused.map(({ path }) => path), app.pending], [[], ['large'], pending]);
      assert.match(refused[0].reason, /no room on the disk|disk is full/);
      assert.deepEqual(filesIn(app.folder), before);
      assert.deepEqual((await restore()).done, ['large']);
      assert.deepEqual(filesIn(app.folder), after);
    }
  });

  diskTest('Undo writes nothing while the way back cannot be stored', 'storage', async (app, disk) => {
    const before = filesIn(app.folder);
    await app.run((turn) => turn.edit('greet.js', 'changed\n'));
    await app.chats.flush();
    disk.fill();
    const { done, refused } = await app.undo();
    assert.deepEqual([done, app.profile.read('greet.js')], [[], 'changed\n']);
    assert.match(refused[0].reason, /The copy needed for Redo could not be saved/);
    disk.free();
    await app.reload();
    assert.deepEqual([app.pending, app.texts('notice')], [{ 'greet.js': 'edit' }, []]);
    await app.undo();
    assert.deepEqual(filesIn(app.folder), before);
  });

  diskTest('a chat says that it cannot be saved, and catches up', 'storage', async (app, disk) => {
    await app.run((turn) => {
      for (let index = 0; index < 60; index++) turn.edit(`file ${index}`, `${index}\n`);
    });
    await app.chats.flush();
    const stored = () => ['journal', 'state.json'].map((name) => fs.readFileSync(app.stored(name), 'utf8'));
    const before = stored();
    disk.fill();
    app.chat.draft.write(LARGE);
    app.chat.timeline.notice({ level: 'info', text: LARGE });
    await app.chat.changes.keep([{ path: 'file 0' }]);
    await app.chats.flush();
    assert.deepEqual([app.status.storage.saveProblem, stored()], ['the disk is full', before]);
    disk.free();
    await until(() => app.status.storage.saveProblem === null);
    await app.reload();
    assert.deepEqual(
      [Object.keys(app.pending).length, app.status.draft.text, app.texts('notice')],
      [59, LARGE, [LARGE]],
    );
  });
});

describe('a turn in which the storage fills', () => {
  async function runOutOfRoom(app, disk) {
    app.start(async (turn, noise) => {
      await turn.shell('echo generated > generated');
      turn.edit('greet.js', noise);
    }, randomBytes(ROOM).toString('hex'));
    await app.decision();
    await app.chats.flush();
    disk.fill();
    await app.choose('allow-once');
    await app.idle();
    assert.match(app.texts('notice').join(), /The disk is full/);
  }

  diskTest('is listed once there is room', 'storage', async (app, disk) => {
    const before = filesIn(app.folder);
    await runOutOfRoom(app, disk);
    disk.free();
    await eventually(() => assert.equal(app.entries('changes')[0].files, 2));
    await app.reload();
    assert.deepEqual(app.pending, { generated: 'command', 'greet.js': 'edit' });
    await app.undo();
    assert.deepEqual(filesIn(app.folder), before);
  });

  diskTest('is listed by the next window, if there is no room before', 'storage', async (app, disk) => {
    const before = filesIn(app.folder);
    await runOutOfRoom(app, disk);
    await app.reload(() => disk.free());
    assert.deepEqual(Object.keys(app.pending).sort(), ['generated', 'greet.js']);
    await app.undo();
    assert.deepEqual(filesIn(app.folder), before);
  });

  diskTest('is listed once there is room, by a window that opened before', 'storage', async (app, disk) => {
    const before = filesIn(app.folder);
    await runOutOfRoom(app, disk);
    await app.reload(() => disk.fill());
    disk.free();
    await eventually(() => assert.deepEqual(Object.keys(app.pending).sort(), ['generated', 'greet.js']));
    await app.undo();
    assert.deepEqual(filesIn(app.folder), before);
  });
});

describe('a chat of format 1', () => {
  for (const room of [0, 4096, 8192, 16_384]) {
    diskTest(`loses nothing when it is migrated with ${room} bytes free`, 'storage', async (app, disk) => {
      format1.install(app);
      disk.fill(room);
      await app.pruner.run(0);
      await format1.open(app);
      await app.chats.flush();
      assert.equal(app.pending.twice, 'edit');
      await app.pruner.run(0);
      await app.reload(() => disk.free());
      app.logged.length = 0;
      await format1.open(app);
      await pruneFully(app);
      assert.deepEqual([app.pending, fs.existsSync(path.join(app.storage, 'snapshots'))], [format1.pending, false]);
      const { id } = app.entries('user')[0];
      await app.rewind(id, (await app.chat.changes.rewinds.preview(id)).files);
      assert.deepEqual(filesIn(app.folder), format1.beforeTurns[0]);
    });
  }
});
