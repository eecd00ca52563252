// For `--require`: bundles the source once, and serves every `require` of it from that bundle. Workers and the windows
// that tests start inherit the bundle through the environment.
const fs = require('node:fs');
const Module = require('node:module');
const os = require('node:os');
const path = require('node:path');

const ROOT = path.resolve(__dirname, '../..');
const SOURCE = path.join(ROOT, 'src');

function build() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cursor-acp-bundle-'));
  process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));
  const names = fs
    .readdirSync(SOURCE, { recursive: true })
    .filter((name) => /(?<!\.d)\.ts$/.test(name) && !/^extension/.test(name))
    .map((name) => JSON.stringify(`./${name.slice(0, -'.ts'.length)}`));
  const outfile = path.join(folder, 'source.js');
  require('esbuild').buildSync({
    stdin: {
      contents: `module.exports = {${names.map((name) => `${name}: () => require(${name})`)}}`,
      resolveDir: SOURCE,
    },
    outfile,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['vscode', '*?source'],
    sourcemap: true,
    sourcesContent: false,
  });
  return outfile;
}

process.env.TEST_BUNDLE ??= build();
process.setSourceMapsEnabled(true);
let modules;
const load = Module._load;
Module._load = function (request, parent, ...rest) {
  const name =
    request.startsWith('.') && parent?.path ? path.relative(SOURCE, path.resolve(parent.path, request)) : '..';
  if (name.startsWith('..')) return load.call(this, request, parent, ...rest);
  modules ??= load.call(this, process.env.TEST_BUNDLE, module);
  if (!modules[`./${name}`]) throw new Error(`The source has no module ${name}.`);
  return modules[`./${name}`]();
};
