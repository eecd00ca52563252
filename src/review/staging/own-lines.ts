import { differences, lengthOf } from '../hunks';
import { LineMap } from '../line-map';
import { isEnded } from '../lines';

/** One file in four states. `without` is `live` without the chat's work. */
export interface States {
  head: string[];
  index: string[];
  without: string[];
  live: string[];
}

/** The index with the chat's part of what is unstaged. Undefined where that cannot be told from somebody else's. */
export function withOwnLines({ head, index, without, live }: States): string[] | undefined {
  const ours = new LineMap(without, live);
  const [sinceHead, sinceIndex] = [new LineMap(head, without), new LineMap(index, without)];
  const staged = new LineMap(head, index);
  const range = ({ start, end }: { start: number; end: number }): number[] =>
    Array.from({ length: end - start }, (_, nth) => start + nth);
  const isTheirUnstaged = (line: number): boolean => sinceHead.isNew(line) && sinceIndex.isNew(line);
  // The chat's version of such a line has their edit in it.
  if (ours.changes.some(({ from, to }) => to.end > to.start && range(from).some(isTheirUnstaged))) return undefined;

  // Lines that only the index has and lines of the chat's are put in order by where each would stand in `without`.
  const placeOfOld = (line: number): number => {
    const change = sinceIndex.changes.findLast(({ from }) => from.start <= line);
    return change
      ? Math.min(change.to.start + line - change.from.start, Math.max(change.to.start, change.to.end - 1))
      : line;
  };
  const placeOfOwn = (line: number): number => {
    const change = ours.changes.findLast(({ to }) => to.start <= line);
    if (!change || lengthOf(change.from) === 0) return (change?.from.start ?? 0) - 0.5;
    return Math.min(change.from.start + line - change.to.start, change.from.end - 1) + 0.25;
  };
  const parts: string[][] = [];
  let done = 0;
  for (const { from, to } of differences(index, live)) {
    const theirAdded = range(to).filter((line) => !ours.isNew(line));
    const goneAnyway = range(from).filter((line) => sinceIndex.after(line) === undefined);
    if (theirAdded.length === range(to).length && goneAnyway.length === range(from).length) continue;
    // A staged line that is nowhere else is an earlier version of the chat's, unless somebody else has written here too.
    const kept = goneAnyway.filter((line) => !staged.isNew(line));
    if (kept.length < goneAnyway.length && theirAdded.length > 0) return undefined;
    const placed = [
      ...kept.map((line) => ({ text: index[line] ?? '', place: placeOfOld(line) })),
      ...range(to).flatMap((line) => (ours.isNew(line) ? { text: live[line] ?? '', place: placeOfOwn(line) } : [])),
    ];
    parts.push(
      index.slice(done, from.start),
      placed.sort((a, b) => a.place - b.place).map(({ text }) => text),
    );
    done = from.end;
  }
  const lines = [...parts, index.slice(done)].flat();
  return lines.slice(0, -1).every(isEnded) ? lines : undefined;
}
