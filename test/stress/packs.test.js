const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { Blobs, MissingCopy } = require('../../src/checkout/blobs');
const { chatTest } = require('../support/headless');
const { filesIn, packsIn, pruneFully } = require('../support/stored');

const NOISE_BYTES = 300_000;
const noise = (bytes = NOISE_BYTES) => randomBytes(bytes);
const sizeOfPacks = ({ storage }) => packsIn(storage).reduce((sum, pack) => sum + fs.statSync(pack).size, 0);

describe('a pack', () => {
  const contents = ['first', 'second', 'third'].map((word) => Buffer.from(`${word}\n`.repeat(3)));
  let storage, pack, whole, hashes, ends;

  async function store(blobs, bytes) {
    await blobs.packs.refresh();
    const batch = blobs.batch();
    const hash = batch.add(bytes);
    await batch.commit();
    return hash;
  }

  /** Whether a new window can read each content. It never gets wrong bytes, nor counts on what it cannot read. */
  async function readable() {
    const blobs = new Blobs(storage);
    await blobs.packs.refresh();
    const found = [];
    for (const [index, hash] of hashes.entries()) {
      const isCountedOn = blobs.has(hash);
      const bytes = await blobs.read(hash).catch((error) => assert.ok(error instanceof MissingCopy, error));
      assert.deepEqual(bytes, isCountedOn ? contents[index] : undefined);
      found.push(isCountedOn);
    }
    return found;
  }

  beforeEach(async () => {
    storage = fs.mkdtempSync(path.join(os.tmpdir(), 'cursor-acp-'));
    const blobs = new Blobs(storage);
    [hashes, ends] = [[], []];
    for (const bytes of contents) {
      hashes.push(await store(blobs, bytes));
      ends.push(sizeOfPacks({ storage }));
    }
    [pack] = packsIn(storage);
    whole = fs.readFileSync(pack);
  });

  afterEach(() => fs.rmSync(storage, { recursive: true }));

  it('that is cut at any byte has all that was written before', async () => {
    for (let length = 0; length <= whole.length; length++) {
      fs.writeFileSync(pack, whole.subarray(0, length));
      assert.deepEqual(
        await readable(),
        ends.map((end) => end <= length),
        `at ${length}`,
      );
    }
  });

  it('that has a wrong byte anywhere loses only that block', async () => {
    for (let at = 0; at < whole.length; at++) {
      fs.writeFileSync(pack, whole.with(at, whole[at] ^ 0xff));
      const harmed = ends.findIndex((end) => at < end);
      assert.deepEqual(
        await readable(),
        ends.map((_, index) => index !== harmed),
        `at ${at}`,
      );
    }
  });

  it('is followed by another window while it grows', async () => {
    const reader = new Blobs(storage);
    fs.truncateSync(pack);
    for (const [at, byte] of whole.entries()) {
      fs.appendFileSync(pack, Buffer.of(byte));
      await reader.packs.refresh();
      assert.deepEqual(
        hashes.map((hash) => reader.has(hash)),
        ends.map((end) => end <= at + 1),
      );
    }
  });

  it('is given again what it has lost, and nothing else', async () => {
    fs.truncateSync(pack, whole.length - 1);
    const blobs = new Blobs(storage);
    for (const bytes of contents) await store(blobs, bytes);
    assert.deepEqual(await readable(), [true, true, true]);
    assert.equal(sizeOfPacks({ storage }), whole.length - 1 + ends[2] - ends[1]);
  });

  it('that could not be read for a moment is not taken for damaged', async () => {
    const blobs = new Blobs(storage);
    await blobs.packs.refresh();
    assert.equal(blobs.has(hashes[0]), true);
    fs.renameSync(path.dirname(pack), path.join(storage, 'away'));
    for (const hash of hashes) assert.equal(await blobs.packs.read(hash), undefined);
    fs.renameSync(path.join(storage, 'away'), path.dirname(pack));
    for (const [index, hash] of hashes.entries()) assert.deepEqual(await blobs.read(hash), contents[index]);
  });
});

