// Finds what may name a file in an answer. Every repeat is bounded, since this runs on each chunk of a stream.

const WORD = String.raw`[\p{L}\p{N}_.%@+$~-]`;
/** Routers name their folders `[id]`, `[[...rest]]` and `(group)`. */
const GROUP = String.raw`\[{1,2}[\w.=-]{1,40}\]{1,2}|\([\w.-]{1,40}\)`;
const NAME = `(?:${WORD}|${GROUP}){1,100}`;
/** Chinese has no space before a path, so its first name is in one script. */
const FIRST_NAME = String.raw`(?:[\w.%@+$~-]|${GROUP}){0,40}|\p{Script=Han}{1,20}`;
const START = [
  String.raw`file:\/\/(?:\/[a-z]:)?\/`,
  String.raw`[a-z]:(?:\\(?:[^\\/:*?"<>|\n]{1,60}\\){0,20}|\/)`,
  String.raw`(?:${FIRST_NAME})[\\/]`,
].join('|');
const LAST_NAME = String.raw`(?:${NAME})?\.[a-z\d]{1,10}`;
const BARE_NAME = String.raw`[\w+-][\w.-]{1,100}\.[a-z][a-z\d]{0,9}`;
const PATH = String.raw`(?<![\w.%@~\\/:-])(?:(?:${START})(?:${NAME}[\\/]){0,20}${LAST_NAME}|${BARE_NAME}|[\w-]\.[a-z]{1,10}(?=[:(]\d))(?::\d+){0,2}(?![\w\\/])`;
const LINK_WITH_SPACES = String.raw`\[([^[\]]{1,200})\]\(([^()]{1,260})\)`;
const MENTION = new RegExp(`${LINK_WITH_SPACES}|${PATH}`, 'giu');

export interface PathMention {
  written: string;
  label: string;
  href: string;
}

/** Splits prose into its plain parts and those that may name a file. */
export function splitPaths(text: string): (string | PathMention)[] {
  if (!/\.\w|\]\(/.test(text)) return [text];
  const parts: (string | PathMention)[] = [];
  let end = 0;
  for (const { 0: written, 1: label = written, 2: href = written, index } of text.matchAll(MENTION)) {
    parts.push(text.slice(end, index), { written, label, href });
    end = index + written.length;
  }
  return [...parts, text.slice(end)];
}

/** How TypeScript, MSBuild, Python and Maven give a place after a path. */
const PLACE_AFTER_PATH = /^(?:\((\d+)(?:,(\d+))?\)|", line (\d+)|:\[(\d+),(\d+)\])/;

/** Where a program's output may name a file. */
export function pathsInOutput(text: string): { start: number; end: number; href: string }[] {
  return [...text.matchAll(new RegExp(PATH, 'giu'))].map(({ 0: path, index: start }) => {
    const end = start + path.length;
    const [, ...numbers] = PLACE_AFTER_PATH.exec(text.slice(end, end + 20)) ?? [];
    return { start, end, href: [path, ...numbers].filter(Boolean).join(':') };
  });
}

/** A backslash that escapes nothing shows that the others of its word are separators too. */
export function isWindowsPath(word: string): boolean {
  return /(?<![a-z])[a-z]:\\(?!\\)|(?<!\\)\\[\p{L}\p{N}]|[a-z.]\\\.[a-z]{2}.*(?<=\\\.\w+)|^\.{1,2}\\/iu.test(word);
}

const MAX_WORD = 260;

/** Whether the character at `at`, which Markdown would take for a mark, is part of a path. */
export function isPartOfPath(text: string, at: number): boolean {
  const from = Math.max(0, at - MAX_WORD);
  const before = /\S*$/.exec(text.slice(from, at))?.[0] ?? '';
  const after = /^\S*/.exec(text.slice(at, at + MAX_WORD))?.[0] ?? '';
  const word = before + after;
  if (!/[\\/]|\.\w/.test(word)) return false;
  if (after.startsWith('\\')) return isWindowsPath(word);
  // A glob.
  if (after.startsWith('*')) return /\/\*?$/.test(before) && /^\*{1,2}(\/|\.\w)/.test(after);
  // Underscores belong to a name that has a separator or an extension beside it, unless they wrap the whole path.
  const [left = '', right = ''] = [/[\w.-]*$/.exec(before)?.[0], /^[\w.-]*/.exec(after)?.[0]];
  const [name, rest] = [left + right, after.slice(right.length)];
  const isAfterExtension = /\.[a-z\d]+_*$/i.test(left) && /^_+\W*$/.test(right);
  const wraps =
    /^_*$/.test(left) &&
    !/[\\/]$/.test(before.slice(0, before.length - left.length)) &&
    /\.[a-z\d]+_+\W*$/i.test(after);
  const isBesideSeparator = /[\\/]$/.test(before.slice(0, before.length - left.length)) || /^[\\/]/.test(rest);
  return !isAfterExtension && !wraps && (isBesideSeparator || /\w\.[a-z\d]/.test(name));
}
