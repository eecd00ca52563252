const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const fc = require('fast-check');
const { mcpCallIn } = require('../../src/agent/cursor/tools');
const { requestedActionOf } = require('../../src/agent/tool-calls/requested-action');
const { readRequestedAction } = require('../../src/chat/requests/rules/read-requested-action');
const { covering } = require('../../src/chat/requests/rules/reading');
const { flowOf } = require('../../src/chat/requests/rules/shell-line');
const { grantLabel } = require('../../src/model/labels/rule-labels');
const { NO_LINKS, NO_POSIX_SHELL, notUnderWine } = require('../support/platform');
const { SEED } = require('../support/properties');

const POSIX = { platform: 'linux', env: { SHELL: '/bin/bash' } };
const program = (text) => ({ kind: 'program', words: text.split(' ') });

describe('permission rules', () => {
  let root;
  before(() => {
    root = fs.mkdtempSync(path.join(os.tmpdir(), 'rules 规则 '));
    fs.mkdirSync(path.join(root, 'sub'));
    fs.mkdirSync(path.join(root, '.git'));
  });
  after(() => fs.rmSync(root, { recursive: true }));

  const read = (line, machine = POSIX) =>
    readRequestedAction({ kind: 'command', line, folder: root }, { root, machine });
  const allows = (rules, line, machine) => covering(read(line, machine), rules) !== undefined;
  const usual = ({ grants, usual }) => grantLabel(grants[usual]);
  const npmTest = [program('npm test')];

  const RUNS = [
    'npm test',
    'npm test -- -g "a|b"',
    'npm test 2>&1',
    'npm test && npm test -- x',
    "npm test -- -g 'a; $(b) > c'",
    'npm test 2>/dev/null',
    'cd sub && npm test',
    '  npm  "test"\n',
    'npm test -- test/*.js',
    'npm test -- --reporter dot --color',
    'npm test -- *',
    'npm test <<E\nx\nE',
    'time npm test',
    '(npm test)',
  ];
  const ASKS = [
    ...[
      '--output x',
      '--output=x',
      '--prefix /tmp',
      '--script-shell=./x',
      '--script-sh ./x',
      '-prefix x',
      '-C /tmp',
      '"--pre"fix /tmp',
    ],
    ...['; rm x', '&& rm x', '|| rm x', '| sh', '| tail', '\nrm x', '& rm x', '&', '|& cat', '\rrm x'],
    ...[
      '$(rm x)',
      '`rm x`',
      '"$(rm x)"',
      '"`rm x`"',
      '<(rm x)',
      '$HOME',
      '${x}',
      '$((1))',
      "$'x'",
      '{a,b}',
      '/*',
      '~',
      '=ls',
    ],
    ...['> x', '>> x', '2> x', '&> x', '>&x', '< /x', '<<< $x', '<<E\n$(x)\nE', '{x}>&1'],
    ...['"open', "'open", '&&', '|', ')', '(', '# $(rm x)', 'a/*(e:x:)', '\u202e'],
  ].map((rest) => `npm test ${rest}`);
  ASKS.push(
    ...[
      'A=1 npm test',
      'cd .. && npm test',
      'cd /; npm test',
      'cd; npm test',
      'cd - && npm test',
      'cd ~ && npm test',
      'cd sub',
    ],
    ...['./npm test', '/tmp/npm test', 'npm tests', 'npm', 'npm run test', 'NPM test', 'sudo npm test'],
    ...['{ npm test; }', '! npm test', 'npm() { rm x; }; npm test', 'if npm test; then npm test; fi', '; npm test;;'],
  );

  it('run what a rule says, and ask for all else', () => {
    assert.deepEqual(
      RUNS.filter((line) => !allows(npmTest, line)),
      [],
    );
    assert.deepEqual(
      ASKS.filter((line) => allows(npmTest, line)),
      [],
    );
  });

  it('ask for options and subcommands that do more, even under the widest rule', () => {
    const wide = ['git', 'npm', 'make', 'go', 'rg', './gradlew'].map(program);
    const asks = [
      'git -c core.pager=x log',
      'git -C /tmp status',
      'git diff --output=x',
      'git --no-pager reset --hard',
      'git push',
      'git stash drop',
      'git branch -D x',
      'npm exec x',
      'make test SHELL=x',
      'npm run publish',
      'go test -exec x',
      'go build -o /x',
      'rg --pre x y',
      'cd sub && ./gradlew test',
    ];
    const runs = [
      'git diff --cached --stat',
      'git log --oneline -5',
      'go test -count=1 ./...',
      'rg -o x',
      './gradlew test',
    ];
    assert.deepEqual(
      asks.filter((line) => allows(wide, line)),
      [],
    );
    assert.deepEqual(
      runs.filter((line) => !allows(wide, line)),
      [],
    );
  });

  it('offer the program with its subcommand, or the exact line where that would say too little', () => {
    const offers = {
      'npm test -- x': 'npm test',
      'git status --short': 'git status',
      'git --no-pager log -3': 'git log',
      'npm run build --silent': 'npm run build',
      'ls src': 'ls',
      'pytest tests/a.py': 'pytest',
      'npm test 2>&1 | tail -20': 'npm test, tail',
      '/usr/bin/python3.12 a.py': 'python3.12 a.py',
      'rg -l x | xargs cat': 'rg, xargs cat',
      'sh -c ls': 'ls',
      'npx tsc': 'npx tsc',
    };
    for (const line of ['python -c 1', 'sudo ls', 'cat x | xargs cat', 'npx left-pad', 'rm -r x', 'ls > x'])
      offers[line] = `exactly ${line}`;
    assert.deepEqual(Object.fromEntries(Object.keys(offers).map((line) => [line, usual(read(line))])), offers);
    assert.deepEqual(read('npm run build -- a').grants.map(grantLabel), [
      'exactly npm run build -- a',
      'npm run build -- a',
      'npm run build --',
      'npm run build',
      'npm run',
      'npm',
    ]);
  });

  it('match only the exact line where the shell is not parsed', () => {
    for (const machine of [
      { platform: 'win32', env: {} },
      { platform: 'linux', env: { SHELL: '/usr/bin/fish' } },
    ]) {
      const { grants } = read('npm test', machine);
      assert.deepEqual(grants.map(grantLabel), ['exactly npm test']);
      assert.deepEqual(
        ['npm test', 'npm test x'].map((line) => allows(grants[0], line, machine)),
        [true, false],
      );
      assert.equal(allows(npmTest, 'npm test', machine), false);
    }
  });

  const PIECES = [
    ' ',
    ' ',
    ' ',
    'npm test',
    'npm test ',
    'rm',
    'x',
    '"',
    "'",
    '\\',
    '\n',
    ';',
    '&&',
    '||',
    '|',
    '&',
    '$',
    '(',
    ')',
    '`',
    '>',
    '<',
    '2>&1',
    '#',
    '{',
    '}',
    ',',
    '!',
    '=',
    '中',
    '\t',
    '""',
    "''",
    '[',
    ']',
  ];
  const lines = fc
    .array(fc.constantFrom(...PIECES), { maxLength: 9, size: 'max' })
    .map((pieces) => `npm test${pieces.join('')}`);

  it('offer only rules that allow the request', () => {
    const property = fc.property(lines, (line) => read(line).grants.every((grant) => allows(grant, line)));
    fc.assert(property, { ...SEED, numRuns: 1000 });
  });

  notUnderWine(NO_POSIX_SHELL)('read a line as bash runs it', () => {
    const commandsOf = (flow) => (flow.is === 'command' ? [flow] : flow.parts.flatMap(commandsOf));
    const plain = [...new Set(fc.sample(lines, { ...SEED, numRuns: 20_000 }))].filter(
      (line) => allows(npmTest, line) && !/\|\||</.test(line),
    );
    assert.ok(plain.length > 200);
    // With no PATH, nothing but this function can run.
    const prelude = 'PATH=; exec 3>&1; npm() { local IFS=$\'\\1\'; printf "npm\\1%s\\2" "$*" >&3; }\n';
    const script = plain.map((line) => `eval '${line.replaceAll("'", "'\\''")}' 2>&3; printf '\\3'`).join('\n');
    const ran = execFileSync('bash', [], { input: prelude + script, cwd: root, encoding: 'utf8' }).split('\x03');
    plain.forEach((line, index) => {
      const expected = commandsOf(flowOf(line)).map(({ words }) => words.map(({ value }) => value).join('\x01'));
      assert.deepEqual(ran[index].split('\x02').slice(0, -1).sort(), expected.sort(), JSON.stringify(line));
    });
    assert.deepEqual(fs.readdirSync(root).sort(), ['.git', 'sub']);
  });

  const edit = (name) =>
    readRequestedAction({ kind: 'edit', paths: [path.resolve(root, name)] }, { root, machine: POSIX });

  it('cover edits inside the folder, but not of what configures git, agents or tasks', () => {
    assert.deepEqual(edit('src/a.ts').grants.map(grantLabel), [
      'edits in src/a.ts',
      'edits in src',
      'edits inside the folder',
    ]);
    assert.equal(covering(edit('src2/a.ts'), [{ kind: 'edits', path: 'src' }]), undefined);
    assert.ok(covering(edit('.gitignore'), [{ kind: 'edits', path: '' }]));
    const guarded = [
      '../x',
      '.git/config',
      'sub/.git',
      '.GIT/hooks/x',
      '.git./x',
      'GIT~1/x',
      '.cursor/cli.json',
      '.cursorrules',
      '.vscode/tasks.json',
      'a.code-workspace',
      'sub/AGENTS.md',
      '.claude/settings.json',
      '.mcp.json',
      '.husky/pre-commit',
      'opencode.json',
    ];
    assert.deepEqual(guarded.filter(edit), []);
  });

  notUnderWine(NO_LINKS)('follow symbolic links before they judge a path', () => {
    fs.symlinkSync(os.tmpdir(), path.join(root, 'sub', 'out'));
    fs.symlinkSync(path.join(root, '.git'), path.join(root, 'sub', 'inner'));
    assert.deepEqual(['sub/out/x', 'sub/inner/config'].filter(edit), []);
    assert.equal(allows(npmTest, 'cd sub && cd out && npm test'), false);
  });

  it('know a request only where nothing about it is in doubt', () => {
    const requestedAction = (tool, input) =>
      requestedActionOf({ title: '', diffs: [], locations: [], ...tool }, input, root, { mcpCallIn });
    const run = { toolKind: 'execute', command: 'npm test' };
    const fetch = (title, input) => requestedAction({ toolKind: 'fetch', title }, input);
    assert.equal(requestedAction(run, { command: 'npm test', cwd: 'sub', timeout: 5 }).folder, path.join(root, 'sub'));
    assert.equal(
      readRequestedAction(requestedAction(run, { command: 'npm test', cwd: '..' }), { root, machine: POSIX }),
      undefined,
    );
    assert.deepEqual(fetch('Fetch `https://Example.test/a`').hosts, ['example.test']);
    assert.deepEqual(fetch('', { prompt: 'Read https://a.test and http://b.test:8080/x' }).hosts, [
      'a.test',
      'b.test:8080',
    ]);
    const doubtful = [
      requestedAction(run, { command: 'npm test', env: { A: '1' } }),
      requestedAction(run, { command: 'rm x' }),
      requestedAction({ ...run, command: 'npm test -- a…' }),
      requestedAction({ ...run, toolKind: 'other' }, { command: 'npm test' }),
      requestedAction({ toolKind: 'other', title: 'server: tool' }),
      requestedAction({ toolKind: 'edit', title: 'Delete `a`', locations: [{ path: 'a' }] }),
      requestedAction({ toolKind: 'edit', title: 'Edit a' }),
      ...['https://a.test@b.test/', 'https://a.test\\@b.test/', 'https://a.test…', 'file:///x', 'Web Fetch'].map(
        (url) => fetch(url),
      ),
    ];
    assert.deepEqual(doubtful.filter(Boolean), []);
  });
});
