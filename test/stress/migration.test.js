const assert = require('node:assert/strict');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { setImmediate: nextTurn } = require('node:timers/promises');
const { chatTest } = require('../support/headless');
const { filesIn, format1, pruneFully, setFiles } = require('../support/stored');

const { beforeTurns, now } = format1;
const [original] = beforeTurns;
/** The first of its two hunks was kept. */
const halfKept = original.half.replace('1', 'one');
const allUndone = { ...original, kept: now.kept, half: halfKept };
const hasLooseCopies = (app) => fs.existsSync(path.join(app.storage, 'snapshots'));

const STAGES = {
  'just opened': async () => {},
  'migrated and packed': async (app) => {
    await app.reload();
    await pruneFully(app);
    await app.reload();
    const names = fs.readdirSync(app.stored()).sort();
    assert.deepEqual(names, ['journal', 'lock', 'meta.json', 'state.json', 'transcript.jsonl']);
    assert.deepEqual([(await app.store.list())[0].format, hasLooseCopies(app)], [3, false]);
  },
};

async function rewindTo(app, nth) {
  const { id } = app.entries('user')[nth];
  const { files, refused } = await app.chat.changes.rewinds.preview(id);
  assert.deepEqual([refused, (await app.rewind(id, files)).refused], [[], []]);
}

for (const [stage, reach] of Object.entries(STAGES)) {
  describe(`a chat of format 1, ${stage}`, () => {
    const migratedTest = (title, test) =>
      chatTest(title, async (app) => {
        format1.install(app);
        await format1.open(app);
        await reach(app);
        await test(app);
      });

    migratedTest('has its messages, its changes and their authors', async (app) => {
      assert.deepEqual(app.texts('user'), ['First', 'Second', 'Third']);
      assert.deepEqual(app.texts('notice'), ['This turn was cut off before it finished.']);
      assert.deepEqual(
        app.entries('changes').map(({ files }) => files),
        [4, 6, 2],
      );
      assert.deepEqual([app.pending, filesIn(app.folder)], [format1.pending, now]);
      assert.match(app.chat.changes.briefing.attachments[0].text, /^I undid the changes to undone\.$/);
    });

    migratedTest('undoes all but what was kept, and redoes that', async (app) => {
      assert.deepEqual((await app.undo()).refused, []);
      assert.deepEqual([filesIn(app.folder), app.profile.has('new'), app.pending], [allUndone, false, {}]);
      await app.chat.changes.redo();
      assert.deepEqual([filesIn(app.folder), app.pending], [now, format1.pending]);
    });

    migratedTest("leaves what may be the user's when only edits are undone", async (app) => {
      await app.undoEdits();
      assert.deepEqual(filesIn(app.folder), { ...allUndone, mixed: now.mixed, other: now.other, late: now.late });
      assert.deepEqual(app.pending, { mixed: 'mixed', other: 'unknown', late: 'unknown' });
    });

    migratedTest('redoes the undo that it had stored, and no other', async (app) => {
      await app.chat.changes.redo();
      assert.deepEqual(filesIn(app.folder), { ...now, undone: original.undone.replace('9', 'nine') });
      assert.deepEqual(app.pending, { ...format1.pending, undone: 'edit' });
      await assert.rejects(app.chat.changes.redo(), /nothing to redo/);
    });

    migratedTest('rewinds to before each of its turns', async (app) => {
      for (const [nth, files] of beforeTurns.entries()) {
        await rewindTo(app, nth);
        assert.deepEqual(filesIn(app.folder), files);
        await app.chat.changes.redo();
        assert.deepEqual([filesIn(app.folder), app.pending], [now, format1.pending]);
      }
    });
  });
}

/** Returns the version that names the copy. */
function storeLoose({ storage }, text) {
  const hash = createHash('sha256').update(text).digest('hex');
  const folder = path.join(storage, 'snapshots', 'checkout', 'blobs', hash.slice(0, 2));
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, hash.slice(2)), text);
  return { is: 'present', hash, mode: 0o100644 };
}

