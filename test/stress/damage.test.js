const assert = require('node:assert/strict');
const fs = require('node:fs');
const { STALE_MS } = require('../../src/chat/store/lock');
const { linesOfFormat1 } = require('../../src/review/journal/format-1');
const { Journal } = require('../../src/review/journal/journal');
const { chatTest } = require('../support/headless');
const { filesIn, format1, packsIn, pruneFully, setFiles } = require('../support/stored');
const { until } = require('../support/until');

const read = (file) => fs.readFileSync(file, 'latin1');
const damageNotices = (app) => app.entries('notice').filter(({ text }) => text.includes('damaged'));

/** Returns what the file holds afterwards. */
function spoil(file, change) {
  const [before, after] = [read(file), change(read(file))];
  assert.notEqual(after, before);
  fs.writeFileSync(file, after, 'latin1');
  return after;
}

/** Returns the path of the kept file. */
async function assertSaidAndKept(app, pattern, damaged) {
  await app.chats.flush();
  const notices = damageNotices(app);
  assert.equal(notices.length, 1);
  assert.match(notices[0].text, pattern);
  const [, kept] = /kept as (.*\.\d+\.damaged)$/.exec(notices[0].detail);
  assert.equal(read(kept), damaged);
  return kept;
}

/** Afterwards the originals are only in the store. Returns the files as they were. */
async function editThree(app) {
  for (const name of 'abc') app.profile.write(name, `original ${name}\n`);
  const before = filesIn(app.folder);
  for (const name of 'abc') await app.run((turn, name) => turn.edit(name, `edited ${name}\n`), name);
  return before;
}

describe('a damaged journal', () => {
  const lineOfC = (text) => text.lastIndexOf('\n', text.indexOf('"path":"c"')) + 1;
  for (const [how, change, left] of [
    ['is cut within a line', (text) => text.slice(0, lineOfC(text) + 20), 'abc'],
    ['is cut after a line', (text) => text.slice(0, text.indexOf('\n', text.indexOf('"turnEnd"')) + 1), 'a'],
    ['is empty', () => '', ''],
    ['has one wrong character', (text) => text.replace('"path":"b"', '"path":"d"'), 'ac'],
  ]) {
    chatTest(`that ${how} is said, kept and salvaged, and its copies are not pruned`, async (app) => {
      const before = await editThree(app);
      const file = app.stored('journal');
      let whole, damaged;
      await app.reload(async () => {
        whole = read(file);
        damaged = spoil(file, change);
        app.newWindow();
        await pruneFully(app);
      });
      await assertSaidAndKept(app, /record of the changes/, damaged);
      assert.equal(Object.keys(app.pending).sort().join(''), left);
      await pruneFully(app);
      await app.reload();
      assert.deepEqual([Object.keys(app.pending).sort().join(''), damageNotices(app).length], [left, 1]);

      await app.reload(() => fs.writeFileSync(file, whole, 'latin1'));
      await app.undo();
      assert.deepEqual(filesIn(app.folder), before);
    });
  }

  chatTest('is not taken for one whose last line was being written', async (app) => {
    await editThree(app);
    const file = app.stored('journal');
    await app.reload(() => fs.appendFileSync(file, '{"is":"kept","pie'));
    await app.chat.changes.keep([{ path: 'a' }]);
    await app.reload();
    assert.deepEqual([app.pending, app.texts('notice')], [{ b: 'edit', c: 'edit' }, []]);
  });

  for (const [verdict, settle] of [
    ['kept', (app) => app.chat.changes.keep([{ path: 'a' }])],
    ['undone', (app) => app.undo()],
  ]) {
    chatTest(`does not pass off a new change as the lost one that was ${verdict}`, async (app) => {
      await app.run((turn) => turn.edit('a', 'one\n'));
      await settle(app);
      const file = app.stored('journal');
      await app.reload(() => spoil(file, (text) => text.replaceAll('"is":"record"', '"is":"recorD"')));
      await app.run((turn) => turn.edit('b', 'two\n'));
      await app.reload();
      assert.deepEqual(app.pending, { b: 'edit' });
    });
  }

  chatTest("opens without touching the user's files, whichever line is lost", async (app) => {
    await editThree(app);
    await app.chat.changes.keep([{ path: 'a' }]);
    await app.undo(['b']);
    await app.chat.changes.redo();
    await app.undo(['c']);
    await app.chats.flush();
    const [files, folder, journal] = [filesIn(app.folder), app.stored(), read(app.stored('journal'))];
    let stored;
    await app.reload(() => (stored = filesIn(folder)));
    const lines = journal.split('\n').slice(0, -1);
    for (const [index, line] of lines.entries()) {
      const damaged = `${lines.with(index, `x${line.slice(1)}`).join('\n')}\n`;
      assert.deepEqual(await app.reload(() => setFiles(folder, { ...stored, journal: damaged })), []);
      assert.deepEqual([filesIn(app.folder), damageNotices(app).length], [files, 1], line);
      assert.ok('b' in app.pending || line.includes('"path":"b"') || line.includes('"done"'), line);
    }
  });
});

