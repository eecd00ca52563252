import { diffArrays } from 'diff';
import { isLink, isSameContent, type Content } from '../checkout/version';
import { decoded, ENDING, endingOf, evenly, isEnded, startsWithMark, toBytes, toLines, type Lines } from './lines';

/** Diffing is quadratic in the number of changed lines; past this, all from the first to the last is one hunk. */
export const MAX_EDIT_LENGTH = 1000;
const NO_LINES: Lines = { units: 'bytes', lines: [] };

/** Lines from `start` up to `end`, counted from 0. */
export interface Span {
  start: number;
  end: number;
}

export interface Difference {
  from: Span;
  to: Span;
}

/** One change of the agent's, and where it is in the file as it is now. */
export interface Hunk {
  before: Span;
  after: Span;
  live: Span;
  /** The user has edited these lines since. */
  conflict: boolean;
}

type IsUndone = (hunk: Pick<Hunk, 'before' | 'after'>) => boolean;

export function differences(from: string[], to: string[]): Difference[] {
  let start = 0;
  let [fromEnd, toEnd] = [from.length, to.length];
  while (start < fromEnd && start < toEnd && from[start] === to[start]) start++;
  while (start < fromEnd && start < toEnd && from[fromEnd - 1] === to[toEnd - 1])
    [fromEnd, toEnd] = [fromEnd - 1, toEnd - 1];
  if (start === fromEnd && start === toEnd) return [];
  const isPlain = start === fromEnd || start === toEnd;
  const parts = isPlain
    ? undefined
    : diffArrays(from.slice(start, fromEnd), to.slice(start, toEnd), { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [{ from: { start, end: fromEnd }, to: { start, end: toEnd } }];

  const found: Difference[] = [];
  let [fromAt, toAt] = [start, start];
  let open: Difference | undefined;
  for (const { added, removed, count } of parts) {
    if (!added && !removed) open = undefined;
    else if (!open) found.push((open = { from: { start: fromAt, end: fromAt }, to: { start: toAt, end: toAt } }));
    if (!added) fromAt += count;
    if (!removed) toAt += count;
    if (open) [open.from.end, open.to.end] = [fromAt, toAt];
  }
  return found;
}

export function countLines(before: Content, after: Content): { added: number; removed: number } {
  const [a, b] = [before, after].map((content) => (content ? toLines(content) : NO_LINES));
  const isRecoded = before && after && a?.units !== b?.units;
  const [from, to] = [a, b].map((text) => (text && isRecoded ? decoded(text) : text?.lines));
  const found = from && to ? differences(from, to) : [];
  const sum = (side: 'from' | 'to'): number => found.reduce((total, { [side]: span }) => total + lengthOf(span), 0);
  return { added: sum('to'), removed: sum('from') };
}

/** A text before and after the agent's work, and as it is now that the user may have edited it too. */
export class Comparison {
  /** Without those that the user has already taken back by hand. */
  readonly hunks: Hunk[];
  /** The old lines, with the line endings that the file has been given since. */
  private readonly restorable: string[];

  private constructor(
    private readonly units: Lines['units'],
    before: string[],
    readonly after: string[],
    readonly live: string[],
    isUndone: IsUndone,
  ) {
    // Where lines repeat, a diff would only guess at what has been undone.
    const expected: string[][] = [];
    const left: (Difference & { at: Span })[] = [];
    let [done, shift] = [0, 0];
    for (const { from, to } of differences(before, after)) {
      if (isUndone({ before: from, after: to })) {
        expected.push(after.slice(done, to.start), before.slice(from.start, from.end));
        [done, shift] = [to.end, shift + lengthOf(from) - lengthOf(to)];
      } else {
        left.push({ from, to, at: { start: to.start + shift, end: to.end + shift } });
      }
    }
    // The editor gives a whole file one kind of line ending when it saves, which is no edit of every line.
    const isAsLeft = after === live && expected.length === 0;
    const edits = isAsLeft ? [] : differences([...expected, after.slice(done)].flat().map(evenly), live.map(evenly));
    const [was, is] = after === live ? [] : [endingOf(after), endingOf(live)];
    this.restorable = was && is && was !== is ? before.map((line) => line.replace(ENDING, is)) : before;
    this.hunks = left.flatMap(({ from, to, at }) => {
      const place = this.locate(from, at, edits);
      return place ? { before: from, after: to, ...place } : [];
    });
  }

  /** Undefined unless all three are text of one kind. A file that was not there counts as empty. */
  static of(before: Content, after: Content, live: Content, isUndone: IsUndone = () => false): Comparison | undefined {
    const b = toLines(after);
    const c = isSameContent(after, live) ? b : toLines(live);
    const a = before ? toLines(before) : b && { ...b, lines: [] };
    if (!a || !b || !c || a.units !== b.units || b.units !== c.units) return undefined;
    return new Comparison(a.units, a.lines, b.lines, c.lines, isUndone);
  }

  liveWithout(hunks: Hunk[]): Buffer {
    const lines = spliced(this.live, hunks, ({ before }) => this.restorable.slice(before.start, before.end));
    return toBytes({ units: this.units, lines });
  }

  private locate(before: Span, after: Span, edits: Difference[]): Pick<Hunk, 'live' | 'conflict'> | undefined {
    const growth = (some: Difference[]): number =>
      some.reduce((sum, { from, to }) => sum + lengthOf(to) - lengthOf(from), 0);
    const overlapping = edits.filter(({ from }) => from.start < after.end && after.start < from.end);
    const shift = growth(edits.filter(({ from }) => from.end <= after.start));
    const start = Math.min(after.start, overlapping[0]?.from.start ?? Infinity) + shift;
    const end = Math.max(after.end, overlapping.at(-1)?.from.end ?? 0) + shift + growth(overlapping);

    const restored = this.restorable.slice(before.start, before.end);
    const standsAt = (at: number): boolean =>
      at >= 0 && restored.every((line, index) => this.live[at + index] === line);
    const retyped =
      lengthOf(after) === 0 &&
      edits.some(
        ({ from, to }) =>
          from.end === after.start &&
          lengthOf(to) - lengthOf(from) === restored.length &&
          standsAt(to.end - restored.length),
      );
    if (retyped || (overlapping.length > 0 && end - start === restored.length && standsAt(start))) return undefined;

    const [first, last] = [restored[0], restored.at(-1)];
    const joinsLines =
      (last !== undefined && !isEnded(last) && end < this.live.length) ||
      (first !== undefined && !isEnded(this.live[start - 1] ?? '\n'));
    const movesMark =
      start > 0
        ? before.start === 0 && startsWithMark(first ?? '')
        : first !== undefined && startsWithMark(this.live[end] ?? '');
    return { live: { start, end }, conflict: overlapping.length > 0 || joinsLines || movesMark };
  }
}

/** `line` counts from 0. */
export class Conflict extends Error {
  constructor(readonly line?: number) {
    super('The change has been edited since');
  }
}

/** Takes the change from `before` to `after` out of `live`, leaving every other edit. Throws Conflict if it cannot. */
export function revert(before: Content, after: Content, live: Content): Content {
  if (isSameContent(live, after)) return before;
  if (isSameContent(live, before)) return live;
  if (!before || !after || !live) throw new Conflict();
  if (isLink(before) || isLink(after) || isLink(live)) throw new Conflict();
  const mode = live.mode === after.mode ? before.mode : live.mode;
  if (live.bytes.equals(after.bytes)) return { bytes: before.bytes, mode };
  if (before.bytes.equals(after.bytes) || before.bytes.equals(live.bytes)) return { bytes: live.bytes, mode };
  const comparison = Comparison.of(before, after, live);
  const conflict = comparison?.hunks.find((hunk) => hunk.conflict);
  if (!comparison || conflict) throw new Conflict(conflict?.live.start);
  return { bytes: comparison.liveWithout(comparison.hunks), mode };
}

export function lengthOf({ start, end }: Span): number {
  return end - start;
}

/** Puts other items in place of each hunk's live lines. */
export function spliced<T>(items: readonly T[], hunks: Hunk[], instead: (hunk: Hunk) => T[]): T[] {
  const pieces: T[][] = [];
  let done = 0;
  for (const hunk of hunks) {
    pieces.push(items.slice(done, hunk.live.start), instead(hunk));
    done = Math.max(done, hunk.live.end);
  }
  return [...pieces, items.slice(done)].flat();
}
