// Cuts a change that was seen in one scan into steps with one author each, by what the agents have reported.
import { isUtf8 } from 'node:buffer';
import { differences, sizeOf } from '../../base/diff/differences';
import { hasWords } from '../../base/text';
import type { Content } from '../../checkout/version';
import type { FileDiff } from '../../model/transcript/entries';
import { decoded, ENDING, isEnded, splitLines, toBytes, toLines, type Lines } from '../lines';
import { applyBlock, blocksOf, reversed, wholeLinesOf, type Block } from './reports';

/** A scan can come between two edits of a file, so its step may begin or end with any of so many reports. */
const MAX_RUNS = 8;

/** `shared` is a step in which an agent's lines have been overwritten, and `rest` one that no report speaks of. */
export type StepAuthor<Claimant> = Claimant | 'shared' | 'rest';

export interface Claim<Claimant> {
  claimant: Claimant;
  diffs: FileDiff[];
}

interface Step<Claimant> {
  share: StepAuthor<Claimant>;
  content: Content;
}

/** A version's lines, and the same as they are compared with a report. */
interface Version {
  raw: string[];
  read: string[];
}

export function split<Claimant extends object>(
  before: Content,
  after: Content,
  claims: Claim<Claimant>[],
): Step<Claimant>[] {
  const [only] = claims.length === 1 ? claims : [];
  const [from, to] = [before, after].map((content) => (content ? toLines(content) : null));
  // What is no text gives no evidence, and whatever was in a deleted file went with it.
  const isBlind =
    from === undefined || to === undefined || claims.some(({ diffs }) => diffs.some(({ isTooLarge }) => isTooLarge));
  if (isBlind || !after || !to) {
    const isOwn = isBlind || only?.diffs.some(({ change, added }) => change === 'deleted' || added === 0);
    return [{ share: (isOwn && only?.claimant) || 'shared', content: after }];
  }
  const versions = only && reportedVersions(only.diffs, before, after);
  if (versions) return versions.map((content) => ({ share: only.claimant, content }));

  const steps = byLines(from ?? { units: to.units, lines: [] }, to, claims, !before);
  if (steps.length === 1 || (from && from.units !== to.units))
    return [{ share: steps.length === 1 ? (steps[0]?.share ?? 'rest') : 'shared', content: after }];
  const { mode } = before ?? after;
  return steps.map(({ share, lines }, index) => ({
    share,
    content: index === steps.length - 1 ? after : { bytes: toBytes({ units: to.units, lines }), mode },
  }));
}

/** If the reports lead from one version to the other, as an agent reads them, the file after each. */
function reportedVersions(diffs: FileDiff[], before: Content, after: NonNullable<Content>): Content[] | undefined {
  const read = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const [old, last] = [before?.bytes.toString() ?? '', read(after.bytes.toString())];
  for (let end = diffs.length; end > Math.max(0, diffs.length - MAX_RUNS); end--) {
    const [lines, versions] = [[...last], [after]];
    for (const diff of diffs.slice(0, end).reverse()) {
      if (!blocksOf(diff, read).every((block) => applyBlock(lines, reversed(block), true) !== undefined)) break;
      const text = lines.join('');
      if (text === old) return isUtf8(after.bytes) ? versions.reverse() : [after];
      versions.push({ bytes: Buffer.from(text), mode: after.mode });
    }
  }
  return undefined;
}

