// An agent that stashes, cleans or checks out takes the user's uncommitted work out of its worktree. To a merge, that
// looks like a change of the agent's own.
import { differences, sizeOf } from '../../base/diff/differences';
import type { Content } from '../../checkout/version';
import { normalizeEol, toLines, withLf } from '../lines';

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
  const [old, mine, lines] = [committed, carried, version].map((content) => toLines(content)?.lines.map(normalizeEol));
  if (!old || !mine || !lines) return (carried ? withLf(version) === withLf(committed) : version) ? [0] : [];
  const since = differences(old, lines);
  const distanceTo = (text: string[]): number => {
    const { added, removed } = sizeOf(differences(text, lines));
    return added + removed;
  };
  const distance = distanceTo(mine);
  const [inOld, inVersion] = [new Set(old), new Set(lines)];
  return differences(old, mine).flatMap((hunk, nth) => {
    const [removed, added] = [old.slice(hunk.from.start, hunk.from.end), mine.slice(hunk.to.start, hunk.to.end)];
    const fresh = added.filter((line) => !inOld.has(line));
    if (fresh.length > 0 && fresh.every((line) => inVersion.has(line))) return [];
    const inItsPlace = since.find(({ from }) => from.start <= hunk.from.start && hunk.from.end <= from.end);
    if (inItsPlace && buildsOn(removed, added, lines.slice(inItsPlace.to.start, inItsPlace.to.end))) return [];
    // Where lines repeat, two diffs can place one hunk differently. A distance does not depend on that.
    return distanceTo([...mine.slice(0, hunk.to.start), ...removed, ...mine.slice(hunk.to.end)]) <= distance ? nth : [];
  });
}

/** Whether the lines that now stand in the place of the user's have most of the words that the user brought in. */
function buildsOn(removed: string[], added: string[], now: string[]): boolean {
  const wordsOf = (lines: string[]): Set<string> => new Set(lines.join('').match(/[\w\x80-\uffff]+/g));
  const [before, after] = [wordsOf(removed), wordsOf(now)];
  const brought = [...wordsOf(added)].filter((word) => !before.has(word));
  return brought.length === 0
    ? removed.length > 0
    : 2 * brought.filter((word) => after.has(word)).length > brought.length;
}
