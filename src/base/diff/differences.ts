// A line diff that gives the hunks of `git diff`, without starting a process.
import { markEdits } from './edits';
import { placeRuns } from './placement';

/** Lines from `start` up to `end`, counted from 0. */
export interface Span {
  start: number;
  end: number;
}

export interface Difference {
  from: Span;
  to: Span;
}

export function lengthOf({ start, end }: Span): number {
  return end - start;
}

/** The lines that some differences remove and add. */
export function sizeOf(found: readonly Difference[]): { added: number; removed: number } {
  const sum = (side: keyof Difference): number => found.reduce((total, one) => total + lengthOf(one[side]), 0);
  return { added: sum('to'), removed: sum('from') };
}

export function differences(from: readonly string[], to: readonly string[]): Difference[] {
  const numbers = new Map<string, number>();
  const numbered = (lines: readonly string[]): number[] =>
    lines.map((line) => numbers.get(line) ?? numbers.set(line, numbers.size).size - 1);
  const [removed, added] = markEdits(numbered(from), numbered(to));
  placeRuns(from, removed, added);
  placeRuns(to, added, removed);

  const found: Difference[] = [];
  for (let [a, b] = [0, 0]; a < from.length || b < to.length; a++, b++) {
    if (!removed[a] && !added[b]) continue;
    const [fromStart, toStart] = [a, b];
    while (removed[a]) a++;
    while (added[b]) b++;
    found.push({ from: { start: fromStart, end: a }, to: { start: toStart, end: b } });
  }
  return found;
}
