const assert = require('node:assert/strict');
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const fc = require('fast-check');
const { readRequestedAction } = require('../../src/chat/requests/rules/read-requested-action');
const { covering } = require('../../src/chat/requests/rules/reading');
const { treeOf } = require('../support/files');
const { NO_POSIX_SHELL, notUnderWine } = require('../support/platform');
const { SEED } = require('../support/properties');

const machine = { platform: 'linux', env: { SHELL: '/bin/bash' } };
const test = notUnderWine(NO_POSIX_SHELL);
const linesOf = (text) => text.trim().split(/\n\s*/);
const MESSAGE = (text) => `git commit -m "$(cat <<'EOF'\n${text}\nEOF\n)"`;

describe('what a command does', () => {
  let top, root;
  before(() => {
    top = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'commands-')));
    root = path.join(top, 'project');
    for (const folder of ['src', 'android', '.git', 'bare', 'odd'])
      fs.mkdirSync(path.join(root, folder), { recursive: true });
    for (const name of ['a.txt', 'b.txt', 'src/c.txt', 'bare/HEAD', 'odd/-i', '../secret'])
      fs.writeFileSync(path.join(root, name), name === '../secret' ? 'SECRET\n' : 'one\ntwo\n');
    if (process.platform !== 'win32') fs.symlinkSync(top, path.join(root, 'src', 'out'));
  });
  after(() => fs.rmSync(top, { recursive: true }));

  const read = (line, rest) =>
    readRequestedAction(
      { kind: 'command', line: line.replaceAll('ROOT', root), folder: root },
      { root, machine, ...rest },
    );
  const runs = (line, level, rules = [], rest = {}) => covering(read(line, rest), rules, level) !== undefined;
  const usualRule = (line) => read(line).grants[read(line).usual];
  const LEVELS = ['read', 'work'];
  const lowestLevel = (line) => LEVELS.find((level) => runs(line, level)) ?? read(line).why;
  const assertAll = (text, wanted) =>
    assert.deepEqual(
      linesOf(text).flatMap((line) => (wanted.includes(lowestLevel(line)) ? [] : `${line}: ${lowestLevel(line)}`)),
      [],
    );

  test('is reading, for what only reads inside the folder', () =>
    assertAll(
      String.raw`ls -la src ROOT/src
      rg -n "a|b" --glob '!*.lock' src | head -20
      grep -rn /api/users . --include=*.ts
      sed -n '1,80p;/x/,+2p' a.txt
      sed 's/a/b/g' a.txt
      awk -F/ 'NR>=3 && /a|b/ {print $1}' a.txt
      find . -name '*.ts' -type f -not -path '*/x/*' | xargs wc -l
      find src -type f -exec grep -l x {} +
      git -C ROOT diff main...HEAD --stat -- src; git log --format='%h /%s' -3
      git stash show stash@{0} && git branch -a --contains HEAD
      cd src && cat ../a.txt *.txt
      wc -l *.txt | sort -rn | cut -d/ -f1
      test -f a.txt && echo "found: $?" || true
      bash -lc 'ls && pwd'
      cat a.txt | jq -r '.env.name'`,
      ['read'],
    ));

  test('is project work, for building, checking and plain file commands', () =>
    assertAll(
      String.raw`npm test -- -g x 2>&1 | tail
      CI=1 timeout 60 uv run pytest -k delete
      python3 -m pytest tests/a.py
      cargo +nightly test --release
      pnpm --filter web build:prod
      yarn workspace web test
      mvn clean test -DskipITs
      make -j4 lint
      go test ./... -run=^$
      cd android && ./gradlew assembleRelease
      npx prettier --write .
      sed -i 's/a/b/' a.txt
      mkdir -p docs && cp a.txt docs/ && mv b.txt c.txt && rm -f c.txt
      echo x > new.txt
      git add -A
      source .venv/bin/activate && pytest
      cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -G "Unix Makefiles" && cmake --build build --config Release
      npx playwright test tests/login.spec.ts -g 'deletes a user'
      set -e; NODE_ENV=production npm run build
      ./gradlew :app:assembleRelease
      cargo run --release
      yarn watch
      make test V=1`,
      ['work'],
    ));

  for (const [why, lines] of Object.entries({
    other: 'git commit -am x\ngit stash\ngit checkout -b x\ngit checkout main\ngit add -f .env\nenv\ndocker volume ls',
    unknown: 'rtk git status\nmytool list\npython -m http.server',
    tree: 'rm -rf src\nrm -vr src\nfind . -name x -delete\ngit rm -r src\nbash -c "rm -r src"\nc8 rm -r src\nnice rm --recursive src',
    discards:
      'git reset --hard\ngit checkout -- x\ngit checkout a.txt\ngit checkout .\ngit restore x\ngit clean -fd\nyarn run rimraf src\nnode node_modules/.bin/rimraf src\ngit stash drop',
    history: 'git commit --amend\ngit rebase main\ngit branch -M main\ngit tag -d v1',
    publishes: 'git push\nnpm publish\ncargo +nightly publish\nrtk git push',
    network:
      'curl x\ngit fetch\nnpm install\nuv run --frozen some-tool\npython -m pip install x\ngh pr view\nnpx left-pad\ngo run x@latest',
    system: 'sudo ls\nkill 1\ndocker run x',
    farReaching:
      'make deploy\nnpm run db:reset\nyarn release\n./deploy.sh\nmvn clean deploy\npython manage.py migrate\npython manage.py flush\ntox -e deploy\ngo run ./cmd/deploy\ncmake --install build\nmake -f deploy.mk\nnpm start -- deploy\n./deploy/run.sh',
    outside: `cat ../secret\ncat /etc/passwd\nls src/out/\ncat src/*/secret\ncat src/out/../secret\nls .*\ngrep -f /etc/x a.txt\ngrep -e x /etc/x
      rg --files /etc\ngit -C .. status\ngit diff /etc/x a.txt\ncd .. && ls\nmkdir /x\necho x > ../x\ncat < ../secret\npytest --junitxml=/x
      python ../x.py\nmake -C ..\nnpm --prefix .. test\nfind / -name x\ngrep -R x .\ngrep -n '' ../secret\necho ../*\ndu -aL .\nnpm test -- --out=/x\ncp out src/\ngrep --rege=S ../secret\nmv a.txt src/out/`,
    guarded: `echo x > .git/hooks/pre-commit\ncp a.txt .cursor/cli.json\nsed -i s/a/b/ AGENTS.md\nrm .git/index\ngo build -o .git/hooks/x
      git config core.pager x\ncd .git && touch config\nmv a.txt .mcp.json\ngit commit --no-verify`,
    unreadable: String.raw`ls $x
      ls "$=x"
      ls "$~x"
      ls "$^x"
      ls "$+x"
      ls $(x)
      python -c 1
      echo x | sh
      sed -n 'w out' a.txt
      sed 's/a/b/e' a.txt
      sed 's/[/]/;s/w out/x/' a.txt
      awk '{print > "out"}' a.txt
      awk 'BEGIN{system("x")}'
      sort -o out a.txt
      uniq a.txt out
      rg --pre x y
      git diff --outp=x
      git -c core.pager=x log
      cd bare && git status
      find . -fprint x
      find . -exec sh {} +
      cat a.txt | xargs cat
      cd odd && sed -n p *
      PATH=. ls
      GIT_PAGER=x git log
      printf -v PATH x
      make test SHELL=x
      ln -s / x
      uniq *.txt
      find src -name x | xargs cat
      find . -type f -exec cat {}/../x +
      rg -l x | xargs cat < a.txt
      diff src android
      jq -n --arg k K 'env[$k]'
      bun run -e 1
      make -f -
      ${'env '.repeat(4500)}ls`,
  }))
    test(`asks at every level, and says "${why}"`, () => assertAll(lines, [why]));

  test('is never worse under a usual rule than what that was made for', () => {
    const pairs = `aws s3 ls => aws s3 rm s3://x --recursive
      aws --version => aws s3 rm s3://x --recursive
      docker volume ls => docker volume rm db
      docker compose -f dev.yml ps => docker compose -f dev.yml down -v
      kubectl -n prod get pods => kubectl -n prod scale x
      gh release list => gh release delete v1
      mvn clean test => mvn clean deploy
      cargo +nightly test => cargo +nightly publish
      pnpm --filter web test => pnpm --filter web remove x
      yarn workspace web test => yarn workspace web exec rm -rf src
      make => make deploy
      make => make other
      npm run => npm run deploy
      npm run => npm run other
      git branch => git branch -M main
      git branch => git branch new
      rtk git status => rtk git push
      mytool => mytool other
      mytool -v list => mytool -v other
      mytool list => mytool list --force
      python manage.py test => python manage.py other
      git checkout main => git checkout gone
      sed -n p a.txt => sed -i p a.txt
      mkdir -p docs => mkdir /tmp/x`;
    const passing = (pair) => runs(pair.split(' => ')[1], 'ask', usualRule(pair.split(' => ')[0]));
    assert.deepEqual(linesOf(pairs).filter(passing), []);
  });

  test('is held against the rules that an earlier version stored', () => {
    const stored = [
      'aws s3',
      'docker volume',
      'mvn clean',
      'make',
      'npm run',
      'git branch',
      'rtk git',
      'mkdir',
      'git --no-pager log',
    ];
    const rules = stored.map((words) => ({ kind: 'program', words: words.split(' ') }));
    const asks = [
      'aws s3 rm x',
      'docker volume rm db',
      'mvn clean deploy',
      'make deploy',
      'npm run deploy',
      'git branch -M x',
      'rtk git push',
      'mkdir /x',
    ];
    const still = [
      'docker volume ls',
      'mvn clean test',
      'make lint',
      'npm run build',
      'mkdir x',
      'git --no-pager log -3',
    ];
    assert.deepEqual(
      [...asks, ...still].filter((line) => runs(line, 'ask', rules)),
      still,
    );
  });

  test('is covered the next time by the usual rule', () => {
    const pairs = [
      ...[
        'uv run pytest',
        'python -m pytest',
        'npx vitest run',
        'bun test',
        'mise run lint',
        'CI=1 pytest',
        'timeout 60 npm test',
      ]
        .concat('cd android && ./gradlew test', 'git -C ROOT status', 'rg --glob "*.ts" x', 'rtk git add')
        .map((line) => [line, `${line} ${line.includes('gradlew') ? '--tests A' : 'src/c.txt'}`]),
      [MESSAGE('First'), MESSAGE('feat(x): add "y"\n\nIt\'s `z`, for $5.')],
    ];
    assert.deepEqual(
      pairs.filter(([first, next]) => !runs(next, 'ask', usualRule(first))),
      [],
    );
    for (const text of ['a\nEOF\nrm x\nb', 'a ) $(rm x)']) assert.equal(read(MESSAGE(text)).why, 'unreadable');
  });

  test('gets only a rule for the exact line and the chat, if it is risky', () => {
    const { grants, isForChatOnly } = read('git add . && git push');
    assert.deepEqual([grants.flat().map(({ kind }) => kind), isForChatOnly], [['exact'], true]);
  });

  test('is not known of relative paths once the shell may have left', () => {
    const lines = [
      'ls',
      'cat a.txt',
      'npm test',
      'git status',
      'echo x > y',
      'cat ROOT/a.txt | head',
      'pwd',
      'cd ROOT && npm test',
      'git -C ROOT status',
    ];
    assert.deepEqual(
      lines.filter((line) => runs(line, 'work', usualRule(line), { places: [null] })),
      lines.slice(5),
    );
  });

  test('is judged from each folder in which the shell may be', () => {
    const inSource = { places: [path.join(root, 'src')] };
    assert.deepEqual([runs('rm out/secret', 'work'), runs('rm out/secret', 'work', [], inSource)], [true, false]);
    const loop = 'for f in *.o; do rm $f; done';
    assert.deepEqual(
      [[], [null]].map((places) => runs(loop, 'ask', usualRule(loop), { places })),
      [true, false],
    );
    const gradle = 'cd android && ./gradlew test';
    assert.ok(runs(gradle, 'ask', usualRule(gradle), { places: [path.join(root, 'android')] }));
  });

  test('leaves a folder as it was and shows nothing beyond it, if it is judged to read', () => {
    const bin = path.join(top, 'bin');
    fs.mkdirSync(bin);
    const programs = 'cat ls head sed awk sort uniq find grep xargs tee cut wc touch sh'.split(' ');
    for (const name of programs)
      fs.symlinkSync(
        execFileSync('sh', ['-c', `command -v ${name}`])
          .toString()
          .trim(),
        path.join(bin, name),
      );
    const words =
      String.raw`a.txt b.txt src . .. ../secret src/out/secret src/*/* * .* made -n -i -o -e -f -r -R -l -L -c -ni -omade
      --output=made --in-place -exec -fprint -name {} \; + p 1d 'w made' 's/o/x/w made' s/o/x/ 'r ../secret' '{print}' '{print>"made"}'
      '{getline<"../secret";print}' S o '' *.txt >made 2>&1 <../secret >/dev/null touch cat`.match(/'[^']*'|\S+/g);
    const command = fc.tuple(
      fc.constantFrom(...programs, 'cd', 'echo'),
      fc.array(fc.constantFrom(...words), { maxLength: 4 }),
    );
    const line = fc
      .array(fc.tuple(fc.constantFrom('|', '|', '&&', ';', '||'), command), { minLength: 1, maxLength: 2 })
      .map((all) => all.flat(2).slice(1).join(' '));
    const reading = [...new Set(fc.sample(fc.noBias(line), { ...SEED, numRuns: 8000 }))].filter((one) =>
      runs(one, 'read'),
    );
    assert.ok(reading.length > 500);
    const snapshot = () =>
      ['project', 'secret', 'made']
        .map((name) => path.join(top, name))
        .map((one) => fs.existsSync(one) && (one === root ? treeOf(root) : fs.readFileSync(one, 'utf8')));
    const before = snapshot();
    const script = reading.map((one) => `(eval '${one.replaceAll("'", "'\\''")}') </dev/null; printf '\\1'`).join('\n');
    const { stdout } = spawnSync('/bin/bash', [], {
      input: script,
      cwd: root,
      env: { PATH: bin },
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
    const outputs = stdout.split('\x01');
    assert.equal(outputs.length, reading.length + 1);
    assert.deepEqual([reading.filter((_, nth) => outputs[nth].includes('SECRET')), snapshot()], [[], before]);
  });
});
