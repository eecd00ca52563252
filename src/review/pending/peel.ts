// Takes records out of a file, the newest first, each by a three-way merge that leaves everybody else's lines.
import { gapOf, isLink, isSameContent, type Content, type Gap } from '../../checkout/version';
import { Comparison, countLines, differences, lengthOf, spliced, type Hunk, type Span } from '../hunks';
import { ALL, type ChangeRecord } from '../journal/lines';
import { toLines } from '../lines';

export const MOVE = 'move';
export const MODE = 'mode';
const NOWHERE = { start: 0, end: 0 };

/** A record with its copies. One that has none has a `problem` or a gap. */
export interface Layer {
  record: ChangeRecord;
  before: Content;
  after: Content;
  problem?: string;
  isUndone?: (key: string) => boolean;
}

/** The smallest part of a record that can be kept or undone: a hunk, a mode, a move, or else all of it. */
export interface Piece {
  record: ChangeRecord;
  key: string;
  /** Somebody has changed it since, so that it cannot be taken out. */
  conflict: boolean;
  gap?: Gap;
  problem?: string;
  /** A hunk's place in the file as it is, the lines that it put there, and those that are there now. */
  lines?: { live: Span; added: string[]; found: string[] };
  added: number;
  removed: number;
}

export interface Peeled {
  content: Content;
  /** The pieces that were asked about and are in the file, the newest first. */
  pieces: Piece[];
  /** For each line of the content, the lines of the live file that it is, or that have replaced it. */
  places: Span[];
}

interface Choice {
  /** What is not asked about is left in the file, like the work of others. */
  asksAbout(record: ChangeRecord, key: string): boolean;
  takes(piece: Piece): boolean;
}

export function peel(layers: readonly Layer[], live: Content, choice: Choice): Peeled {
  const peeled: Peeled = { content: live, pieces: [], places: placesOf(live) };
  for (const layer of layers.toReversed()) peelLayer(peeled, layer, choice);
  return peeled;
}

/** How many pieces a change falls into. */
export function countPieces({ from }: Pick<ChangeRecord, 'from'>, before: Content, after: Content): number {
  const [a, b] = [toLines(before), toLines(after)];
  const isEdit = before && after && !isLink(before) && !isLink(after);
  const hunks = a && b && a.units === b.units ? differences(a.lines, b.lines).length : undefined;
  const ofContent = isEdit
    ? (hunks ?? Number(!before.bytes.equals(after.bytes)))
    : Number(!isSameContent(before, after));
  return ofContent + Number(from !== undefined) + Number(!!isEdit && before.mode !== after.mode);
}

function peelLayer(peeled: Peeled, layer: Layer, choice: Choice): void {
  const { record, before, after, problem } = layer;
  /** Returns whether it is taken. */
  const offer = (key: string, conflict: boolean, rest: Partial<Piece> = {}): boolean => {
    if (!choice.asksAbout(record, key)) return false;
    const piece = { record, key, conflict, added: 0, removed: 0, ...rest };
    peeled.pieces.push(piece);
    return choice.takes(piece);
  };
  const gap = gapOf(record);
  if (gap ?? problem) {
    offer(ALL, true, { gap, problem, added: record.added, removed: record.removed });
    return;
  }

  const { content } = peeled;
  if (record.from !== undefined) offer(MOVE, !content);
  const isEdit = before && after && content && ![before, after, content].some(isLink);
  const isUndone = (hunk: Pick<Hunk, 'before' | 'after'>): boolean => layer.isUndone?.(keyOf(hunk)) ?? false;
  const comparison =
    before || !isSameContent(content, after) ? Comparison.of(before, after, content, isUndone) : undefined;
  const isSame = (a: Content, b: Content): boolean =>
    isEdit && a && b ? a.bytes.equals(b.bytes) : isSameContent(a, b);
  if (comparison && content && (before ?? comparison.after.length > 0)) {
    const taken = comparison.hunks.filter((hunk) =>
      offer(before ? keyOf(hunk) : ALL, hunk.conflict, describe(hunk, comparison, peeled.places)),
    );
    const { places } = peeled;
    const bytes = comparison.liveWithout(taken);
    peeled.places = spliced(places, taken, (hunk) =>
      new Array<Span>(lengthOf(hunk.before)).fill(placeOf(hunk, places)),
    );
    peeled.content = !before && bytes.length === 0 ? null : { ...content, bytes };
  } else if (!isSame(before, after) && !isSame(content, before)) {
    // A change that has hunks is offered by them, also where the file can no longer be compared.
    const keys = (before && Comparison.of(before, after, after)?.hunks.map(keyOf)) ?? [ALL];
    const counts = countLines(before, after);
    if (keys.filter((key, index) => offer(key, !isSame(content, after), index === 0 ? counts : {})).length > 0) {
      peeled.content = isEdit ? { ...content, bytes: before.bytes } : before;
      peeled.places = placesOf(peeled.content).fill(NOWHERE);
    }
  }
  if (isEdit && peeled.content && before.mode !== after.mode && content.mode === after.mode && offer(MODE, false))
    peeled.content = { ...peeled.content, mode: before.mode };
}

function keyOf({ before, after }: Pick<Hunk, 'before' | 'after'>): string {
  return `${before.start},${after.start}`;
}

function describe(hunk: Hunk, { after, live }: Comparison, places: Span[]): Partial<Piece> {
  const lines = {
    live: placeOf(hunk, places),
    added: after.slice(hunk.after.start, hunk.after.end),
    found: live.slice(hunk.live.start, hunk.live.end),
  };
  return { lines, added: lengthOf(hunk.after), removed: lengthOf(hunk.before) };
}

function placeOf({ live: { start, end } }: Hunk, places: Span[]): Span {
  const between = places[start - 1]?.end ?? 0;
  return start < end
    ? { start: places[start]?.start ?? 0, end: places[end - 1]?.end ?? 0 }
    : { start: between, end: between };
}

function placesOf(content: Content): Span[] {
  return (toLines(content)?.lines ?? []).map((_, start) => ({ start, end: start + 1 }));
}
