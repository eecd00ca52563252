const fs = require('node:fs');
const esbuild = require('esbuild');

const production = process.argv.includes('--production');
const shared = { bundle: true, minify: production, sourcemap: !production, logLevel: 'warning' };

const host = {
  ...shared,
  entryPoints: ['src/extension.ts'],
  outfile: 'dist/extension.js',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['vscode'],
  // zod looks at it, and the extension host logs an error when anything does.
  define: { navigator: 'undefined' },
};

const page = {
  ...shared,
  entryPoints: { page: 'src/webview/main.tsx', style: 'media/styles/index.css' },
  outdir: 'dist/webview',
  format: 'esm',
  target: 'chrome130',
  // The highlighter becomes a chunk of its own, fetched with the first code block.
  splitting: true,
  alias: { react: 'preact/compat', 'react-dom': 'preact/compat', 'react/jsx-runtime': 'preact/jsx-runtime' },
  loader: { '.ttf': 'file' },
};

async function build(options) {
  if (process.argv.includes('--watch')) await (await esbuild.context(options)).watch();
  else await esbuild.build(options);
}

fs.rmSync('dist', { recursive: true, force: true });
Promise.all([host, page].map(build)).catch(() => process.exit(1));