describe('pruning', () => {
  async function removeNoise(app, name) {
    const bytes = noise();
    app.profile.write(name, bytes);
    await app.run((turn, name) => turn.shell(`rm ${name}`, { ask: false }).then(() => {}), name);
    return bytes;
  }

  chatTest("frees a chat's part of a pack when the chat is deleted, and not before", async (app) => {
    await removeNoise(app, 'first');
    const first = app.chat;
    await first.changes.keep([{ path: 'first' }]);
    app.chats.create();
    const second = await removeNoise(app, 'second');
    await app.chats.close(first);
    assert.equal(packsIn(app.storage).length, 1);
    await pruneFully(app);
    assert.ok(sizeOfPacks(app) > 2 * NOISE_BYTES, 'a rewind needs what was kept');

    await app.history.delete(first.id);
    await app.pruner.run();
    assert.ok(sizeOfPacks(app) > 2 * NOISE_BYTES, 'another window may be about to name what is recent');
    await pruneFully(app);
    assert.ok(sizeOfPacks(app) < 1.1 * NOISE_BYTES);
    await app.undo();
    assert.ok(fs.readFileSync(app.profile.file('second')).equals(second));

    await app.history.delete(app.chat.id);
    await pruneFully(app);
    assert.deepEqual(packsIn(app.storage), []);
  });

  chatTest('spares what a damaged journal may need until its chat is deleted', async (app) => {
    await removeNoise(app, 'noise');
    const file = app.stored('journal');
    await app.reload(() => fs.truncateSync(file));
    await app.chats.flush();
    await pruneFully(app);
    assert.ok(sizeOfPacks(app) > NOISE_BYTES);
    await app.history.delete(app.chat.id);
    await pruneFully(app);
    assert.deepEqual(packsIn(app.storage), []);
  });

  chatTest('keeps the snapshot of a turn that is running in another window', async (app) => {
    const before = filesIn(app.folder);
    app.start((turn) => turn.shell('rm greet.js').then(() => {}));
    await app.decision();
    await app.chats.flush();
    app.newWindow();
    await pruneFully(app);
    await app.choose('allow-once');
    await app.idle();
    await app.undo();
    assert.deepEqual(filesIn(app.folder), before);
  });

  chatTest('merges the small packs of many windows', async (app) => {
    const before = filesIn(app.folder);
    for (let window = 0; window < 10; window++) {
      app.profile.write('mine', `${window}\n`);
      await app.reload();
      await app.attributors.of(app.folder).scan();
      if (window === 0) await app.run((turn) => turn.edit('greet.js', 'changed\n'));
    }
    assert.ok(packsIn(app.storage).length >= 10);
    await pruneFully(app);
    assert.ok(packsIn(app.storage).length <= 2);
    await app.undo();
    assert.deepEqual(filesIn(app.folder), { ...before, mine: '9\n' });
  });
});

describe('two windows', () => {
  chatTest('store a file once', async (app) => {
    app.profile.write('noise', noise());
    await app.run(() => {});
    app.chats = app.newWindow();
    await app.run((turn) => turn.shell('rm noise', { ask: false }).then(() => {}));
    assert.deepEqual((await app.undo()).done, ['noise']);
    assert.ok(sizeOfPacks(app) < 1.1 * NOISE_BYTES);
  });

  chatTest('store again what the other has pruned', async (app) => {
    const before = filesIn(app.folder);
    await app.run(() => {});
    await app.history.delete(app.chat.id);
    app.newWindow();
    await pruneFully(app);
    assert.deepEqual(packsIn(app.storage), []);
    await app.run((turn) => turn.edit('greet.js', 'changed\n'));
    await app.undo();
    assert.deepEqual(filesIn(app.folder), before);
  });

  chatTest('lose nothing when both prune while one works', async (app) => {
    const GRACE_MS = 300;
    const versions = [];
    const pruners = [app.pruner, (app.newWindow(), app.pruner)];
    const retired = new Set();
    let isWorking = true;
    const pruning = pruners.map(async (pruner) => {
      while (isWorking) await pruner.run(GRACE_MS);
    });
    try {
      while (retired.size < 3) {
        app.profile.write('waste', noise(1000));
        versions.push(noise(1000).toString('hex'));
        await app.run((turn, text) => turn.edit('a', text), versions.at(-1));
        await app.chats.flush();
        for (const pack of packsIn(app.storage)) if (pack.endsWith('.retired')) retired.add(pack);
        // Only a pack that has been left alone is pruned.
        for (const pack of packsIn(app.storage)) if (pack.endsWith('.pack')) backdate(pack);
      }
    } finally {
      isWorking = false;
      await Promise.all(pruning);
    }
    await pruneFully(app);
    await app.reload();
    for (let turn = versions.length - 1; turn > 0; turn--) {
      const { id } = app.entries('user')[turn];
      await app.rewind(id, [{ path: 'a' }]);
      assert.equal(app.profile.read('a'), versions[turn - 1]);
    }
  });
});

function backdate(pack) {
  try {
    fs.utimesSync(pack, 1, 1);
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
  }
}
