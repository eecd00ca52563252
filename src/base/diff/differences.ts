// A line diff that gives the hunks of `git diff`, without starting a process.
import { hasWords } from '../text';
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
  return placed(from, to, marksOf(from, to));
}

/** A line with words that each text has once stays that line, also where a shorter diff would give it up for common ones. */
export function anchoredDifferences(from: readonly string[], to: readonly string[]): Difference[] {
  const [inFrom, inTo] = [countsOf(from), countsOf(to)];
  const isAnchor = (line: string): boolean => inFrom.get(line) === 1 && inTo.get(line) === 1 && hasWords(line);
  const [a = [], b = []] = [from, to].map((lines) => [...lines.keys()].filter((index) => isAnchor(lines[index] ?? '')));
  const [movedInA, movedInB] = marksOf(from.filter(isAnchor), to.filter(isAnchor));
  const fromEnds = [...a.filter((_, nth) => !movedInA[nth]), from.length];
  const toEnds = [...b.filter((_, nth) => !movedInB[nth]), to.length];
  const [removed, added] = [new Uint8Array(from.length), new Uint8Array(to.length)];
  fromEnds.forEach((fromEnd, nth) => {
    const [fromStart, toStart] = [(fromEnds[nth - 1] ?? -1) + 1, (toEnds[nth - 1] ?? -1) + 1];
    const [was, is] = [from.slice(fromStart, fromEnd), to.slice(toStart, toEnds[nth])];
    if (was.length === is.length && was.every((line, index) => line === is[index])) return;
    const marks = marksOf(was, is);
    removed.set(marks[0], fromStart);
    added.set(marks[1], toStart);
  });
  return placed(from, to, [removed, added]);
}

export function countsOf(lines: readonly string[]): Map<string, number> {
  return lines.reduce((counts, line) => counts.set(line, (counts.get(line) ?? 0) + 1), new Map<string, number>());
}

function marksOf(from: readonly string[], to: readonly string[]): [Uint8Array, Uint8Array] {
  const numbers = new Map<string, number>();
  const numbered = (lines: readonly string[]): number[] =>
    lines.map((line) => numbers.get(line) ?? numbers.set(line, numbers.size).size - 1);
  return markEdits(numbered(from), numbered(to));
}

function placed(
  from: readonly string[],
  to: readonly string[],
  [removed, added]: [Uint8Array, Uint8Array],
): Difference[] {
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
