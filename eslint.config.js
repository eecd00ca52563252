const js = require('@eslint/js');
const globals = require('globals');
const typescript = require('typescript-eslint');

module.exports = typescript.config(
  { ignores: ['dist', '.vscode-test'] },
  js.configs.recommended,
  {
    files: ['**/*.js'],
    languageOptions: { sourceType: 'commonjs', globals: { ...globals.node, ...globals.mocha } },
  },
  // These hand functions to Playwright, which runs them in the browser.
  {
    files: ['test/ui/**', 'test/page/**', 'test/bench/**', 'test/support/**', 'scripts/**'],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: __dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
      '@typescript-eslint/no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^(node:)?fs(/promises)?$', allowTypeImports: true, message: 'Use base/fs.' }] },
      ],
      'no-restricted-syntax': [
        'error',
        { selector: 'JSXText[value=/[A-Za-z]/]', message: 'Pass what users read through t().' },
        {
          selector: 'JSXAttribute[name.name=/^(title|label|aria-label|placeholder|alt)$/] > Literal[value=/[A-Za-z]/]',
          message: 'Pass what users read through t().',
        },
      ],
    },
  },
);
