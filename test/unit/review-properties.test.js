const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const fc = require('fast-check');
const { FolderSnapshots } = require('../../src/checkout/snapshots');
const { Comparison } = require('../../src/review/hunks');
const { Ledger } = require('../../src/review/ledger');
const { Review } = require('../../src/review/review');
const { filesToRewind } = require('../../src/review/rewind');
const { TurnRecorder } = require('../../src/review/turn-recorder');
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

describe('hunks', () => {
  it('undone or kept in any order end at the original or the new bytes, however lines repeat', () => {
    const text = fc
      .array(fc.constantFrom('a', 'b', '上', '\n', '\n', '\r\n', '\r'), { maxLength: 40, size: 'max' })
      .map((parts) => parts.join(''));
    const property = fc.property(
      encoding,
      text,
      text,
      fc.infiniteStream(fc.nat()),
      fc.boolean(),
      (name, from, to, picks, keeps) => {
        const content = (bytes) => ({ bytes, mode: 0o100644 });
        const ends = [from, to].map((each) => ENCODINGS[name].encode(each.replaceAll('上', ENCODINGS[name].word)));
        let [before, after] = ends;
        for (let round = 0; !before.equals(after); round++) {
          assert.ok(round < 99);
          const comparison = Comparison.of(content(before), content(after), content(after));
          const hunk = comparison.hunks[picks.next().value % comparison.hunks.length];
          assert.equal(hunk.conflict, false);
          if (keeps) before = comparison.beforeWith(hunk);
          else after = comparison.liveWithout([hunk]);
        }
        assert.deepEqual(before, ends[keeps ? 1 : 0]);
      },
    );
    fc.assert(property, SEED);
  });
});

/** One file under review, on a real disk. Each line that anyone writes is a word that occurs nowhere else. */
class Bench {
  ledger = new Ledger();
  words = 0;

  constructor(root, { word, encode, decode }, endings, isEnded) {
    this.file = path.join(root, 'project', '文 件');
    Object.assign(this, { word, encode, decode });
    fs.mkdirSync(path.dirname(this.file), { recursive: true });
    this.text = endings.map((end) => this.newWord('old') + end).join('') + (isEnded ? '' : this.newWord('old'));
    this.snapshots = new FolderSnapshots(path.dirname(this.file), path.join(root, 'store'), async () => ['文 件']);
  }

  get review() {
    return new Review(this.ledger, this.snapshots, { read: async () => undefined }, () => {});
  }

  get bytes() {
    return fs.readFileSync(this.file);
  }

  get text() {
    return this.decode(this.bytes);
  }

  set text(text) {
    fs.writeFileSync(this.file, this.encode(text));
  }

  newWord(author) {
    return `<${author}${this.words++}${this.word}>`;
  }

  wordsOf(author) {
    return new Set(this.text.match(new RegExp(`<${author}\\d+${this.word}>`, 'g')));
  }

  async agent(edits) {
    const step = { id: 'turn', kind: 'turn', changes: [] };
    this.ledger.steps.push(step);
    const recorder = new TurnRecorder(this.snapshots, this.ledger, step, await this.snapshots.take());
    this.text = edited(this.text, edits, () => this.newWord('agent'));
    await recorder.scan();
  }

  hand(edits) {
    this.text = edited(this.text, edits, () => this.newWord('user'));
  }

  async act(name, pick) {
    const hunks = await this.review.hunksOf('文 件');
    const id = hunks[pick % hunks.length]?.id;
    const turns = this.ledger.steps.flatMap(({ kind }, index) => (kind === 'turn' ? [index] : []));
    const from = turns[pick % turns.length] ?? 0;
    return {
      keepHunk: () => this.review.keepHunk('文 件', id ?? ''),
      undoHunk: () => this.review.undoHunk('文 件', id ?? ''),
      undo: () => this.review.undo(['文 件']),
      rewind: () => this.review.rewind(filesToRewind(this.ledger.steps, from), from),
      reload: () => void (this.ledger = new Ledger(this.ledger.toJson())),
    }[name]();
  }
}

describe('review', () => {
  let root;
  before(() => (root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cursor-acp-')))));
  after(() => fs.rmSync(root, { recursive: true }));

  const file = fc.tuple(encoding, fc.array(ending, { minLength: 5, maxLength: 25 }), fc.boolean());
  const benchFor = ([name, endings, isEnded]) =>
    new Bench(fs.mkdtempSync(path.join(root, 'run-')), ENCODINGS[name], endings, isEnded);
  const move = (...acts) =>
    fc.record({ act: fc.constantFrom(...acts), edits: splices, pick: fc.nat(), takeBack: fc.boolean() });
  const moves = (...acts) => fc.array(move(...acts), { minLength: 3, maxLength: 12 });
  const runs = { ...SEED, numRuns: Number(process.env.PROPERTY_RUNS ?? 60) };

  it("never loses a user's line, refuses without a trace, and can take back every undo", async () => {
    const acts = moves(
      'agent',
      'agent',
      'hand',
      'hand',
      'keepHunk',
      'undoHunk',
      'undoHunk',
      'undo',
      'rewind',
      'reload',
    );
    const property = fc.asyncProperty(file, acts, async (given, steps) => {
      const bench = benchFor(given);
      for (const { act, edits, pick, takeBack } of steps) {
        if (act === 'agent' || act === 'hand') {
          await bench[act](edits);
          continue;
        }
        const [bytes, mine] = [bench.bytes, [...bench.wordsOf('user'), ...bench.wordsOf('old')]];
        const outcome = await bench.act(act, pick);
        assert.deepEqual(
          mine.filter((word) => !bench.text.includes(word)),
          [],
        );
        assert.ok(outcome?.refused.every(({ conflict }) => conflict) ?? true);
        if (outcome?.stepId && takeBack) await bench.review.redo();
        if (!outcome?.stepId || takeBack) assert.deepEqual(bench.bytes, bytes);
      }
    });
    await fc.assert(property, runs);
  });

  it('ends at the original bytes after any turns and undos', async () => {
    const property = fc.asyncProperty(
      file,
      moves('agent', 'agent', 'undoHunk', 'reload'),
      fc.constantFrom('undo', 'rewind'),
      async (given, steps, last) => {
        const bench = benchFor(given);
        const original = bench.bytes;
        for (const { act, edits, pick } of steps) await (act === 'agent' ? bench.agent(edits) : bench.act(act, pick));
        await bench.act(last, 0);
        assert.deepEqual([bench.bytes, bench.ledger.pending.size], [original, 0]);
      },
    );
    await fc.assert(property, runs);
  });
});
