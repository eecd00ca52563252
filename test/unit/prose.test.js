const assert = require('node:assert/strict');
const { FileIndex } = require('../../src/files/file-index');
const { fileTargets, linkKind, mayBePath } = require('../../src/model/text/links');
const { BlockParser, shownText } = require('../../src/model/text/markdown-blocks');
const { splitPaths } = require('../../src/model/text/paths-in-prose');

const inlineTokens = (markdown) =>
  new BlockParser()
    .parse(markdown)
    .flat()
    .flatMap(({ children }) => children ?? []);
const mentionsIn = (markdown) => splitPaths(shownText(markdown)).flatMap(({ href }) => href ?? []);

describe('a path in prose', () => {
  for (const path of [
    'pkg/__init__.py',
    '__init__.py',
    'src/__tests__/_a_.test.js:3',
    '__tests__/__mocks__/fs.js',
    'C:\\a\\.env',
    'C:\\src\\a.ts:12',
    'C:\\Users\\张 三\\_x\\[id]\\page.tsx',
    'c:/src/a.ts',
    'src\\a.ts',
    'src\\.env',
    '.\\_build\\a.ts',
    'file:///c%3A/src/a.ts',
    'file:///C:/src/a.ts',
    'routes/[id]/(shop)/+page.ts:4',
    '[[...slug]]/$post.tsx',
    'C%2B%2B/a.cpp',
    'package.json',
  ])
    it(`${path} stays whole, and is looked for`, () => {
      for (const text of [`See ${path}, and (${path}).`, `请看${path}。`]) assert.equal(shownText(text), text);
      assert.deepEqual(mentionsIn(`See ${path}, and (${path}). Or **${path}**`), [path, path, path]);
      assert.deepEqual([linkKind(path), mayBePath(path)], ['file', true]);
    });

  it('keeps the stars of a glob', () => {
    const text = 'Match src/**/*.ts and lib/**/*.js or a/*.c and b/*.h';
    assert.equal(shownText(text), text);
  });

  for (const [markdown, shown] of [
    ['__bold__ and _slanted_.', 'bold and slanted.'],
    ['_src/a.ts_ and __b.ts__, **src/**', 'src/a.ts and b.ts, src/'],
    ['_see src/a.ts_', 'see src/a.ts'],
    ['my\\_file.py, pkg/\\_\\_init\\_\\_.py, 1\\. \\*', 'my_file.py, pkg/__init__.py, 1. *'],
    ['C:\\\\a\\\\b.ts', 'C:\\a\\b.ts'],
  ])
    it(`leaves the marks of ${markdown} their meaning`, () => assert.equal(shownText(markdown), shown));
});

describe('a link to a file', () => {
  for (const [written, path, line] of [
    ['C:\\src\\.env:12', 'C:\\src\\.env', 12],
    ['src\\a.ts', 'src/a.ts'],
    ['file:///c%3A/my%20src/a.ts#L3', 'c:/my src/a.ts', 3],
    ['/c:/src/a.ts', 'c:/src/a.ts'],
    ['C%2B%2B/a.cpp', 'C++/a.cpp'],
    ['routes/[id]/(shop)/+page.ts:4', 'routes/[id]/(shop)/+page.ts', 4],
  ])
    it(`written as ${written} can mean ${path}`, () => {
      const href = inlineTokens(`[it](${written})`)[0].attrGet('href');
      assert.equal(linkKind(href), 'file');
      assert.deepEqual(
        fileTargets(href).find((target) => target.path === path),
        { path, line },
      );
    });

  it('by its name alone is looked up in the project as it is now', async () => {
    const files = ['a/index.ts', 'b/index.ts', 'lib/deep/main.ts', 'lib/domain.ts'];
    const index = new FileIndex(async () => files);
    const found = () =>
      Promise.all(['index.ts', 'main.ts', 'deep/main.ts', 'ep/main.ts', 'new.ts'].map((tail) => index.endingIn(tail)));
    assert.deepEqual(await found(), [files.slice(0, 2), [files[2]], [files[2]], [], []]);
    files.push('x/new.ts');
    index.invalidate();
    assert.deepEqual(await index.endingIn('new.ts'), ['x/new.ts']);
  });
});

describe('HTML in an answer', () => {
  it('is text, except for a line break in a table', () => {
    const table = '| a |\n| - |\n| 1<br>2<BR />3 `<br>` <b>4</b> |\n\nx<br>y';
    assert.equal(shownText(table), 'a\n1\n2\n3 <br> <b>4</b>\nx<br>y');
  });
});
