import { differences, lengthOf, type Difference } from './differences';

const CONTEXT_LINES = 3;

/** A file's diff as git would print it. The lines have no endings. */
export function unifiedDiff(path: string, before: string[], after: string[]): string {
  const groups: Difference[][] = [];
  for (const change of differences(before, after)) {
    const previous = groups.at(-1)?.at(-1);
    if (previous && change.from.start - previous.from.end <= 2 * CONTEXT_LINES) groups.at(-1)?.push(change);
    else groups.push([change]);
  }
  const hunks = groups.map((group) => hunkOf(group, before, after));
  return [`diff --git a/${path} b/${path}`, `--- a/${path}`, `+++ b/${path}`, ...hunks, ''].join('\n');
}

function hunkOf(changes: Difference[], before: string[], after: string[]): string {
  const [{ from: firstOld, to: firstNew }] = changes as [Difference];
  const start = Math.max(0, firstOld.start - CONTEXT_LINES);
  const marked = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line);
  let [at, growth] = [start, 0];
  const body = changes.flatMap(({ from, to }) => {
    const above = before.slice(at, from.start);
    at = from.end;
    growth += lengthOf(to) - lengthOf(from);
    return marked(' ', above).concat(
      marked('-', before.slice(from.start, from.end)),
      marked('+', after.slice(to.start, to.end)),
    );
  });
  const below = before.slice(at, at + CONTEXT_LINES);
  const length = at + below.length - start;
  const range = (first: number, count: number): string => `${first + Math.min(count, 1)},${count}`;
  const head = `@@ -${range(start, length)} +${range(start + firstNew.start - firstOld.start, length + growth)} @@`;
  return [head].concat(body, marked(' ', below)).join('\n');
}
