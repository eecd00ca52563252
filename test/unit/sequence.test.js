// Attribution alone, on made-up events and a made-up clock.
const assert = require('node:assert/strict');
const fc = require('fast-check');
const { Snapshot } = require('../../src/checkout/snapshots/snapshot');
const { Sequence } = require('../../src/review/attribution/sequence');
const { SEED } = require('../support/properties');

const AFTERMATH = 2000;
const [chat, path] = [fc.constantFrom('A', 'B'), fc.constantFrom('a', 'b', 'dir/c')];
const step = fc.record({
  act: fc.constantFrom('command', 'edit', 'end', 'end', 'write', 'write', 'userWrite', 'save', 'scan', 'failedScan'),
  chat,
  path,
  pause: fc.constantFrom(1, 1, 40, 900, 3000),
});

/** Plays steps, and knows who really wrote what. Each chat has one call at a time. */
class World {
  sequence = new Sequence();
  /** By version, its true author. */
  authors = [];
  disk = new Map();
  seen = new Map();
  calls = new Map();
  handedOut = [];
  count = 0;

  constructor(epoch) {
    this.epoch = this.time = epoch;
    this.from = { at: epoch, positions: {} };
  }

  play(steps) {
    for (const { act, pause, ...rest } of steps) {
      this.time += pause;
      this[act](rest);
    }
    for (const name of [...this.calls.keys()]) this.end({ chat: name });
    this.time += AFTERMATH + 1;
    this.scan();
    return this;
  }

  command({ chat: subscriber }, files = new Map()) {
    if (this.calls.has(subscriber)) return;
    const kind = files.size > 0 ? 'edit' : 'command';
    this.calls.set(subscriber, { id: `${this.count++}`, subscriber, kind, files, since: this.time });
    this.sequence.apply({ is: 'call', activity: this.calls.get(subscriber) });
  }

  edit(given) {
    this.command(given, new Map([[given.path, []]]));
  }

  end({ chat: subscriber }) {
    const call = this.calls.get(subscriber);
    if (!this.calls.delete(subscriber)) return;
    const lingersUntil = this.time + (call.kind === 'command' ? AFTERMATH : 0);
    this.sequence.apply({ is: 'call', activity: { ...call, endedAt: this.time, lingersUntil } });
    if (call.kind === 'command') this.lingersUntil = lingersUntil;
    this.scan();
  }

  write({ chat: subscriber, path: name }) {
    const call = this.calls.get(subscriber);
    if (call) this.put([...call.files.keys()][0] ?? name, call);
  }

  userWrite({ path: name }) {
    const isQuiet =
      ![...this.calls.values()].some(({ kind }) => kind === 'command') && !(this.time <= this.lingersUntil);
    this.put(name, { kind: isQuiet ? 'userAlone' : 'user' });
  }

  save({ path: name }) {
    const saved = name.split('/')[0];
    this.scan();
    this.sequence.apply({ is: 'saving', path: saved, at: this.time });
    this.put(name, { kind: 'save' });
    this.scan();
    this.sequence.apply({ is: 'saved', path: saved });
  }

  put(name, author) {
    this.disk.set(name, { version: this.authors.push(author) - 1, changedAt: this.time });
  }

  /** The disk is full, so nothing of it goes on record. */
  failedScan() {
    const { sequence, from, time } = this;
    sequence.apply({ is: 'scanBegan', at: time });
    const differences = [...this.disk]
      .filter(([name, { version }]) => this.seen.get(name) !== version)
      .map(([name, { version, changedAt }]) => ({
        path: name,
        before: { is: 'present', hash: this.seen.get(name) },
        after: { is: 'present', hash: version },
        changedAt,
      }));
    for (const { path: name, after } of differences) this.seen.set(name, after.hash);
    this.from = { at: time, positions: {} };
    const scan = { differences, from, to: this.from, snapshot: new Snapshot(), isWhole: true };
    return sequence.apply({ is: 'scanned', scan, at: time });
  }

  scan() {
    const { attributedChanges, edits } = this.failedScan();
    for (const { path: name, before, after, by, changedAt } of [...attributedChanges.values()].flat()) {
      const named = edits.filter(({ files }) => files.has(name)).map(({ id }) => id);
      const suspects = by.activities?.map(({ id }) => id) ?? [];
      const verdict = by.activities ? (by.isUnknown ? 'unknown' : 'command') : by;
      const versions = { before: before.hash, after: after.hash };
      this.handedOut.push({ name, ...versions, verdict, suspects, named, at: changedAt - this.epoch });
    }
    this.sequence.apply({ is: 'recorded', unclaimed: [] });
  }
}

function forAllStories(check) {
  const property = fc.property(fc.array(step, { maxLength: 40, size: 'max' }), (steps) => {
    check(new World(0).play(steps), steps);
  });
  fc.assert(property, { ...SEED, numRuns: 500 });
}

describe('the sequence of events in a folder', () => {
  it("hands out each file's versions once and in order, and keeps nothing", () => {
    forAllStories(({ handedOut, disk, sequence }) => {
      const last = new Map();
      for (const { name, before, after } of handedOut) {
        assert.equal(before, last.get(name));
        last.set(name, after);
      }
      assert.deepEqual(last, new Map([...disk].map(([name, { version }]) => [name, version])));
      assert.deepEqual([sequence.hasCalls, sequence.isHolding], [false, false]);
    });
  });

  it("never hides a call's write, nor gives it to another chat alone", () => {
    forAllStories(({ handedOut, authors }) => {
      for (const { after, suspects, named } of handedOut) {
        const { kind, id } = authors[after];
        if (kind === 'command') assert.ok(suspects.includes(id));
        if (kind === 'edit') assert.ok(named.includes(id));
      }
    });
  });

  it('leaves to the user what is saved in the editor, or written while no command can be', () => {
    forAllStories(({ handedOut, authors }) => {
      for (const { after, verdict } of handedOut) {
        const wanted = { save: 'userInEditor', userAlone: 'user' }[authors[after].kind];
        assert.equal(verdict, wanted ?? verdict);
      }
    });
  });

  it('gives the same answers wherever the clock stands', () => {
    forAllStories(({ handedOut }, steps) => assert.deepEqual(new World(1.7e12).play(steps).handedOut, handedOut));
  });

  it('gives a command what the scan after its end finds, though the disk dates that a little later', () => {
    const world = new World(0);
    world.command({ chat: 'A' });
    world.time = 2030;
    world.write({ chat: 'A', path: 'a' });
    world.sequence.apply({ is: 'call', activity: { ...world.calls.get('A'), endedAt: 2000, lingersUntil: 2000 } });
    world.scan();
    assert.equal(world.handedOut[0].verdict, 'command');
  });

  it("calls a write in a command's aftermath unknown, and a later one the user's", () => {
    const acts = [
      ['command', 1],
      ['end', 1],
      ['userWrite', 900],
      ['scan', 1],
      ['userWrite', 3000],
    ];
    const { handedOut } = new World(0).play(acts.map(([act, pause]) => ({ act, pause, chat: 'A', path: 'a' })));
    assert.deepEqual(
      handedOut.map(({ verdict }) => verdict),
      ['unknown', 'user'],
    );
  });
});
