import type { Problem } from '../model/transcript/problems';
import { LineMap } from './line-map';

export interface FileProblems {
  /** Undefined if the file had not been checked. */
  before?: Problem[];
  after: Problem[];
  /** Both are empty for a file that has not changed. */
  oldLines: string[];
  newLines: string[];
  /** What the turn did to other files: the lines here that use something it changed, and the words that it removed. */
  elsewhere?: { lines: number[]; words: string[] };
}

/**
 * The lines that a change has written or left a gap at, which count from 1, and the words that it has removed. The
 * `lost` ones are no longer anywhere in the file.
 */
export function tracesOf(oldLines: string[], newLines: string[]): { lines: number[]; words: string[]; lost: string[] } {
  const { changes } = new LineMap(oldLines, newLines);
  const wordsOf = (lines: string[]): Set<string> => new Set(lines.join('\n').match(/[\p{L}\p{N}_$]+/gu));
  const added = wordsOf(changes.flatMap(({ to }) => newLines.slice(to.start, to.end)));
  const removed = wordsOf(changes.flatMap(({ from }) => oldLines.slice(from.start, from.end)));
  const left = wordsOf(newLines);
  return {
    lines: changes.flatMap(({ to }) =>
      Array.from({ length: Math.max(1, to.end - to.start) }, (_, nth) => to.start + nth + 1),
    ),
    words: [...removed].filter((word) => !added.has(word)),
    lost: [...removed].filter((word) => !left.has(word) && /^\D../.test(word)),
  };
}

/** Tells a file's new problems from its old ones. Those that may be either are doubtful. */
export function newProblems({ before, after, oldLines, newLines, elsewhere }: FileProblems): {
  fresh: Problem[];
  doubtful: Problem[];
} {
  const map = new LineMap(oldLines, newLines);
  if (!before) {
    const gone = new Set([...tracesOf(oldLines, newLines).words, ...(elsewhere?.words ?? [])]);
    const namesWhatWent = ({ message }: Problem): boolean =>
      [...message.matchAll(/['"`‘“/]([\p{L}\p{N}_$]+)['"`’”]/gu)].some(([, word = '']) => gone.has(word));
    const isFresh = (problem: Problem): boolean =>
      map.isNew(problem.line - 1) || !!elsewhere?.lines.includes(problem.line) || namesWhatWent(problem);
    return { fresh: after.filter(isFresh), doubtful: after.filter((problem) => !isFresh(problem)) };
  }
  // The level is left out, since the editor lowers some that the checker itself calls errors.
  const keyOf = ({ message, checker }: Problem, line: number | undefined): string => `${checker} ${line} ${message}`;
  const old = new Map<string, number>();
  for (const key of before.map((problem) => keyOf(problem, map.after(problem.line - 1))))
    old.set(key, (old.get(key) ?? 0) + 1);
  const take = (key: string): boolean => {
    const count = old.get(key) ?? 0;
    old.set(key, count - 1);
    return count > 0;
  };
  // One whose line was rewritten or moved is still the same problem, wherever it is now.
  const unmatched = after.filter((problem) => !take(keyOf(problem, problem.line - 1)));
  return { fresh: unmatched.filter((problem) => !take(keyOf(problem, undefined))), doubtful: [] };
}
