export interface FileTarget {
  path: string;
  /** Counts from 1. */
  line?: number;
}

const LINE_SUFFIX = /(?:#L?(\d+)(?:[-,:C]L?\d+){0,3}|:(\d+)(?:[-:]\d+){0,3})$/;

/** Anything that is neither the web nor a file, such as `command:`, is no link at all. */
export function linkKind(href: string): 'web' | 'file' | undefined {
  if (/^(https?|mailto):/i.test(href)) return 'web';
  const path = href.replace(LINE_SUFFIX, '').replace(/^file:(\/\/(localhost)?(?=\/))?/i, '');
  const hasScheme = /^[a-z][\w+.-]+:/i.test(path);
  // Merely looking at a network path would send the user's Windows login to its host.
  const isNetworkPath = /^([\\/]|%5c|%2f){2}/i.test(path);
  return !path || path.startsWith('#') || hasScheme || isNetworkPath ? undefined : 'file';
}

/** What a link to a file can mean, likeliest first: a name may itself hold `%20` or `#`. */
export function fileTargets(href: string): FileTarget[] {
  const suffix = LINE_SUFFIX.exec(href);
  const line = suffix ? Number(suffix[1] ?? suffix[2]) : undefined;
  const written = href.slice(0, suffix?.index).replace(/^file:(\/\/(localhost)?(?=\/))?(\/(?=[a-z](:|%3A)))?/i, '');
  const paths = [written, written.replace(/#.*$/, '')].flatMap((path) => [percentDecoded(path), path]);
  return [...new Set(paths)].map((path) => ({ path, line }));
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Whether a piece of inline code is worth looking for on disk. */
export function mayBePath(code: string): boolean {
  const path = code.replace(LINE_SUFFIX, '');
  return (
    path.length < 260 && /\w\/|\.[a-z\d]{1,10}$/i.test(path) && !/[<>|*?"=;{}`]/.test(path) && linkKind(code) === 'file'
  );
}

/** A link whose spaces kept it from being one, or a path with a folder or a line. */
const PATH_IN_TEXT =
  /\[([^[\]]{1,200})\]\(([^()]{1,260})\)|(?<![\w.%@~/:-])(?:(?:[\w.%@~-]{0,40}|\p{Script=Han}{1,20})\/(?:[\p{L}\p{N}_.%@-]{1,100}\/){0,20}[\p{L}\p{N}_.%@-]{1,100}\.[a-z\d]{1,10}(?::\d+){0,2}|[\w.-]{1,100}\.[a-z\d]{1,10}(?::\d+){1,2})(?![\w/])/giu;

export interface PathMention {
  written: string;
  label: string;
  href: string;
}

/** Splits prose into its plain parts and those that may name a file. */
export function splitPaths(text: string): (string | PathMention)[] {
  const parts: (string | PathMention)[] = [];
  let end = 0;
  if (!/[/(]|:\d/.test(text)) return [text];
  for (const { 0: written, 1: label = written, 2: href = written, index } of text.matchAll(PATH_IN_TEXT)) {
    parts.push(text.slice(end, index), { written, label, href });
    end = index + written.length;
  }
  return [...parts, text.slice(end)];
}
