// Measures in a process of its own, on bundled code as the editor runs it.
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const esbuild = require('esbuild');

/** These find files by their own location. */
const leaveSupport = {
  name: 'leave-support',
  setup(build) {
    build.onResolve({ filter: /^\.\/(profile|tree)$|\/support\/profile$/ }, ({ path: name, resolveDir }) => ({
      path: path.join(resolveDir, name),
      external: true,
    }));
  },
};

/** Bundles a module of this folder. The result calls one of its exports in a new process, with JSON in and out. */
async function apart(name, folder) {
  const outfile = path.join(folder, `${name}.js`);
  await esbuild.build({
    entryPoints: [path.join(__dirname, `${name}.js`)],
    outfile,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    plugins: [leaveSupport],
  });
  const call = `const [file, job, input] = process.argv.slice(1);
    require(file)[job](JSON.parse(input)).then((result) => console.log(JSON.stringify(result)));`;
  // For `--cpu-prof`, which NODE_OPTIONS does not take.
  const flags = process.env.BENCH_NODE_FLAGS?.split(' ') ?? [];
  return (job, input) =>
    JSON.parse(
      execFileSync(process.execPath, [...flags, '-e', call, outfile, job, JSON.stringify(input)], {
        stdio: ['ignore', 'pipe', 'inherit'],
      }),
    );
}

module.exports = { apart };
