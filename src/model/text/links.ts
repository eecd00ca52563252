export interface FileTarget {
  path: string;
  /** Both count from 1. */
  line?: number;
  column?: number;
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
  const place = { line, ...columnIn(suffix?.[0] ?? '') };
  const written = href.slice(0, suffix?.index).replace(/^(file:(\/\/(localhost)?(?=\/))?)?(\/(?=[a-z](:|%3A)))?/i, '');
  const paths = [written, written.replace(/#.*$/, '')].flatMap((path) => [percentDecoded(path), path]);
  // A backslash is a separator to an agent that thinks of Windows, also where it is none.
  return [...new Set([...paths, ...paths.map((path) => path.replaceAll('\\', '/'))])].map((path) => ({
    path,
    ...place,
  }));
}

/** As in `:12:5` and `#L12C5`. */
function columnIn(suffix: string): { column?: number } {
  const column = /^\D+\d+[:C,](\d+)/.exec(suffix)?.[1];
  return column ? { column: Number(column) } : {};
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
    path.length < 260 &&
    /[\w\])][\\/]|\.[a-z\d]{1,10}$/i.test(path) &&
    !/[<>|*?"=;{}`]/.test(path) &&
    linkKind(code) === 'file'
  );
}
