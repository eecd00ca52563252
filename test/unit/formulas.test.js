const assert = require('node:assert/strict');
const { formulaOf } = require('../../src/model/text/formulas');
const { fileTargets } = require('../../src/model/text/links');
const { splitAtFences } = require('../../src/model/text/fences');
const { BlockParser, isClosed, shownText } = require('../../src/model/text/markdown-blocks');
const { pathsInOutput } = require('../../src/model/text/paths-in-prose');

const { raw } = String;
const formulasIn = (blocks) =>
  blocks
    .flat()
    .flatMap(({ children }) => children ?? [])
    .filter(({ type }) => type === 'formula')
    .map((token) => formulaOf(token).tex.trim());
const found = (text) => formulasIn(new BlockParser().parse(text));

describe('formulas', () => {
  it('are found between each kind of sign, with their marks whole', () => {
    const cases = [
      [raw`So \(a*b + c*d\), then`, ['a*b + c*d']],
      [raw`So \[ x_1 * y_1 \] and \[a+b\]`, ['x_1 * y_1', 'a+b']],
      [raw`$x$ and $a_i * b_i$, or $2^n$.`, ['x', 'a_i * b_i', '2^n']],
      [raw`It is $$\{a\} \\ b$$ here`, [raw`\{a\} \\ b`]],
      [raw`面积是$\pi r^2$。`, [raw`\pi r^2`]],
      [raw`It costs $5, and $n = \$3$ more`, [raw`n = \$3`]],
      [raw`| $a$ | b |` + '\n|-|-|', ['a']],
      ['Thus:\n$$\na\n=\nb\n- c\n$$\nDone', ['a\n=\nb\n- c']],
      ['- Item\n  \\[\n  a\n  + b\n  \\]', ['a\n+ b']],
      ['$$a = b\n$$\n- next', ['a = b']],
      ['$$a\n= b\n- c\n$$\nNext', ['a\n= b\n- c']],
      ['So $$a\n= b\n$$\nNext', ['a\n= b']],
      ['So $$x$$\n$$\nb\n- c\n$$', ['x', 'b\n- c']],
      [raw`A lone \( and \(b\)`, ['b']],
      ['So $ a*b + c*d $ holds', ['a*b + c*d']],
      [raw`\begin{align*}a*b*c \\ d\end{align*}`, [raw`\begin{align*}a*b*c \\ d\end{align*}`]],
      ['$ab + cd$, $z^*$, $0^+$ and $-$', ['ab + cd', 'z^*', '0^+', '-']],
    ];
    for (const [text, wanted] of cases) assert.deepEqual(found(text), wanted, text);
  });

  it('are not prices, shell variables or code', () => {
    for (const text of [
      'From $5 to $10, or $5-$10, or US$5 and 5$.',
      'It is $5, or 5$ in Quebec',
      '原价$5，现价$ 3',
      'Add $HOME/bin to $PATH:$MANPATH, and ${A}${B}, $A$B and $(pwd)/$(date).',
      'Use $1, $2 and $@; "$A" or "$".',
      'kill $$ and then echo $$',
      'Use $@/$* or $?,$! or $(CC)/$@ or $HOME/$目录',
      'Call $.get/$.post or $.ajax($.x)',
      'Cost ($)/Unit ($)',
      'Rated $, $$, $$$ or $$ - $$$',
      raw`Run find \( -name a \) \(see the note\)`,
      raw`Match ^\(foo\)$ or x\(y\) in $dir/$.txt`,
      'Between 5 $ and 6 $ each',
      'The user$ and data$ streams',
      raw`A lone \(a, and a price of $$`,
    ]) {
      assert.deepEqual(found(text), [], text);
      assert.equal(shownText(text), text);
    }
    assert.deepEqual(found('`$x$` and $y `z$`\n\n```\n\\(x\\)\n```'), []);
    assert.equal(shownText(raw`See \[1\] and a\[i\]`), 'See [1] and a[i]');
  });

  it('leave the blocks and links around a stray sign as they are', () => {
    const cases = [
      ['- $\n- $$\n- $$$\n- x', '$\n$$\n$$$\nx'],
      ['$$\n```\na\n\n*b*\n```\nc', '$$\na\n\n*b*\n\nc'],
      ['$$\n# a\n- b\n\nc', '$$\na\nb\nc'],
      ['    $$\n    x\n    $$', '$$\nx\n$$\n'],
      ['[$5](https://example.test/?q=$)', '$5'],
    ];
    for (const [text, wanted] of cases) {
      assert.deepEqual(found(text), [], text);
      assert.equal(shownText(text), wanted);
    }
  });

  it('keep their bars in a table, which loses no cell', () => {
    const table = (row) => `| a | b |\n|-|-|\n${row}`;
    assert.deepEqual(found(table(raw`| $P(A|B)$ | \(|x|\) |`)), ['P(A|B)', '|x|']);
    assert.equal(shownText(table('| `x|y` | $5 |')), 'a\nb\nx|y\n$5');
    assert.equal(shownText(table('|$5|6$|')), 'a\nb\n$5\n6$');
  });

  it('come out the same however the text arrives', () => {
    const text = 'A\n\nB\n$$\na\n=\nb\n- c\n+ d\n# e\n$$\n\nC \\(x*y*z\\)\n\n\\[\n1\n- 2\n\\]\n\nD';
    const parser = new BlockParser();
    const streamed = [...text].map((_, end) => parser.parse(text.slice(0, end + 1))).at(-1);
    assert.deepEqual(formulasIn(streamed), ['a\n=\nb\n- c\n+ d\n# e', 'x*y*z', '1\n- 2']);
  });
});