describe('a damaged changes.json', () => {
  for (const [how, change, salvaged] of [
    ['is cut', (text) => text.slice(0, text.indexOf('"pending"') + 400), ['twice', 'mixed', 'deleted']],
    ['is empty', () => '', []],
    ['has one wrong character', (text) => text.replace('"origin":"other"', '"origin":"othe#"'), ['twice', 'other']],
    ['has lost a bracket', (text) => text.replace('"changes":[', '"changes":x'), ['twice', 'mixed', 'deleted']],
  ]) {
    chatTest(`that ${how} is said, kept and salvaged, and its copies are not pruned`, async (app) => {
      format1.install(app);
      const loose = filesIn(`${app.storage}/snapshots`);
      const damaged = spoil(app.stored('changes.json', format1.id), change);
      await pruneFully(app);
      await format1.open(app);
      await assertSaidAndKept(app, /record of the changes/, damaged);
      await app.reload();
      await pruneFully(app);
      assert.deepEqual([filesIn(`${app.storage}/snapshots`), damageNotices(app).length], [loose, 1]);
      await app.undo(salvaged);
      for (const name of salvaged) assert.equal(app.profile.read(name), format1.beforeTurns[0][name]);
    });
  }

  chatTest('loses no changed file to a stray quote, wherever it is', async (app) => {
    format1.install(app);
    const json = read(app.stored('changes.json', format1.id));
    const listed = JSON.parse(json).pending.map(({ path }) => path);
    for (let at = 0; at < json.length; at += 53) {
      const { lines, isDamaged } = linesOfFormat1(`${json.slice(0, at)}"${json.slice(at)}`);
      const journal = new Journal(lines);
      const lost = listed.filter((path) => journal.recordsAt(path).every((record) => journal.isSettled(record)));
      assert.deepEqual([isDamaged, lost], [true, []], `at ${at}`);
    }
  });
});

describe('a damaged meta.json', () => {
  for (const [how, change] of [
    ['is cut', (text) => text.slice(0, 50)],
    ['is empty', () => ''],
    ['has one wrong character', (text) => text.replace('"folder"', '"f0lder"')],
  ]) {
    chatTest(`that ${how} is said, kept and restored from its second copy`, async (app) => {
      const before = await editThree(app);
      const [file, { identity, connection }] = [app.stored('meta.json'), app.status];
      let damaged;
      await app.reload(() => (damaged = spoil(file, change)));
      await assertSaidAndKept(app, /title, folder and session/, damaged);
      await pruneFully(app);
      await app.reload();
      assert.deepEqual(
        [app.status.identity, app.status.connection.sessionId, damageNotices(app).length],
        [identity, connection.sessionId, 1],
      );
      await app.undo();
      assert.deepEqual(filesIn(app.folder), before);
    });
  }

  chatTest('keeps a title that was given while the chat was closed', async (app) => {
    await app.run((turn) => turn.say('Hello'));
    const [{ id }, file] = [app.chat, app.stored('meta.json')];
    await app.reload(async () => {
      await app.store.rename(id, 'Renamed');
      spoil(file, () => '');
    });
    assert.equal(app.status.identity.title, 'Renamed');
  });

  chatTest('without a second copy stays in the history, asks for the folder and loses no copy', async (app) => {
    format1.install(app);
    const cutInFolder = (text) => text.slice(0, text.indexOf('/sample-project'));
    const damaged = spoil(app.stored('meta.json', format1.id), cutInFolder);
    await pruneFully(app);
    assert.deepEqual(
      (await app.history.list()).map(({ title }) => title),
      ['First'],
    );
    await format1.open(app);
    await assertSaidAndKept(app, /title, folder and session/, damaged);
    await pruneFully(app);
    await app.reload();
    assert.deepEqual([app.status.identity.folder, app.status.conversation.blocker], [null, { kind: 'folderUnknown' }]);
    app.chat.moveTo(app.folder);
    await app.chat.changes.settled();
    assert.deepEqual(await app.listed(), format1.pending);
    await app.undo(['twice']);
    assert.equal(app.profile.read('twice'), format1.beforeTurns[0].twice);
  });
});