/** Takes each claimant's work off the start or the end of the change. All lines come from its two versions. */
function byLines<Claimant>(
  from: Lines,
  to: Lines,
  claims: Claim<Claimant>[],
  isNew: boolean,
): { share: StepAuthor<Claimant>; lines: string[] }[] {
  // In an encoding that the agent may have misread, only the ASCII of a line can be compared.
  const isLegacy = [from, to].some((text) => text.units === 'bytes' && !isUtf8(toBytes(text)));
  const readLine = (line: string): string => {
    const bare = line.replace(/^\uFEFF/, '').replace(ENDING, '');
    return `${isLegacy ? bare.replace(/[^\0-~][@-~]?/g, '') : bare}\n`;
  };
  const versionOf = (text: Lines): Version => ({ raw: text.lines, read: decoded(text).map(readLine) });
  let [start, end] = [versionOf(from), versionOf(to)];
  const [first, last]: [ReturnType<typeof byLines<Claimant>>, ReturnType<typeof byLines<Claimant>>] = [[], []];
  const unplaced = new Set<Block>();
  for (const { claimant, diffs } of claims) {
    const reports = diffs.map((diff) => blocksOf(diff, (text) => splitLines(text).map(readLine)));
    const fragments = reports.filter((_, index) => diffs[index]?.patch.includes('\n\\')).flat();
    for (const block of reports.flat()) unplaced.add(block);
    for (;;) {
      const left = reports
        .map((blocks) => blocks.filter((block) => unplaced.has(block)))
        .filter(({ length }) => length > 0);
      if (fragments.length > 0)
        left.push(wholeLinesOf(fragments, differences(start.read, end.read), start.read, end.read));
      const [early, late] = [nearest(start, end, left, false), nearest(end, start, left, true)];
      const best = early && (!late || early.cost < late.cost || (isNew && early.cost === late.cost)) ? early : late;
      if (!best) break;
      for (const block of best.placed) unplaced.delete(block);
      if (best === early) first.push({ share: claimant, lines: (start = best.version).raw });
      else [, end] = [last.unshift({ share: claimant, lines: end.raw }), best.version];
    }
  }
  const rest = differences(start.read, end.read);
  const [only] = claims.length === 1 ? claims : [];
  if (rest.length === 0 && only) return [{ share: only.claimant, lines: to.lines }];
  const isTold = (side: 'removed' | 'added', lines: string[]): boolean => {
    const told = new Set([...unplaced].flatMap((block) => block[side]));
    return lines.some((line) => hasWords(line) && told.has(line));
  };
  const isShared = rest.some(
    (one) =>
      isTold('removed', start.read.slice(one.from.start, one.from.end)) ||
      isTold('added', end.read.slice(one.to.start, one.to.end)),
  );
  const isEmpty = rest.length === 0 && first.length + last.length > 0;
  return [
    ...first,
    ...(isEmpty ? [] : [{ share: isShared ? ('shared' as const) : ('rest' as const), lines: end.raw }]),
    ...last,
  ];
}

/** The run of reports that takes a version closest to another, if any does. */
function nearest(
  source: Version,
  target: Version,
  reports: Block[][],
  isBackwards: boolean,
): { version: Version; placed: Block[]; cost: number } | undefined {
  const distanceOf = (found: ReturnType<typeof differences>): number => sizeOf(found).added + sizeOf(found).removed;
  const limit = distanceOf(differences(source.read, target.read));
  const known = new Map(
    [target, source].flatMap(({ raw, read }) => read.map((line, index) => [line, raw[index]] as const)),
  );
  const ordered = isBackwards ? reports.toReversed() : reports;
  let best: ReturnType<typeof nearest>;
  for (let skipped = 0; limit > 0 && skipped < Math.min(ordered.length, MAX_RUNS); skipped++) {
    const [read, placed] = [[...source.read], [] as Block[]];
    let doubt = 0;
    for (const blocks of ordered.slice(skipped)) {
      for (const block of blocks) {
        const miss = applyBlock(read, isBackwards ? reversed(block) : block, false);
        if (miss !== undefined) placed.push(block);
        doubt += miss ?? 0;
      }
      const found = differences(read, target.read);
      // Of two that come equally close, the one that fits its reports better wins.
      const cost = distanceOf(found) + doubt / (doubt + 1);
      if (cost >= (best?.cost ?? limit) || !read.every((line) => known.has(line))) continue;
      const own = withBytesOf(source, read, (line) => known.get(line) ?? line);
      const raw = withBytesOf(target, read, (_, index) => own[index] ?? '');
      const ended = raw.map((line, index) => (index < raw.length - 1 && !isEnded(line) ? `${line}\n` : line));
      best = { version: { raw: ended, read: [...read] }, placed: [...placed], cost };
    }
  }
  return best;
}

/** Gives the lines that a version has too their bytes from there. */
function withBytesOf(
  { raw, read }: Version,
  lines: string[],
  otherwise: (line: string, index: number) => string,
): string[] {
  const parts: string[][] = [];
  let done = 0;
  for (const { from, to } of differences(read, lines)) {
    parts.push(
      raw.slice(done, from.start),
      lines.slice(to.start, to.end).map((line, index) => otherwise(line, to.start + index)),
    );
    done = from.end;
  }
  return [...parts, raw.slice(done)].flat();
}
