// What differs within a hunk, to be drawn on its new lines.
import { differences, lengthOf, type Difference } from '../../base/diff/differences';

const MAX_CHARACTERS = 10_000;
/** Removed text that is longer than this is only counted. */
const SHORT_CHARACTERS = 80;
/** Of the shorter side. With less in common, the lines were replaced, and marking words would be noise. */
const MIN_SHARED = 0.4;
const TOKEN = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}_$])+|[^\S\n]+|[^]/gu;

/** Offsets count in the new text. */
export interface WordMarks {
  inserted: { start: number; end: number }[];
  struck: { at: number; text: string }[];
  /** The size of what was removed and is not among `struck`. */
  unshown?: { lines: number } | { characters: number };
}

/** Both texts are whole lines, each ended by `\n`. */
export function wordMarks(before: string, after: string): WordMarks {
  if (!before) return { inserted: [], struck: [] };
  const [old = [], now = []] = [before, after].map((text) =>
    text.length > MAX_CHARACTERS ? [] : (text.match(TOKEN) ?? []),
  );
  const changes = joined(differences(old, now), now);
  const removedOf = ({ from }: Difference): string => old.slice(from.start, from.end).join('');
  const weight = (text: string): number => text.replace(/\s/g, '').length;
  const shared = weight(before) - weight(changes.map(removedOf).join(''));
  if (old.length === 0 || now.length === 0 || shared < MIN_SHARED * Math.min(weight(before), weight(after))) {
    const line = before.trim();
    const isShort = line !== '' && line.length <= SHORT_CHARACTERS && !line.includes('\n');
    return isShort
      ? { inserted: [], struck: [{ at: Math.max(0, after.search(/\S/)), text: line }] }
      : { inserted: [], struck: [], unshown: { lines: before.split('\n').length - 1 } };
  }

  const offsets = [0];
  for (const token of now) offsets.push((offsets.at(-1) ?? 0) + token.length);
  const marks: WordMarks = { inserted: [], struck: [] };
  let [lines, characters] = [0, 0];
  for (const change of changes) {
    const [start = 0, end = 0] = [offsets[change.to.start], offsets[change.to.end]];
    if (lengthOf(change.to) > 0) marks.inserted.push({ start, end });
    const removed = removedOf(change);
    const text = removed.includes('\n') ? removed.trim() : removed;
    if (text.includes('\n')) lines += text.split('\n').length;
    else if (text.length > SHORT_CHARACTERS) characters += text.length;
    else if (text.trim()) marks.struck.push({ at: start, text });
  }
  return lines + characters === 0 ? marks : { ...marks, unshown: lines > 0 ? { lines } : { characters } };
}

/** Changes with only a space between them read better as one. */
function joined(changes: Difference[], tokens: string[]): Difference[] {
  const all: Difference[] = [];
  for (const { from, to } of changes) {
    const last = all.at(-1);
    if (last && tokens.slice(last.to.end, to.start).join('') === ' ')
      all.splice(-1, 1, { from: { ...last.from, end: from.end }, to: { ...last.to, end: to.end } });
    else all.push({ from, to });
  }
  return all;
}