/** What a kill could leave in a folder: its files after each step of a task. */
async function statesDuring(folder, task) {
  const states = new Map();
  let isDone = false;
  const done = task().finally(() => (isDone = true));
  while (!isDone) {
    try {
      const files = filesIn(folder);
      const lasting = Object.entries(files).filter(([name]) => !name.endsWith('.tmp'));
      states.set(JSON.stringify(lasting.sort()), files);
    } catch (error) {
      if (error.code !== 'ENOENT') throw error;
    }
    await nextTurn();
  }
  await done;
  return [...states.values()];
}

describe('the migration from format 1', () => {
  chatTest('packs the copies of a chat that is not opened, with those of its cut-off turn', async (app) => {
    format1.install(app);
    assert.equal(hasLooseCopies(app), true);
    await pruneFully(app);
    assert.equal(hasLooseCopies(app), false);
    await format1.open(app);
    await app.undo();
    assert.deepEqual(filesIn(app.folder), allUndone);
  });

  for (const [what, pattern] of [
    ['copy', /"hash":"(\w)/],
    ['snapshot', /"snapshot":"(\w)/],
  ]) {
    chatTest(`keeps the loose copies if the hash of a ${what} has a wrong character`, async (app) => {
      format1.install(app);
      const file = app.stored('changes.json', format1.id);
      const wrong = (match, digit) => match.slice(0, -1) + (digit === '0' ? '1' : '0');
      fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(pattern, wrong));
      await pruneFully(app);
      assert.equal(hasLooseCopies(app), true);
    });
  }

  for (const [how, first] of [
    ['as it was made', (change) => change],
    ['as what is left of it', (change) => ({ ...change, origin: 'mixed' })],
  ]) {
    chatTest(`puts a change that is listed ${how} before a rewound one that is redone`, async (app) => {
      format1.install(app);
      const [one, two, three] = ['1', '2', '3'].map((text) => storeLoose(app, `${text}\n`));
      const change = (before, after) => ({
        path: 'a',
        before,
        after,
        origin: 'agent',
        added: 1,
        removed: 1,
        toolIds: [],
      });
      const steps = [
        { id: 'first', kind: 'turn', changes: [change(one, two)] },
        { id: 'second', kind: 'turn', changes: [change(two, three)] },
        { id: 'rewind', kind: 'undo', changes: [{ ...change(three, two), firstStep: 1 }] },
      ];
      const pending = [{ ...first(change(one, two)), firstStep: 0, lastStep: 2 }];
      fs.writeFileSync(app.stored('changes.json', format1.id), JSON.stringify({ steps, pending, notes: [] }));
      setFiles(app.folder, { a: '2\n' });
      await format1.open(app);
      await app.chat.changes.redo();
      assert.equal(app.profile.read('a'), '3\n');
      assert.deepEqual([(await app.undo()).refused, app.profile.read('a')], [[], '1\n']);
    });
  }

  chatTest('goes on from wherever a kill leaves it', async (app) => {
    format1.install(app);
    const states = await statesDuring(app.storage, async () => {
      await format1.open(app);
      await app.chats.flush();
      await pruneFully(app);
    });
    const inChat = (files, name) => files[`chats/${format1.id}/${name}`];
    assert.ok(states.some((files) => inChat(files, 'journal') && inChat(files, 'changes.json')));
    for (const [index, files] of states.entries()) {
      if (inChat(files, 'journal')) assert.equal(JSON.parse(inChat(files, 'meta.json')).format, 3);
      await app.reload(() => {
        setFiles(app.storage, files);
        setFiles(app.folder, now);
        // It is mostly empty folders, which a state leaves out.
        fs.rmSync(path.join(app.storage, 'empty-repository'), { recursive: true, force: true });
        if (inChat(files, 'lock')) fs.utimesSync(app.stored('lock', format1.id), 1, 1);
      });
      await format1.open(app);
      await app.chats.flush();
      await pruneFully(app);
      assert.deepEqual([app.pending, hasLooseCopies(app)], [format1.pending, false], `state ${index}`);
      assert.doesNotMatch(app.texts('notice').join(), /damaged/);
      await rewindTo(app, 0);
      assert.deepEqual(filesIn(app.folder), original, `state ${index}`);
    }
  });
});
