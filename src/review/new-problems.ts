import type { Problem } from '../model/transcript/problems';
import { LineMap } from './line-map';

export interface FileProblems {
  /** Undefined if the file had not been checked. */
  before?: Problem[];
  after: Problem[];
  /** Both are empty for a file that has not changed. */
  oldLines: string[];
  newLines: string[];
}

/** Tells a file's new problems from its old ones. Those that may be either are doubtful. */
export function newProblems({ before, after, oldLines, newLines }: FileProblems): {
  fresh: Problem[];
  doubtful: Problem[];
} {
  const map = new LineMap(oldLines, newLines);
  if (!before) {
    const wordsOf = (lines: string[]): Set<string> => new Set(lines.join('\n').match(/[\p{L}\p{N}_$]+/gu));
    const removed = wordsOf(map.changes.flatMap(({ from }) => oldLines.slice(from.start, from.end)));
    const added = wordsOf(map.changes.flatMap(({ to }) => newLines.slice(to.start, to.end)));
    const namesWhatWent = ({ message }: Problem): boolean =>
      [...message.matchAll(/['"`‘“]([\p{L}\p{N}_$]+)['"`’”]/gu)].some(
        ([, word = '']) => removed.has(word) && !added.has(word),
      );
    const isFresh = (problem: Problem): boolean => map.isNew(problem.line - 1) || namesWhatWent(problem);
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
