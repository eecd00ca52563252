const assert = require('node:assert/strict');
const { merge } = require('../../src/review/merge');

const file = (text, encoding) => (text === null ? null : { bytes: Buffer.from(text, encoding), mode: 0o100644 });
function merged(...texts) {
  const result = merge(...texts.map((text) => file(text, 'latin1')));
  return result.isClean
    ? (result.content?.bytes.toString('latin1') ?? null)
    : { marked: result.marked?.bytes.toString() };
}

describe('a three-way merge', () => {
  it('takes the changes of both sides, in any encoding and with our line endings', () => {
    assert.equal(merged('a\nb\nc\n', 'A\nb\nc\n', 'a\nB\nc\nd\n'), 'A\nB\nc\nd\n');
    assert.equal(merged('a\nb\n', '\xe9\r\nb\r\n', 'a\nb\n\xd6\xd0\n'), '\xe9\r\nb\r\n\xd6\xd0\r\n');
    assert.equal(merged('a\r\n', 'a\n', null), null);
    const wide = merge(...['a\nb\nc\n', '中\nb\nc\n', 'a\nb\n文\n'].map((text) => file(`\uFEFF${text}`, 'utf16le')));
    assert.equal(wide.content.bytes.toString('utf16le'), '\uFEFF中\nb\n文\n');
  });

  it('makes no change twice', () => {
    assert.equal(merged('a\nb\nc\n', 'a\nnew\nb\nC\n', 'a\nnew\nb\nc\n'), 'a\nnew\nb\nC\n');
    assert.equal(merged('a\nb\n', 'a\nnew\nB\n', 'a\nnew\nb\n'), 'a\nnew\nB\n');
    const code = (names) => [...names].map((name) => `function ${name}() {\n  work();\n}\n\n`).join('');
    assert.equal(merged(code('abcde'), code('aMbcAde'), code('abcAde')), code('aMbcAde'));
    const partly = merged(code('abcdefg'), code('aMbcAdefg'), code('abcAdefgZ'));
    assert.ok(partly.marked ?? partly === code('aMbcAdefgZ'));
  });

  it('marks a conflict, and has no markers for what is no text', () => {
    assert.deepEqual(merged('a\nb', 'a\nmine', 'a\ntheirs'), {
      marked: 'a\n<<<<<<< project\nmine\n=======\ntheirs\n>>>>>>> worktree\n',
    });
    for (const sides of [
      ['\0a', '\0b', '\0c'],
      ['a\n', null, 'b\n'],
      ['a\n', 'b\n', null],
    ])
      assert.deepEqual(merged(...sides), { marked: undefined });
    assert.ok(merged(null, 'mine\n', 'theirs\n').marked);
  });

  it('loses no new line of either side, and brings back no removed one', () => {
    let seed = 1;
    const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
    const base = Array.from({ length: 12 }, (_, line) => `line ${line}\n`);
    const edited = (who) =>
      base.flatMap(
        (line, nth) => [[], [`${who} ${nth}\n`], [line, `${who} ${nth}\n`]][Math.floor(random() * 20)] ?? line,
      );
    for (let run = 0; run < 2000; run++) {
      const [ours, theirs] = [edited('ours'), edited('theirs')];
      const result = merged(...[base, ours, theirs].map((lines) => lines.join('')));
      const wanted = [...new Set([...ours, ...theirs])].filter(
        (line) => !base.includes(line) || (ours.includes(line) && theirs.includes(line)),
      );
      const lines = (result.marked ?? result).split(/(?<=\n)/);
      if (result.marked)
        assert.deepEqual(
          wanted.filter((line) => !lines.includes(line)),
          [],
        );
      else assert.deepEqual(lines.toSorted(), wanted.toSorted());
    }
  });
});
