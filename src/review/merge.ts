import { isLink, isSameContent, type Content } from '../checkout/version';
import { differences, lengthOf, MAX_EDIT_LENGTH, type Difference } from './hunks';
import { ENDING, endingOf, evenly, isEnded, toBytes, toLines } from './lines';

/** `marked` has both sides of each conflict between git's markers, if the file is text. */
export type Merged = { isClean: true; content: Content } | { isClean: false; marked?: Content };

/** `telling` are the lines with words that it adds or removes, each after its sign. */
type Edit = Difference & { isOurs: boolean; telling: Set<string> };

/** Brings the change from `base` to `theirs` into `ours`. A change that is there already is not made twice. */
export function merge(base: Content, ours: Content, theirs: Content): Merged {
  if (isSameContent(base, ours)) return { isClean: true, content: theirs };
  if (isSameContent(base, theirs) || isSameContent(ours, theirs)) return { isClean: true, content: ours };
  if (!theirs) return base && ours && hasSameLines(base, ours) ? { isClean: true, content: null } : { isClean: false };
  if (!ours || [base, ours, theirs].some((side) => side && isLink(side))) return { isClean: false };
  const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
  if (base?.bytes.equals(ours.bytes)) return { isClean: true, content: { bytes: theirs.bytes, mode } };
  if ([base, ours].some((side) => side?.bytes.equals(theirs.bytes)))
    return { isClean: true, content: { bytes: ours.bytes, mode } };

  const [mine, other] = [toLines(ours), toLines(theirs)];
  const old = base ? toLines(base) : mine && { ...mine, lines: [] };
  if (!old || !mine || !other || old.units !== mine.units || old.units !== other.units) return { isClean: false };
  const { lines, isClean } = mergeLines(old.lines, mine.lines, other.lines);
  const content = { bytes: toBytes({ units: mine.units, lines }), mode };
  return isClean ? { isClean, content } : { isClean, marked: content };
}

/** Git may have checked out other line endings than the user's file has. */
function hasSameLines(a: Content, b: Content): boolean {
  const [first, second] = [a, b].map((content) => toLines(content)?.lines.map(evenly).join(''));
  return first !== undefined && first === second;
}

function mergeLines(base: string[], ours: string[], given: string[]): { lines: string[]; isClean: boolean } {
  const ending = endingOf(ours);
  const theirs = ending ? given.map((line) => line.replace(ENDING, ending)) : given;
  const [old = [], evenOurs = [], evenTheirs = []] = [base, ours, theirs].map((lines) => lines.map(evenly));
  const [ourEdits, theirEdits] = [editsOf(old, evenOurs, true), editsOf(old, evenTheirs, false)];
  // Where lines repeat, two diffs can put one change in different places. This tells without asking where it is.
  if (
    sizeOf(ourEdits) <= MAX_EDIT_LENGTH &&
    sizeOf(ourEdits) === sizeOf(theirEdits) + sizeOf(differences(evenTheirs, evenOurs))
  )
    return { lines: ours, isClean: true };
  const marker = (text: string): string[] => [text + (ending ?? '\n')];
  const ended = (lines: string[]): string[] => (isEnded(lines.at(-1) ?? '\n') ? lines : [...lines, ...marker('')]);

  const parts: string[][] = [];
  let [done, isClean] = [0, true];
  const shifts = { ours: 0, theirs: 0 };
  for (const { start, end, edits } of clusters([...ourEdits, ...theirEdits])) {
    const spanIn = (side: keyof typeof shifts): [number, number] => {
      const first = start + shifts[side];
      for (const { from, to, isOurs } of edits)
        if (isOurs === (side === 'ours')) shifts[side] += lengthOf(to) - lengthOf(from);
      return [first, end + shifts[side]];
    };
    const span = spanIn('ours');
    const [mine, other] = [ours.slice(...span), theirs.slice(...spanIn('theirs'))];
    parts.push(ours.slice(done, span[0]));
    done = span[1];
    if (edits.every(({ isOurs }) => !isOurs)) parts.push(other);
    else if (edits.every(({ isOurs }) => isOurs) || mine.map(evenly).join('') === other.map(evenly).join(''))
      parts.push(mine);
    else {
      isClean = false;
      parts.push(marker('<<<<<<< project'), ended(mine), marker('======='), ended(other), marker('>>>>>>> worktree'));
    }
  }
  return { lines: [...parts, ours.slice(done)].flat(), isClean };
}

function editsOf(base: string[], side: string[], isOurs: boolean): Edit[] {
  return differences(base, side).map(({ from, to }) => {
    const signed = [
      ...base.slice(from.start, from.end).map((line) => `-${line}`),
      ...side.slice(to.start, to.end).map((line) => `+${line}`),
    ];
    return { from, to, isOurs, telling: new Set(signed.filter((line) => /\w/.test(line))) };
  });
}

function sizeOf(some: Difference[]): number {
  return some.reduce((sum, { from, to }) => sum + lengthOf(from) + lengthOf(to), 0);
}

/**
 * Edits that overlap belong together. So does an insertion with what it touches, since their order is unknown, and an
 * edit with one of the other side's nearby that may be the same.
 */
function clusters(edits: Edit[]): { start: number; end: number; edits: Edit[] }[] {
  const found: ReturnType<typeof clusters> = [];
  const grows = ({ from, to }: Edit): boolean => lengthOf(to) > lengthOf(from);
  const mayBeOne = (first: Edit, second: Edit): boolean =>
    first.isOurs !== second.isOurs &&
    second.from.start - first.from.end <= sizeOf([first, second]) &&
    [...first.telling].some((line) => second.telling.has(line));
  let lastTwin = -1;
  for (const [nth, edit] of edits.sort((a, b) => a.from.start - b.from.start || a.from.end - b.from.end).entries()) {
    const { start, end } = edit.from;
    const last = found.at(-1);
    if (last && (nth <= lastTwin || start < last.end || (start === last.end && [edit, ...last.edits].some(grows)))) {
      last.end = Math.max(last.end, end);
      last.edits.push(edit);
    } else {
      found.push({ start, end, edits: [edit] });
    }
    lastTwin = Math.max(
      lastTwin,
      edits.findLastIndex((other, index) => index > nth && mayBeOne(edit, other)),
    );
  }
  return found;
}
