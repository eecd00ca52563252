/** What each folder of src/ may import, besides itself. docs/internals/architecture.md has the map. */
const layers = {
  base: [],
  model: ['base'],
  files: ['base'],
  api: ['files', 'model', 'base'],
  acp: ['model', 'base'],
  agent: ['acp', 'api', 'files', 'model', 'base'],
  checkout: ['files', 'base'],
  review: ['checkout', 'api', 'files', 'model', 'base'],
  tools: ['api', 'files', 'model', 'base'],
  chat: ['tools', 'review', 'checkout', 'agent', 'api', 'files', 'model', 'base'],
  features: ['chat', 'review', 'checkout', 'agent', 'api', 'files', 'model', 'base'],
  editor: ['api', 'files', 'model', 'base'],
  webview: ['model', 'base'],
};

const rules = [
  { name: 'no-import-circle', from: {}, to: { circular: true } },
  ...Object.entries(layers).map(([layer, allowed]) => ({
    name: `layer-${layer}`,
    from: { path: `^src/${layer}/` },
    to: { path: '^src/', pathNot: `^src/(${[layer, ...allowed].join('|')})[/.]` },
  })),
  {
    name: 'vscode-only-in-editor',
    from: { pathNot: '^src/(editor/|extension)' },
    to: { path: '^vscode$|@types/vscode' },
  },
  {
    name: 'cursor-only-in-the-wiring',
    from: { pathNot: '/cursor/|^src/(core|extension)\\.ts$' },
    to: { path: '^src/.*/cursor/' },
  },
  { name: 'no-node-in-the-page', from: { path: '^src/(model|webview)/' }, to: { dependencyTypes: ['core'] } },
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  // Type imports count too.
  options: { tsPreCompilationDeps: true, doNotFollow: { path: 'node_modules' } },
};