describe('fenced code', () => {
  const partsOf = (text) => splitAtFences(text).map((part) => part.content ?? part);

  it('is the only Markdown of a sent message', () => {
    assert.deepEqual(partsOf('# **a**\r\n```js\r\nb\r\n```\r\n- c'), ['# **a**', 'b\n', '- c']);
  });

  it('is code within a list, however it is indented', () => {
    const cases = [
      ['1. Run:\n   ```sh\n   make\n     all\n   ```\n2. Look', ['1. Run:', 'make\n  all\n', '2. Look']],
      ['1. Run:\n   ```sh\nmake\n   ```\n2. Look', ['1. Run:', 'make\n', '2. Look']],
      ['1. ```sh\n   a\n   ```\n2. Read\n3. ```\n   b\n   ```', ['1.', 'a\n', '2. Read\n3.', 'b\n']],
      ['2. Then\n   - this\n     ```js\n     a\n     ```', ['2. Then\n   - this', 'a\n']],
      ['- Go\n\t```go\n\tif a {\n\t\tb()\n\t```', ['- Go', 'if a {\n\tb()\n']],
    ];
    for (const [text, parts] of cases) assert.deepEqual(partsOf(text), parts);
  });

  it('can hold a fence that is shorter or further in, and can name its file', () => {
    assert.deepEqual(partsOf('````md\n```\n````\n```\n    ```\n```\n```1:2:a b.ts\nc\n```'), [
      '```\n',
      '    ```\n',
      'c\n',
    ]);
  });

  it('hides no words that a message has after a fence', () => {
    const texts = [
      '```TypeError: x is not a function\n  at f\n```',
      '看这个\n```这段代码为什么报错？\nfoo()\n```',
      'error: ```foo\nbar\n```请帮我修复这个',
      '```{"a":1,\n"b":2}\n```',
      '```TypeError:x\n  at x\n```',
      'fix this\n```foo()',
      `${'`'.repeat(200_000)}\na\n\`\`\``,
      '> ```\n> a\n> ```',
      'Title\n~~~~~\nprose\n\nNext\n~~~~~',
    ];
    for (const text of texts) assert.deepEqual(splitAtFences(text), [text]);
    assert.deepEqual(partsOf('```f()\na\n```\nand\n```js\nb\n```'), ['```f()\na\n```\nand', 'b\n']);
  });

  it('is closed only by its fence', () => {
    const closed = (text) => isClosed(new BlockParser().parse(text).flat()[0]);
    assert.deepEqual(['```m\na', '```m\na\n', '```m\na\n``', '```m\na\n```'].filter(closed), ['```m\na\n```']);
  });
});

describe("a path in a command's output", () => {
  it('has its line and column as each tool gives them', () => {
    const output = 'src/a.ts:12:5 - error\nb.cs(3,7): warning\n  File "c/d.py", line 9, in f\n  at g (/x/e.js:1:2)';
    assert.deepEqual(
      pathsInOutput(output).map(({ href }) => fileTargets(href)[0]),
      [
        { path: 'src/a.ts', line: 12, column: 5 },
        { path: 'b.cs', line: 3, column: 7 },
        { path: 'c/d.py', line: 9 },
        { path: '/x/e.js', line: 1, column: 2 },
      ],
    );
  });
});