describe('a damaged state.json', () => {
  for (const [how, change, draft] of [
    ['is cut', (text) => text.slice(0, text.indexOf('"attachments"')), 'half a thought'],
    ['is empty', () => '', ''],
    ['has one wrong character', (text) => text.replace('"queue"', '"queuE"'), 'half a thought'],
  ]) {
    chatTest(`that ${how} is said, kept and salvaged`, async (app) => {
      await app.run((turn) => turn.edit('a', 'one\n'));
      app.chat.draft.write('half a thought');
      const file = app.stored('state.json');
      let damaged;
      await app.reload(() => (damaged = spoil(file, change)));
      await assertSaidAndKept(app, /draft, queue and todos/, damaged);
      await app.reload();
      assert.deepEqual([app.status.draft.text, app.pending, damageNotices(app).length], [draft, { a: 'edit' }, 1]);
    });
  }

  chatTest('of a chat that had only a draft stays when the chat is closed', async (app) => {
    app.chat.draft.write('half a thought');
    const file = app.stored('state.json');
    let damaged;
    await app.reload(() => (damaged = spoil(file, (text) => `\0${text.slice(1)}`)));
    await app.reload();
    await app.reload();
    await assertSaidAndKept(app, /draft, queue and todos/, damaged);
  });
});

describe('a stored copy', () => {
  const HARMS = {
    zeroed: (pack) => fs.writeFileSync(pack, Buffer.alloc(fs.statSync(pack).size)),
    cut: (pack) => fs.truncateSync(pack, 30),
    missing: (pack) => fs.rmSync(pack),
  };
  const harmPacks = (app, harm) => packsIn(app.storage).forEach((pack) => harm(pack));

  chatTest('that is zeroed, cut or missing is stored again from the intact file', async (app) => {
    const cases = Object.entries(HARMS).flatMap(([how, harm]) => [
      [`${how} while open`, () => harmPacks(app, harm)],
      [`${how} while closed`, () => app.reload(() => harmPacks(app, harm))],
    ]);
    for (const [name] of cases) app.profile.write(name, `${name}\n`);
    const writtenAt = Date.now();
    // A snapshot reads a file that is younger than this in any case.
    await until(() => Date.now() - writtenAt > 2100);
    await app.run(() => {});
    for (const [name, harm] of cases) {
      await harm();
      await app.run((turn, name) => turn.edit(name, 'changed\n'), name);
      assert.deepEqual([(await app.undo()).done, app.profile.read(name)], [[name], `${name}\n`]);
    }
  });

  for (const [how, harm] of Object.entries(HARMS)) {
    chatTest(`that is ${how} for good has Undo refuse, and leave the file alone`, async (app) => {
      await app.run((turn) => turn.edit('greet.js', 'changed\n'));
      await app.reload(() => harmPacks(app, harm));
      const { done, refused } = await app.undo();
      assert.deepEqual([done, app.profile.read('greet.js'), app.pending], [[], 'changed\n', { 'greet.js': 'edit' }]);
      assert.match(refused[0].reason, /stored copy is missing or damaged/);
    });
  }
});

describe('the lock of a chat', () => {
  const age = (lock) => fs.utimesSync(lock, new Date(), new Date(Date.now() - STALE_MS - 1000));
  const claimElsewhere = (lock) =>
    fs.writeFileSync(lock, JSON.stringify({ token: 'other', host: 'another-name', pid: process.pid }));

  chatTest('is free if a host of another name has stopped renewing it', async (app) => {
    await app.run((turn) => turn.say('Hello'));
    const lock = app.stored('lock');
    await app.reload(() => (claimElsewhere(lock), age(lock)));
    assert.equal(app.status.storage.elsewhere, false);
  });

  chatTest('is respected while it is fresh, and taken when it goes stale', async (app) => {
    await app.run((turn) => turn.say('Hello'));
    const lock = app.stored('lock');
    await app.reload(() => claimElsewhere(lock));
    assert.equal(app.status.storage.elsewhere, true);
    age(lock);
    await until(() => !app.status.storage.elsewhere);
  });

  chatTest('is renewed by an idle holder', async (app) => {
    await app.run((turn) => turn.say('Hello'));
    await app.chats.flush();
    age(app.stored('lock'));
    await until(() => Date.now() - fs.statSync(app.stored('lock')).mtimeMs < STALE_MS);
    app.chats = app.newWindow();
    await app.chats.restore();
    assert.equal(app.status.storage.elsewhere, true);
  });

  chatTest("that is lost stops all writing, to the chat's files and the user's", async (app) => {
    await app.run((turn) => turn.edit('greet.js', 'changed\n'));
    await app.chats.flush();
    claimElsewhere(app.stored('lock'));
    const [{ chat }, folder] = [app, app.stored()];
    const stored = filesIn(folder);
    chat.draft.write('Too late');
    const said = await app.undo().then(
      ({ refused }) => refused[0].reason,
      ({ message }) => message,
    );
    assert.match(said, /opened in another window/);
    await app.chats.dispose();
    assert.deepEqual([filesIn(folder), app.profile.read('greet.js')], [stored, 'changed\n']);
  });
});
