// An agent that stashes, cleans or checks out takes the user's uncommitted work out of its worktree. To a merge, that
// looks like a change of the agent's own.
import { differences, lengthOf, sizeOf, type Difference } from '../../base/diff/differences';
import type { Content } from '../../checkout/version';
import { evenly, toLines, withLf } from '../lines';

/** The user's work in one file, when the worktree was made. */
export interface CarriedWork {
  committed: Content;
  carried: Content;
}

/** Whether going from `before` to `after` puts a part of the file back as it was committed. */
export function discards(work: CarriedWork, before: Content, after: Content): boolean {
  const gone = new Set(partsLacking(work, before));
  return partsLacking(work, after).some((part) => !gone.has(part));
}

/** The numbers of the user's hunks that a version lacks. What is no text is a single one. */
function partsLacking({ committed, carried }: CarriedWork, version: Content): number[] {
  const [old, mine, lines] = [committed, carried, version].map((content) => toLines(content)?.lines.map(evenly));
  if (!old || !mine || !lines) return (carried ? withLf(version) === withLf(committed) : version) ? [0] : [];
  const since = differences(old, lines);
  const distanceTo = (text: string[]): number => {
    const { added, removed } = sizeOf(differences(text, lines));
    return added + removed;
  };
  const distance = distanceTo(mine);
  return differences(old, mine).flatMap((hunk, nth) => {
    if (since.some((other) => carriesOn(hunk, other))) return [];
    // Where lines repeat, two diffs can place one hunk differently. A distance does not depend on that.
    const without = [
      ...mine.slice(0, hunk.to.start),
      ...old.slice(hunk.from.start, hunk.from.end),
      ...mine.slice(hunk.to.end),
    ];
    return distanceTo(without) < distance ? nth : [];
  });
}

/** It changes all the lines that the user's hunk did, or adds some where that did. */
function carriesOn(hunk: Difference, { from, to }: Difference): boolean {
  const covers = from.start <= hunk.from.start && hunk.from.end <= from.end;
  return covers && (lengthOf(hunk.from) > 0 || lengthOf(to) > lengthOf(from));
}
