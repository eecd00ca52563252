// The programs that build, check and run a project, and those that fetch or publish its packages.
import type { Effect, Program } from './program';

const SCRIPT: Program = { does: 'works', operands: 'script', flags: '' };
const TOOL: Program = { does: 'works', operands: 'tool', flags: '' };
/** It lists the scripts if it is given none. */
const RUN: Program = { does: 'reads', operands: 'script', flags: '-s --silent --if-present', past: [0, 'works'] };

const PACKAGES: Record<string, Effect> = {
  'install i ci it a fetch show v self-update setup add remove rm uninstall un update up upgrade audit outdated view info search dlx x create sync lock':
    'network',
  'publish unpublish deprecate dist-tag tag owner login adduser version': 'publishes',
  'link unlink global config c env set cache store init patch rebuild dedupe prune': 'unreadable',
};

/** npm takes its own options wherever they stand before `--`, and one of them chooses the shell. */
const NPM_OPTIONS = {
  hasOptionsAnywhere: true,
  values: '-w --workspace --prefix',
  folder: '--prefix',
  flags:
    '-s -q --silent --quiet --workspaces --if-present --ignore-scripts --no-color --coverage --verbose --watch --watchAll --run',
};

const SCRIPT_RUNNER = { does: 'network', otherVerbs: SCRIPT } as const;

const PIP: Program = {
  does: 'reads',
  flags: '',
  verbs: { 'list show freeze check': { does: 'other', flags: '--format' } },
  otherVerbs: 'network',
};

const COMPOSE: Program = {
  does: 'other',
  values: '-f --file -p --project-name --profile',
  flags: '',
  verbs: { 'ps logs config ls images top': 'other', 'down rm kill': 'discards' },
  otherVerbs: 'system',
};

/** They run the project's code or its configuration, which is code too. */
const TOOLS = `tsc tsgo vue-tsc svelte-check eslint prettier biome oxlint stylelint markdownlint knip vitest jest mocha ava tap
  esbuild webpack rollup tsup vite pytest py.test unittest mypy pyright ruff black isort flake8 pylint
  sphinx-build py_compile compileall doctest gofmt goimports gofumpt golangci-lint staticcheck rustfmt rustc rspec rubocop
  standardrb phpunit pest phpstan php-cs-fixer pint gcc g++ cc c++ clang clang++ clang-format clang-tidy ctest javac ktlint
  swiftlint shellcheck shfmt`;

