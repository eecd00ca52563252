import { isLink, isSameContent, type Content } from '../checkout/version';
import { differences, lengthOf, type Difference } from './hunks';
import { ENDING, endingOf, evenly, isEnded, toBytes, toLines } from './lines';

/** `marked` has both sides of each conflict between git's markers, if the file is text. */
export type Merged = { isClean: true; content: Content } | { isClean: false; marked?: Content };

type Edit = Difference & { isOurs: boolean };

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
  const editsOf = (side: string[], isOurs: boolean): Edit[] =>
    differences(base.map(evenly), side.map(evenly)).map((difference) => ({ ...difference, isOurs }));
  const marker = (text: string): string[] => [text + (ending ?? '\n')];
  const ended = (lines: string[]): string[] => (isEnded(lines.at(-1) ?? '\n') ? lines : [...lines, ...marker('')]);

  const parts: string[][] = [];
  let [done, isClean] = [0, true];
  const shifts = { ours: 0, theirs: 0 };
  for (const { start, end, edits } of clusters([...editsOf(ours, true), ...editsOf(theirs, false)])) {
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

/** Edits that overlap belong together. So does an insertion with what it touches, since their order is unknown. */
function clusters(edits: Edit[]): { start: number; end: number; edits: Edit[] }[] {
  const found: ReturnType<typeof clusters> = [];
  for (const edit of edits.sort((a, b) => a.from.start - b.from.start || a.from.end - b.from.end)) {
    const { start, end } = edit.from;
    const last = found.at(-1);
    const grows = ({ from, to }: Edit): boolean => lengthOf(to) > lengthOf(from);
    if (last && (start < last.end || (start === last.end && [edit, ...last.edits].some(grows)))) {
      last.end = Math.max(last.end, end);
      last.edits.push(edit);
    } else {
      found.push({ start, end, edits: [edit] });
    }
  }
  return found;
}
