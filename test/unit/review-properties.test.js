const assert = require('node:assert/strict');
const { applyPatch } = require('diff');
const fc = require('fast-check');
const { toFileDiff } = require('../../src/agent/tool-calls/diffs');
const { split } = require('../../src/review/attribution/split');
const { FileView } = require('../../src/review/pending/file-view');
const { historyOf, measure } = require('../../src/review/pending/history');
const { Journal } = require('../../src/review/journal/journal');
const { SEED } = require('../support/properties');

/** Each has a character that is awkward in it: 上 holds a line feed's byte in UTF-16, and the GBK one is no UTF-8. */
const ENCODINGS = {
  utf8: { word: '上', encode: (text) => Buffer.from(text), decode: (bytes) => bytes.toString() },
  bom: {
    word: '上',
    encode: (text) => Buffer.from(`\ufeff${text}`),
    decode: (bytes) => bytes.toString().replace(/^\ufeff/, ''),
  },
  gbk: { word: '\xd7\xa2', encode: (text) => Buffer.from(text, 'latin1'), decode: (bytes) => bytes.toString('latin1') },
  utf16le: {
    word: '上',
    encode: (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    decode: (bytes) => bytes.toString('utf16le').slice(1),
  },
  utf16be: {
    word: '上',
    encode: (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    decode: (bytes) => Buffer.from(bytes).swap16().toString('utf16le').slice(1),
  },
};

const encoding = fc.constantFrom(...Object.keys(ENCODINGS));
const ending = fc.constantFrom('\n', '\n', '\r\n', '\r');
const splice = fc.record({ at: fc.nat(), remove: fc.nat(2), add: fc.array(ending, { maxLength: 3 }) });
const splices = fc.array(splice, { minLength: 1, maxLength: 3 });
const linesOf = (text) => text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];

function edited(text, edits, newWord) {
  const lines = linesOf(text);
  for (const { at, remove, add } of edits)
    lines.splice(at % (lines.length + 1), remove, ...add.map((end) => newWord() + end));
  return lines.join('');
}

const content = (bytes) => ({ bytes, mode: 0o100644 });

/** One file under review, in memory. */
class Bench {
  journal = new Journal();
  versions = [];
  settled = 0;
  words = 0;

  constructor(name, text) {
    Object.assign(this, ENCODINGS[name]);
    this.text = typeof text === 'function' ? text(() => this.newWord('old')) : text;
  }

  get text() {
    return this.decode(this.live.bytes);
  }

  set text(text) {
    this.live = content(this.encode(text));
  }

  async view() {
    const { journal } = this;
    const blobs = { load: async ({ hash }) => this.versions[hash] };
    const history = await historyOf(blobs, journal.withReversals(journal.recordsAt('file')));
    return new FileView('file', this.live, history, ({ id }, key) => !journal.verdictOn([id, key]));
  }

  async hunks() {
    return (await this.view()).hunks;
  }

  /** A word that occurs nowhere else. */
  newWord(author) {
    return `<${author}${this.words++}${this.word}>`;
  }

  wordsOf(author) {
    return this.text.match(new RegExp(`<${author}\\d+${this.word}>`, 'g')) ?? [];
  }

  agent(text) {
    const before = this.live;
    this.text = text;
    const [from, to] = [before, this.live].map((one) => ({
      is: 'present',
      hash: this.versions.push(one) - 1,
      mode: one.mode,
    }));
    const record = { id: this.journal.nextId, path: 'file', before: from, after: to };
    this.journal.add({ is: 'record', record: { ...record, ...measure(record, before, this.live) } });
  }

  idsOf(pieces) {
    this.settled += pieces.length;
    return pieces.map(({ record, key }) => [record.id, key]);
  }

  keep({ pieces }) {
    this.journal.add({ is: 'kept', pieces: this.idsOf(pieces) });
  }

  /** Returns whether it could be. */
  async undo(hunk) {
    const ids = hunk?.id.split(' ');
    const { content: after, pieces } = (await this.view()).without(
      ({ id }, key) => ids?.includes(`${id}:${key}`) ?? true,
    );
    if (pieces.some(({ obstacle }) => obstacle)) return false;
    this.live = after;
    this.journal.add({ is: 'intent', id: 'undo', writes: [{ path: 'file', pieces: this.idsOf(pieces) }] });
    this.journal.add({ is: 'done', id: 'undo', skipped: [] });
    return true;
  }
}

describe('hunks', () => {
  it('undone or kept in any order end at the original or the new bytes, however lines repeat', async () => {
    const text = fc
      .array(fc.constantFrom('a', 'b', '上', '\n', '\n', '\r\n', '\r'), { maxLength: 40, size: 'max' })
      .map((parts) => parts.join(''));
    const property = fc.asyncProperty(
      encoding,
      text,
      text,
      fc.infiniteStream(fc.nat()),
      fc.boolean(),
      async (name, from, to, picks, keeps) => {
        const [before, after] = [from, to].map((each) => each.replaceAll('上', ENCODINGS[name].word));
        const bench = new Bench(name, before);
        bench.agent(after);
        for (let hunks; (hunks = await bench.hunks()).length > 0;) {
          const hunk = hunks[picks.next().value % hunks.length];
          if (keeps) bench.keep(hunk);
          else assert.ok(await bench.undo(hunk));
        }
        assert.equal(bench.text, keeps ? after : before);
        assert.ok(bench.settled <= bench.journal.recordsAt('file')[0].pieces);
      },
    );
    await fc.assert(property, { ...SEED, numRuns: 2000 });
  });
});

describe('review', () => {
  const file = fc.tuple(encoding, fc.array(ending, { minLength: 5, maxLength: 25 }), fc.boolean());
  const benchFor = ([name, endings, isEnded]) =>
    new Bench(name, (word) => endings.map((end) => word() + end).join('') + (isEnded ? '' : word()));
  const moves = (...acts) =>
    fc.array(fc.record({ act: fc.constantFrom(...acts), edits: splices, pick: fc.nat() }), {
      minLength: 3,
      maxLength: 12,
    });
  const runs = { ...SEED, numRuns: Number(process.env.MODEL_RUNS ?? 500) };

  async function play(bench, { act, edits, pick }) {
    const hunks = await bench.hunks();
    const hunk = hunks[pick % hunks.length];
    if (act === 'agent') bench.agent(edited(bench.text, edits, () => bench.newWord('agent')));
    if (act === 'hand') bench.text = edited(bench.text, edits, () => bench.newWord('user'));
    if (act === 'keepHunk' && hunk) bench.keep(hunk);
    if (act === 'undo' || (act === 'undoHunk' && hunk)) await bench.undo(act === 'undo' ? undefined : hunk);
  }

  it("never loses a user's line, in any encoding", async () => {
    const property = fc.asyncProperty(
      file,
      moves('agent', 'agent', 'hand', 'hand', 'keepHunk', 'undoHunk', 'undoHunk', 'undo'),
      async (given, steps) => {
        const bench = benchFor(given);
        for (const step of steps) {
          const mine =
            step.act === 'agent' || step.act === 'hand' ? [] : [...bench.wordsOf('user'), ...bench.wordsOf('old')];
          await play(bench, step);
          assert.deepEqual(
            mine.filter((word) => !bench.text.includes(word)),
            [],
          );
        }
      },
    );
    await fc.assert(property, runs);
  });

  it('ends at the original bytes after any turns and undos', async () => {
    const property = fc.asyncProperty(file, moves('agent', 'agent', 'undoHunk'), async (given, steps) => {
      const bench = benchFor(given);
      const original = bench.live;
      for (const step of steps) await play(bench, step);
      assert.ok(await bench.undo());
      assert.deepEqual([bench.live, await bench.hunks()], [original, []]);
    });
    await fc.assert(property, runs);
  });
});

describe('a change that was seen only after several authors had made it', () => {
  it("never has another author's line put down to an agent", () => {
    const edit = fc.record({ at: fc.nat(), remove: fc.nat(2), add: fc.array(fc.constant('\n'), { maxLength: 3 }) });
    const steps = fc.array(
      fc.tuple(fc.constantFrom('a', 'b', 'user'), fc.array(edit, { minLength: 1, maxLength: 2 })),
      { minLength: 1, maxLength: 4 },
    );
    const property = fc.property(steps, (all) => {
      const bench = new Bench('utf8', (word) => Array.from({ length: 12 }, () => `${word()}\n`).join(''));
      const before = bench.live;
      const claims = ['a', 'b'].map((name) => ({ claimant: { name }, diffs: [], removed: new Set() }));
      for (const [author, edits] of all) {
        const oldText = bench.text;
        bench.text = edited(oldText, edits, () => bench.newWord(author));
        const claim = claims.find(({ claimant }) => claimant.name === author);
        claim?.diffs.push(toFileDiff({ path: 'file', oldText, newText: bench.text }, 'edit'));
        for (const line of linesOf(oldText)) if (!bench.text.includes(line)) claim?.removed.add(line);
      }
      let last = before;
      for (const { share, content: now } of split(
        before,
        bench.live,
        claims.filter(({ diffs }) => diffs.length > 0),
      )) {
        const [was, is] = [last, now].map(({ bytes }) => linesOf(bytes.toString()));
        const claim = claims.find(({ claimant }) => claimant === share);
        assert.deepEqual(
          is.filter((line) => claim && !was.includes(line) && !line.startsWith(`<${share.name}`)),
          [],
        );
        assert.deepEqual(
          was.filter((line) => claim && !is.includes(line) && !claim.removed.has(line)),
          [],
        );
        last = now;
      }
      assert.deepEqual(last, bench.live);
    });
    fc.assert(property, { ...SEED, numRuns: 2000 });
  });

  it('tells a hand-written line from the edit beside it, also when other edits of the file are seen by other looks', () => {
    const content = (...lines) => ({ bytes: Buffer.from(lines.map((line) => `${line}\n`).join('')), mode: 0o100644 });
    const versions = [
      content('a', 'z'),
      content('draft', 'a', 'z'),
      content('draft', 'a', 'user', 'z'),
      content('draft', 'a', 'user', 'first', 'z'),
      content('draft', 'a', 'user', 'second', 'z'),
      content('draft', 'a', 'user', 'second', 'z', 'later'),
    ];
    const diffs = [1, 3, 4, 5].map((index) =>
      toFileDiff({ path: 'a', oldText: `${versions[index - 1].bytes}`, newText: `${versions[index].bytes}` }, 'edit'),
    );
    const claimant = {};
    assert.deepEqual(split(versions[1], versions[4], [{ claimant, diffs }]), [
      { share: 'rest', content: versions[2] },
      { share: claimant, content: versions[4] },
    ]);
  });
});

describe("the patch of an agent's edit", () => {
  it('turns the old text into the new one at the lines that it names', () => {
    const lines = (maxLength) => fc.array(fc.constantFrom('a\n', 'b\n', 'c\n', '\n', 'd'), { maxLength, size: 'max' });
    const property = fc.property(lines(9), lines(3), lines(3), lines(9), (head, was, is, tail) => {
      const [oldText, newText] = [was, is].map((middle) => [head, middle, tail].flat().join(''));
      fc.pre(oldText !== newText && oldText !== '' && newText !== '');
      const { patch } = toFileDiff({ path: 'a', oldText, newText }, 'edit');
      const [, start] = /^@@ -(\d+)/.exec(patch);
      const first = patch.split('\n').find((line) => /^[ -]/.test(line));
      assert.equal(oldText.split('\n')[start - 1], first.slice(1));
      assert.equal(applyPatch(oldText, `${patch}\n`), newText);
    });
    fc.assert(property, { ...SEED, numRuns: 1000 });
  });
});