export const PROJECT_PROGRAMS: Record<string, Program | Effect> = {
  [TOOLS]: {
    does: 'works',
    // These run any other program, as the wrappers do.
    worse: {
      unreadable: '-wrapper --pdb --import --require --loader',
      network: '--init --install-types --pastebin',
      tree: '--basetemp',
    },
  },
  'c8 nyc': { ...TOOL, values: '-r --reporter', flags: '--all' },
  'tox nox': {
    does: 'works',
    runsWhatItNames: true,
    check: ([verb = '']) => (['e', 'exec'].includes(verb) ? 'unreadable' : undefined),
  },
  cmake: {
    does: 'works',
    hasSingleDash: true,
    values: '-G',
    texts: '-G',
    runsWhatItNames: true,
    worse: { unreadable: '-E -P' },
  },
  'playwright cypress': {
    does: 'unreadable',
    flags: '',
    verbs: { 'test run': { does: 'works', values: '-g --grep', texts: '-g --grep' }, install: 'network' },
  },
  java: { does: 'works', operands: 'file', hasSingleDash: true, values: '-cp -classpath', flags: '-jar -ea' },
  'next nuxt astro ng nx turbo mkdocs  coverage ninja meson bazel zig swift dart flutter mix sbt': {
    does: 'works',
    operands: 'targets',
    check: ([verb = '']) =>
      /^(add|get|pub|deps|update|upgrade|new|create|init|exec|hex|package)\b/.test(verb) ? 'network' : undefined,
  },
  npm: {
    ...NPM_OPTIONS,
    does: 'reads',
    verbs: {
      'test t': { ...NPM_OPTIONS, does: 'works' },
      start: { ...NPM_OPTIONS, does: 'works', runsWhatItNames: true },
      'run run-script': { ...RUN, ...NPM_OPTIONS },
      'ls list why explain': { does: 'reads', flags: '-a --all --depth --json --parseable' },
      exec: TOOL,
      ...PACKAGES,
    },
  },
  pnpm: {
    ...SCRIPT_RUNNER,
    values: '-F --filter -C --dir',
    texts: '-F --filter',
    folder: '-C --dir',
    flags: '-r -w -s --recursive --silent --parallel --stream --if-present',
    verbs: {
      run: RUN,
      exec: TOOL,
      'ls list why': { does: 'reads', flags: '-r --depth --json' },
      ...PACKAGES,
    },
  },
  yarn: {
    ...SCRIPT_RUNNER,
    values: '--cwd',
    folder: '--cwd',
    flags: '-s --silent',
    verbs: { run: RUN, exec: TOOL, 'node npm plugin workspaces': 'unreadable', ...PACKAGES },
  },
  bun: {
    ...SCRIPT_RUNNER,
    does: 'unreadable',
    values: '--cwd --filter',
    folder: '--cwd',
    flags: '--bun --silent --watch',
    verbs: { run: RUN, 'test build': 'works', 'exec repl pm': 'unreadable', ...PACKAGES },
  },
  'npx bunx pnpx': { ...TOOL, flags: '-y --yes --no --no-install --bun' },
  'uvx pipx corepack conda gem': 'network',
  deno: {
    does: 'unreadable',
    flags: '',
    verbs: { 'test check lint fmt bench': 'works', task: RUN, run: { does: 'works', operands: 'file' }, ...PACKAGES },
  },
  'node nodejs tsx ts-node': {
    does: 'works',
    operands: 'file',
    values: '-r --require --import --env-file',
    flags:
      '-c --check --test --watch --no-warnings --enable-source-maps --experimental-strip-types --experimental-vm-modules --test-reporter',
  },
  'python pypy py': { does: 'works', operands: 'file', values: '-W -X', flags: '-u -B -O -I -q -m' },
  ruby: { does: 'works', operands: 'file', values: '-I', flags: '-w -c' },
  'php perl lua rscript julia': { does: 'works', operands: 'file', flags: '-w -l' },
  'sh bash zsh dash': { does: 'works', operands: 'file', flags: '-e -u -x -n -l -c' },
  pip: PIP,
  'uv poetry pipenv pdm hatch rye': {
    does: 'reads',
    values: '--directory --project',
    folder: '--directory --project',
    flags: '-q --quiet',
    verbs: {
      run: {
        ...TOOL,
        values: '--extra --group --package',
        flags: '-q -m --frozen --locked --no-sync --all-extras --dev',
      },
      'build check test': 'works',
      pip: PIP,
      publish: 'publishes',
    },
    otherVerbs: 'network',
  },
  bundle: { does: 'network', flags: '', verbs: { exec: TOOL }, otherVerbs: 'network' },
  composer: {
    does: 'reads',
    flags: '',
    verbs: { 'run run-script': RUN, 'test lint validate': 'works', exec: TOOL },
    otherVerbs: 'network',
  },
  mise: {
    does: 'reads',
    flags: '',
    verbs: {
      'run r': RUN,
      tasks: { does: 'reads', flags: '', past: [0, 'unreadable'] },
      'install use upgrade': 'network',
    },
  },
  'make gmake': {
    does: 'works',
    operands: 'targets',
    values: '-C --directory -f --file',
    folder: '-C --directory',
    flags: '-j -k -s -n -B --jobs --silent --keep-going --no-print-directory',
  },
  'just task rake rails': {
    does: 'works',
    operands: 'targets',
    flags: '-l -T --list',
    check: ([verb = '']) => (/^(runner|r|console|c|dbconsole|db)$/.test(verb) ? 'unreadable' : undefined),
  },
  'mvn mvnw': {
    does: 'works',
    operands: 'targets',
    values: '-pl -f -P -T',
    texts: '-pl -P',
    hasSingleDash: true,
    // A goal names its plugin, which is fetched and can be any.
    check: (goals) =>
      goals.some(
        (goal) =>
          goal.includes(':') && !/^(spotless|checkstyle|surefire|compiler|spring-boot):|^dependency:tree$/.test(goal),
      )
        ? 'unreadable'
        : undefined,
  },
  'gradle gradlew': {
    does: 'works',
    operands: 'targets',
    values: '--tests -x -p',
    texts: '--tests -x',
    worse: { unreadable: '-I --init-script', network: '--scan' },
  },
  go: {
    does: 'reads',
    values: '-C',
    folder: '-C',
    flags: '',
    verbs: {
      run: {
        does: 'works',
        operands: 'file',
        hasSingleDash: true,
        values: '-tags',
        flags: '-race',
        check: ([first = '']) => (first.includes('@') ? 'network' : undefined),
      },
      tool: { does: 'unreadable', flags: '', verbs: { cover: 'works' } },
      'build test vet fmt generate list doc': {
        does: 'works',
        hasSingleDash: true,
        values: '-run -skip -bench',
        texts: '-run -skip -bench',
        worse: { unreadable: '-exec -toolexec -vettool -ldflags -overlay', network: '-u' },
        check: (operands) => (operands.some((one) => one.includes('@')) ? 'network' : undefined),
      },
      version: 'reads',
      env: { does: 'reads', hasSingleDash: true, flags: '-json' },
      'get install mod work': 'network',
    },
  },
  cargo: {
    does: 'reads',
    flags: '-q -v --quiet --offline --locked --frozen',
    verbs: {
      'run r': { does: 'works', runsWhatItNames: true, worse: { unreadable: '--config -Z' } },
      'build b check c test t bench clippy fmt doc nextest tree metadata clean': {
        does: 'works',
        worse: { unreadable: '--config -Z --open' },
      },
      'add remove update install fetch search': 'network',
      'publish yank owner login': 'publishes',
    },
  },
  dotnet: {
    does: 'reads',
    flags: '',
    verbs: {
      'test format clean': 'works',
      'build run': { does: 'works', runsWhatItNames: true },
      'add restore tool workload': 'network',
      'nuget publish': 'publishes',
    },
  },
  'docker podman': {
    does: 'reads',
    flags: '',
    verbs: {
      'ps images logs inspect version info': 'other',
      'volume network image container': {
        does: 'other',
        flags: '',
        verbs: { 'ls inspect': 'other', 'rm prune': 'discards' },
        otherVerbs: 'system',
      },
      compose: COMPOSE,
      'rm rmi system': 'discards',
      push: 'publishes',
    },
    otherVerbs: 'system',
  },
  'docker-compose': COMPOSE,
};
