const assert = require('node:assert/strict');
const { Git } = require('../../src/files/git');
const { merge } = require('../../src/review/merge');
const { Profile } = require('../support/profile');

const git = new Git(() => ({ platform: process.platform, home: profile.home, env: profile.env }));
let profile;

const file = (text, encoding) => (text === null ? null : { bytes: Buffer.from(text, encoding), mode: 0o100644 });
async function merged(...texts) {
  const result = await merge(git, ...texts.map((text) => file(text, 'latin1')));
  return result.isClean
    ? (result.content?.bytes.toString('latin1') ?? null)
    : { marked: result.marked?.bytes.toString() };
}

describe('a three-way merge', () => {
  before(() => (profile = Profile.create()));
  after(() => profile.remove());

  it('takes the changes of both sides, in any encoding and with our line endings', async () => {
    assert.equal(await merged('a\nb\nc\n', 'A\nb\nc\n', 'a\nb\nC\nd\n'), 'A\nb\nC\nd\n');
    assert.equal(await merged('a\nb\n', '\xe9\r\nb\r\n', 'a\nb\n\xd6\xd0\n'), '\xe9\r\nb\r\n\xd6\xd0\r\n');
    assert.equal(await merged('a\r\n', 'a\n', null), null);
    const wide = await merge(
      git,
      ...['a\nb\nc\n', '中\nb\nc\n', 'a\nb\n文\n'].map((text) => file(`\uFEFF${text}`, 'utf16le')),
    );
    assert.equal(wide.content.bytes.toString('utf16le'), '\uFEFF中\nb\n文\n');
  });

  it('makes no change twice', async () => {
    assert.equal(await merged('a\nb\nc\n', 'a\nnew\nb\nC\n', 'a\nnew\nb\nc\n'), 'a\nnew\nb\nC\n');
    const code = (names) => [...names].map((name) => `function ${name}() {\n  work();\n}\n\n`).join('');
    for (const [base, ours, theirs, wanted] of [
      ['abcde', 'aMbcAde', 'abcAde', 'aMbcAde'],
      ['abcdefg', 'aMbcAdefg', 'abcAdefgZ', 'aMbcAdefgZ'],
    ]) {
      const result = await merged(code(base), code(ours), code(theirs));
      assert.ok(result.marked ?? result === code(wanted), result);
    }
  });

  it('sees a conflict in neighbouring lines, and in a change of line endings, as git does', async () => {
    assert.ok((await merged('a\nb\nc\n', 'A\nb\nc\n', 'a\nB\nc\n')).marked);
    assert.ok((await merged('a\nb\nc\n', 'A\nb\nc\n', 'a\r\nb\r\nc\r\n')).marked);
  });

  it('marks a conflict, and has no markers for what is no text', async () => {
    assert.deepEqual(await merged('a\nb', 'a\nmine', 'a\ntheirs'), {
      marked: 'a\n<<<<<<< project\nmine\n=======\ntheirs\n>>>>>>> worktree\n',
    });
    for (const sides of [
      ['\0a', '\0b', '\0c'],
      ['a\n', null, 'b\n'],
      ['a\n', 'b\n', null],
    ])
      assert.deepEqual(await merged(...sides), { marked: undefined });
    assert.ok((await merged(null, 'mine\n', 'theirs\n')).marked);
  });
});
