import { isAbsolute, posix } from 'node:path';
import { nameIn, nameOnDisk } from '../../../files/paths';
import type { Rule } from '../../../model/status/rules';
import { distinct, type Reading } from './reading';

/** Files and folders that decide what an agent may do, or that git or an editor runs by itself. */
const GUARDED = [
  /^\.(git|github|githooks|gitattributes|gitmodules|husky|pre-commit-config|envrc|worktreeinclude)(\.|$)/,
  /^\.(vscode|devcontainer|idea|zed|mcp|agents?)(\.|$)/,
  /^\.(cursor|claude|codex|gemini|qwen|opencode|windsurf|cline|roo|aider|kiro|continue|copilot)/,
  /^(agents|claude|gemini|qwen)(\.\w+)?\.md$/,
  /^opencode\.jsonc?$|^\.?lefthook|\.code-workspace$/,
];

/** Windows drops a name's closing dots and spaces, and macOS its invisible characters. */
function isGuarded(name: string): boolean {
  const plain = name
    .toLowerCase()
    .replace(/\p{Cf}/gu, '')
    .replace(/:.*|[. ]+$/s, '');
  return /~\d/.test(plain) || GUARDED.some((pattern) => pattern.test(plain));
}

/** Takes a path inside the folder, with forward slashes. */
export function isGuardedPath(path: string): boolean {
  return path.split('/').some(isGuarded);
}

export function readEdit(paths: string[], root: string): Reading | undefined {
  const names = distinct(paths.map((path) => nameOnDisk(root, path)));
  const written = paths.map((path) => nameIn(root, path)).filter((name) => !isAbsolute(name));
  if (names.some((name) => name === '' || isAbsolute(name))) return undefined;
  if ([...names, ...written].some(isGuardedPath)) return undefined;
  const rulesFor = (places: string[]): Rule[] => distinct(places).map((path) => ({ kind: 'edits', path }));
  const folders = names.map((name) => posix.dirname(name));
  const grants = [names, ...(folders.includes('.') ? [] : [folders]), ['']].map(rulesFor);
  return {
    parts: names.map((name) => ({
      level: 'work',
      isCoveredBy: (rule) => rule.kind === 'edits' && (rule.path === '' || `${name}/`.startsWith(`${rule.path}/`)),
    })),
    grants,
    usual: grants.length - 1,
  };
}
