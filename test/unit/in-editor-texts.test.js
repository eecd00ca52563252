const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fc = require('fast-check');
const { unifiedDiff } = require('../../src/base/diff/unified');
const { Mask } = require('../../src/base/mask');
const { branchNameFor } = require('../../src/model/text/branch-name');
const { pauseText } = require('../../src/model/text/pause');
const { wordMarks } = require('../../src/model/text/word-marks');
const { chatTest } = require('../support/headless');

describe('the changed words of a hunk', () => {
  /** Removed text in square brackets, and new text in curly ones. */
  function drawn(before, after) {
    const { inserted, struck, unshown } = wordMarks(before, after);
    const signs = [
      ...struck.map(({ at, text }) => [at, `[${text}]`]),
      ...inserted.flatMap(({ start, end }) => [
        [start, '{'],
        [end, '}'],
      ]),
    ].sort(([a], [b]) => a - b);
    const text = signs.reduceRight((all, [at, sign]) => all.slice(0, at) + sign + all.slice(at), after);
    return text + (unshown ? JSON.stringify(unshown) : '');
  }

  it('are marked, with short removed text in its place and the size of the rest', () => {
    const cases = [
      [
        'const limit = 50;\nrun(limit);\n',
        'const limit = 64;\nrun(limit, true);\n',
        'const limit = [50]{64};\nrun(limit{, true});\n',
      ],
      [
        'say(a, "the old words here");\n',
        'say(a, "some new words here");\n',
        'say(a, "[the old]{some new} words here");\n',
      ],
      ['标题 = "旧的名字"\n', '标题 = "新的名字"\n', '标题 = "[旧]{新}的名字"\n'],
      ['  debugger;\n', '', '[debugger;]'],
      ['  alpha\n', '  beta\n', '  [alpha]beta\n'],
      ['a();\nb();\nc();\n', '', '{"lines":3}'],
      [`keep(this, "${'x'.repeat(90)}");\n`, 'keep(this, "");\n', 'keep(this, "");\n{"characters":90}'],
      ['', 'new\n', 'new\n'],
    ];
    for (const [before, after, wanted] of cases) assert.equal(drawn(before, after), wanted);
  });
});

describe('a unified diff', () => {
  chatTest('is one that git applies, on lines that repeat', async (app) => {
    const lines = fc.array(fc.constantFrom('}', '', 'end', 'a', '-- b'), { minLength: 1, maxLength: 40 });
    const pairs = fc.sample(fc.tuple(lines, lines), { seed: 1, numRuns: 40 }).filter(([a, b]) => a.join() !== b.join());
    pairs.forEach(([before], nth) => app.profile.write(`${nth}.txt`, `${before.join('\n')}\n`));
    const input = pairs.map(([before, after], nth) => unifiedDiff(`${nth}.txt`, before, after)).join('');
    app.git('init', '--quiet');
    execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: app.folder, env: app.profile.env, input });
    pairs.forEach(([, after], nth) => assert.equal(app.profile.read(`${nth}.txt`), `${after.join('\n')}\n`));
  });
});

describe("a branch's name", () => {
  it('follows from the subject', () => {
    assert.equal(branchNameFor('fix(ui): Keep the focus\n\nBody'), 'fix/keep-the-focus');
    assert.equal(branchNameFor('Split the history picker in two parts, again'), 'split-the-history-picker-in-two');
  });
});

describe('a pause in the debugger', () => {
  const KNOWN = 'sk-known-0123456789abcdef';
  const textOf = (variables, exception) =>
    pauseText(
      {
        exception,
        frames: Array.from({ length: 21 }, (_, nth) => ({ name: `f${nth}`, path: 'a.js', line: nth + 1 })),
        scopes: [{ name: 'Local', variables: Object.entries(variables).map(([name, value]) => ({ name, value })) }],
      },
      String,
      new Mask(() => [KNOWN]),
    );

  it('has no known secret, and no value of a name that sounds like one', () => {
    const text = textOf(
      {
        apiKey: "'hunter1'",
        DB_PASSWORD: 'hunter2',
        stripeKey: 'hunter3',
        config: "{user: 'ann', clientSecret: 'hunter4', port: 80}",
        headers: "{'Authorization': 'Bearer hunter5', 'Accept': 'text'}",
        entries: 'Map(1) {token => hunter6}',
        url: "'postgres://ann:hunter7@db/x?access_token=hunter8'",
        cut: `{value: '${KNOWN.slice(0, 18)}…', password: 'hunter9…`,
        whole: `'${KNOWN}'`,
        token: 'undefined',
        author: "'ann'",
        key: "'name'",
      },
      `Error: refused ${KNOWN}`,
    );
    assert.doesNotMatch(text, /hunter|sk-known/);
    for (const kept of [
      "user: 'ann'",
      'port: 80',
      "'Accept': 'text'",
      'token = undefined',
      "author = 'ann'",
      "key = 'name'",
    ])
      assert.ok(text.includes(kept), kept);
  });

  it('leaves out the whole of such a value inside another, in any language', () => {
    const cases = [
      ["{dbPass: 'a', stripeKey: 'b', port: 80}", '{dbPass: #, stripeKey: #, port: 80}'],
      ["{credentials: {user: {id: 1}, value: 'a}b'}, port: 80}", '{credentials: #, port: 80}'],
      ["Session(auth=('ann', 'a'), port=80)", 'Session(auth=#, port=80)'],
      ["App(credentials=Login(user='ann', value='a'), port=80)", 'App(credentials=#, port=80)'],
      ['Login { password: Some("a b"), port: 80 }', 'Login { password: #, port: 80 }'],
      ['{password: `a\'", b`, port: 80}', '{password: #, port: 80}'],
      [String.raw`"{\"password\" : \"a, b\", \"port\": 80}"`, String.raw`"{\"password\" : #, \"port\": 80}"`],
      ["['Host', 'db', 'Authorization', 'Basic a']", "['Host', 'db', 'Authorization', #]"],
      ["{url: '/x?token=abc', password: b'a, b'}", "{url: '/x?token=#', password: #}"],
      ["password=it's-mine", 'password=#'],
      ['Wrong API key: abc', 'Wrong API key: #'],
      ["{token: undefined, author: 'ann'}", "{token: undefined, author: 'ann'}"],
    ];
    for (const [value, wanted] of cases)
      assert.equal(textOf({ value }).split('value = ')[1].replaceAll('[redacted]', '#'), wanted);
  });

  it('has no secret of a map or a list of arguments', () => {
    for (const value of ['Map(1) {size: 1, Authorization => Bearer hunter2}', "(2) ['--token', 'hunter2']"])
      assert.doesNotMatch(textOf({ value }), /hunter|earer/, value);
  });

  it('has no part of a known secret that the debugger has cut', () => {
    for (const cut of ['…', '...'])
      for (const kept of [14, 4])
        assert.doesNotMatch(textOf({ value: `'${KNOWN.slice(0, kept)}${cut}${KNOWN.slice(-8)}'` }), /known|abcdef/);
  });

  it('is bounded, and says where', () => {
    const text = textOf(Object.fromEntries(Array.from({ length: 500 }, (_, nth) => [`v${nth}`, 'x'.repeat(10_000)])));
    assert.ok(text.length < 25_000);
    assert.match(text, /^Paused in f0 \(a\.js:1\)[^]*f19 .*\n\[the rest is left out\][^]*\[440 more are left out\]$/);
  });
});
