const fs = require('node:fs');
const esbuild = require('esbuild');

const production = process.argv.includes('--production');
const shared = { bundle: true, minify: production, sourcemap: !production, metafile: true, logLevel: 'warning' };

/** The modules that the host requires when it first needs them. Each is a bundle of its own. */
const ON_DEMAND = { 'shell-line': 'src/chat/requests/rules/shell-line.ts', 'mcp-handler': 'src/tools/mcp-handler.ts' };

const onDemand = {
  name: 'on demand',
  setup(build) {
    const filter = new RegExp(`^\\./(${Object.keys(ON_DEMAND).join('|')})$`);
    build.onResolve({ filter }, ({ path }) => ({ path: `${path}.js`, external: true }));
  },
};

const host = {
  ...shared,
  entryPoints: { extension: 'src/extension.ts', ...ON_DEMAND },
  outdir: 'dist',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['vscode'],
  plugins: [onDemand],
  // zod looks at it, and the extension host logs an error when anything does.
  define: { navigator: 'undefined' },
};

const workerBuilds = [];
/** Imports `./name-worker?source` as the text of that module's own bundle. */
const workerSource = {
  name: 'worker source',
  setup(build) {
    build.onLoad({ filter: /-worker\.ts$/ }, async ({ path, suffix }) => {
      if (suffix !== '?source') return undefined;
      const result = await esbuild.build({
        ...shared,
        entryPoints: [path],
        target: page.target,
        sourcemap: false,
        write: false,
      });
      workerBuilds.push(result);
      return { contents: result.outputFiles[0].text, loader: 'text', watchFiles: [path] };
    });
  },
};

const page = {
  ...shared,
  entryPoints: {
    page: 'src/webview/main.tsx',
    compare: 'src/webview/compare/main.tsx',
    style: 'media/styles/index.css',
  },
  outdir: 'dist/webview',
  format: 'esm',
  target: 'chrome130',
  // The highlighter, the typesetter and Mermaid become chunks of their own, fetched when first needed.
  splitting: true,
  alias: { react: 'preact/compat', 'react-dom': 'preact/compat', 'react/jsx-runtime': 'preact/jsx-runtime' },
  loader: { '.ttf': 'file', '.woff2': 'file' },
  plugins: [workerSource],
};

/** The licence of every package that has code in the bundles. */
function writeNotices(results) {
  const files = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
    const texts = fs.readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...texts.map((file) => fs.readFileSync(`${folder}/${file}`, 'utf8').trim()),
    ].join('\n\n');
  });
  fs.writeFileSync('dist/ThirdPartyNotices.txt', `${notices.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}

async function build() {
  if (process.argv.includes('--watch'))
    for (const options of [host, page]) await (await esbuild.context(options)).watch();
  else writeNotices([...(await Promise.all([host, page].map((options) => esbuild.build(options)))), ...workerBuilds]);
}

fs.rmSync('dist', { recursive: true, force: true });
build().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
