// Runs the tests below the editor in Windows Node, under Wine. Arguments are test files, and `--grep TEXT`.
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const esbuild = require('esbuild');
const { ROOT, wine, windowsNode } = require('./downloads');
const { serveLinuxPrograms } = require('./wine/linux-side');

/** Those whose results can depend on the platform: paths, files that are held, programs and their command lines. */
const TESTS = {
  stress: ['authors', 'review', 'storage', 'worktrees', 'worktree-results', 'migration', 'packs'],
  unit: [
    'client-methods',
    'context',
    'cursor-config',
    'format-2',
    'launch',
    'platforms',
    'process',
    'rules',
    'sign-in',
    'to-commit',
    'tools',
  ],
};
const JOBS = 2;
/** As the stress tests have on Linux. Wine is several times slower. */
const TIMEOUT_MS = 300_000;

const inWine = (file) => `Z:${file.replaceAll('/', '\\')}`;
const testsIn = (folder) => fs.readdirSync(path.join(ROOT, folder)).map((name) => path.join(folder, name));

/** Wine opens files slowly, and has no esbuild. Bundled modules still find their neighbours. */
function bundle(tests, outdir) {
  const keepLocations = {
    name: 'keep-locations',
    setup: (build) =>
      build.onLoad({ filter: /\/test\/.*\.js$/ }, ({ path: file }) => ({
        contents: fs.readFileSync(file, 'utf8').replaceAll('__dirname', JSON.stringify(inWine(path.dirname(file)))),
      })),
  };
  return esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: tests.map((file, index) => ({ in: file, out: `${index}` })),
    outdir,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    plugins: [keepLocations],
    logLevel: 'error',
  });
}

async function main() {
  const { values, positionals } = parseArgs({ options: { grep: { type: 'string' } }, allowPositionals: true });
  const chosen = Object.entries(TESTS).flatMap(([suite, names]) =>
    names.map((name) => `test/${suite}/${name}.test.js`),
  );
  const tests = positionals.length > 0 ? positionals : [...chosen, ...testsIn('test/windows')];
  const [program, node] = [wine(), inWine(windowsNode())];
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cursor-acp-wine-')));
  const [spool, prefix] = [path.join(root, 'spool'), path.join(root, 'prefix')];
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    LANG: 'C.UTF-8',
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
    WINE_TEST_SPOOL: inWine(spool),
  };
  fs.mkdirSync(spool);
  const server = serveLinuxPrograms(spool, path.join(prefix, 'drive_c'));
  const totals = { passing: 0, failing: 0, pending: 0 };
  try {
    await bundle(tests, root);
    const setUp = spawnSync(program, ['winecfg', '-v', 'win10'], { env, stdio: 'ignore' });
    if (setUp.status !== 0) throw new Error('Wine could not be set up. Check that `wine winecfg` works.');

    const mocha = [
      inWine(require.resolve('mocha/bin/mocha.js')),
      ...['--exit', '--timeout', `${TIMEOUT_MS}`, '--require', inWine(path.join(__dirname, 'wine', 'stand-ins.js'))],
      ...(values.grep ? ['--grep', values.grep] : []),
    ];
    const waiting = [...tests.keys()];
    const work = async () => {
      for (let index; (index = waiting.shift()) !== undefined;) {
        // Node under Wine cannot write to a Linux pipe.
        const log = path.join(root, `${index}.log`);
        const output = fs.openSync(log, 'a');
        const args = [node, ...mocha, inWine(path.join(root, `${index}.js`))];
        const [code] = await once(spawn(program, args, { cwd: ROOT, env, stdio: ['ignore', output, output] }), 'exit');
        fs.closeSync(output);
        const report = fs.readFileSync(log, 'utf8');
        console.log(`${tests[index]}${report}`);
        for (const [, count, kind] of report.matchAll(/^ {2}(\d+) (passing|failing|pending)/gm)) totals[kind] += +count;
        if (code !== 0 || !report.includes(' passing')) process.exitCode = 1;
      }
    };
    await Promise.all(Array.from({ length: JOBS }, work));
    console.log(`Under Wine: ${totals.passing} passing, ${totals.failing} failing, ${totals.pending} left out`);
  } finally {
    server.close();
    // Ends the processes of this prefix, and no others.
    spawnSync(program, ['wineboot', '--kill'], { env, stdio: 'ignore' });
    fs.rmSync(root, { recursive: true, force: true, maxRetries: 10 });
  }
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
