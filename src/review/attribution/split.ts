// Tells the lines of a change apart, where several authors may have had a hand in it, by what the agents' diffs say.
import type { Content } from '../../checkout/version';
import type { FileDiff } from '../../model/entries';
import { differences } from '../hunks';
import { ENDING, evenly, readable, toBytes, toLines, type Lines } from '../lines';
import { isExplainedBy } from './explained';

/** Trying each start of a run is quadratic. */
const MAX_UNSEEN_DIFFS = 20;

/** `shared` are the places where an agent's lines have been overwritten, and `rest` those that no diff speaks of. */
export type Share<Claimant> = Claimant | 'shared' | 'rest';

export interface Claim<Claimant> {
  claimant: Claimant;
  diffs: FileDiff[];
}

type Owners<Claimant> = (Share<Claimant> | undefined)[];

/** The steps from `before` to `after`, each with one author. Their bytes all come from those two. */
export function split<Claimant extends object>(
  before: Content,
  after: Content,
  claims: Claim<Claimant>[],
): { share: Share<Claimant>; content: Content }[] {
  const whole = (share: Share<Claimant>): { share: Share<Claimant>; content: Content }[] => [{ share, content: after }];
  const [only] = claims.length === 1 ? claims : [];
  const [a, b] = [toLines(before), toLines(after)];
  const from = before ? a : b && { ...b, lines: [] };
  const to = after ? b : a && { ...a, lines: [] };
  if (!from || !to || from.units !== to.units || !after)
    return whole(
      only && isExplainedBy(only.diffs, before, after) ? only.claimant : (isDeletionBy(only, after) ?? 'shared'),
    );

  const hunks = differences(from.lines.map(evenly), to.lines.map(evenly)).map((hunk) => ({
    ...hunk,
    lines: [...signed('-', from, hunk.from), ...signed('+', to, hunk.to)],
    owners: [] as Owners<Claimant>,
  }));
  const overwritten = new Set<Share<Claimant> | undefined>();
  let isExact = true;
  for (const { claimant, diffs } of claims) {
    const told = diffs.map(signedLinesOf);
    const all = tallyOf(told.flat());
    const claimed: string[] = [];
    const free = (hunk: (typeof hunks)[number]): number[] =>
      hunk.lines.flatMap((_, index) => (hunk.owners[index] ? [] : index));
    const claim = (hunk: (typeof hunks)[number], index: number): void => {
      const line = hunk.lines[index] ?? '';
      if (!all.get(line)) return;
      add(all, line, -1);
      claimed.push(line);
      hunk.owners[index] = claimant;
    };
    // Whole hunks first, or a brace that the user has typed further up would be taken for the agent's.
    for (const hunk of hunks) if (covers(all, hunk.lines)) for (const index of free(hunk)) claim(hunk, index);
    for (const hunk of hunks.toSorted((x, y) => likeness(all, y.lines) - likeness(all, x.lines)))
      for (const index of free(hunk)) claim(hunk, index);
    if (addsUpTo(told.flat(), claimed)) continue;
    isExact = false;
    if (!hasRunThatAddsUpTo(told, claimed)) overwritten.add(claimant);
  }

  const isAllClaimed = hunks.every(({ lines, owners }) => lines.every((_, index) => owners[index]));
  // It may have reported a part of a line, or misread the encoding.
  if (only && (isAllClaimed || (!isExact && isExplainedBy(only.diffs, before, after)))) return whole(only.claimant);
  for (const hunk of hunks) {
    const isShared =
      hunk.owners.some((owner) => overwritten.has(owner)) && hunk.lines.some((_, index) => !hunk.owners[index]);
    hunk.owners = hunk.lines.map((_, index) => (isShared ? 'shared' : (hunk.owners[index] ?? 'rest')));
  }

  const present = new Set(hunks.flatMap(({ owners }) => owners));
  // Whoever's lines a diff needs in order to apply came before it, and a new file starts with the agent's.
  const claimants = claims.map(({ claimant }) => claimant);
  const order = (before ? ['rest', ...claimants, 'shared'] : [...claimants, 'shared', 'rest']) as Share<Claimant>[];
  const shares = order.filter((share) => present.has(share));
  return shares.map((share, step) => {
    if (step === shares.length - 1) return { share, content: after };
    const applied = new Set<Share<Claimant> | undefined>(shares.slice(0, step + 1));
    const lines: string[][] = [];
    let done = 0;
    for (const { from: old, to: now, owners } of hunks) {
      const removed = from.lines.slice(old.start, old.end);
      const kept = removed.filter((_, index) => !applied.has(owners[index]));
      const put = to.lines.slice(now.start, now.end).filter((_, index) => applied.has(owners[removed.length + index]));
      // Where a line that is yet to be replaced stands among the new ones is a guess: where its replacement will.
      const firstLater = owners.slice(removed.length).findIndex((owner) => !applied.has(owner));
      lines.push(
        from.lines.slice(done, old.start),
        put.toSpliced(firstLater < 0 ? put.length : firstLater, 0, ...kept),
      );
      done = old.end;
    }
    const all = [...lines, from.lines.slice(done)].flat();
    const ended = all.map((line, index) => (index < all.length - 1 && !ENDING.test(line) ? `${line}\n` : line));
    return { share, content: { bytes: toBytes({ units: to.units, lines: ended }), mode: (before ?? after).mode } };
  });
}

/** Whatever was in it went with it. */
function isDeletionBy<Claimant>(claim: Claim<Claimant> | undefined, after: Content): Claimant | undefined {
  return !after && claim?.diffs.at(-1)?.change === 'deleted' ? claim.claimant : undefined;
}

function signed(sign: string, { units, lines }: Lines, { start, end }: { start: number; end: number }): string[] {
  return lines.slice(start, end).map((line) => sign + bare(readable(line, units) ?? line));
}

function bare(line: string): string {
  return line.replace(/^\uFEFF|[\r\n]+$/g, '');
}

function signedLinesOf({ patch }: FileDiff): string[] {
  return patch.split('\n').flatMap((line) => {
    const [sign] = line;
    const texts = sign === '+' || sign === '-' ? bare(line.slice(1)).split('\r') : [];
    return texts.map((text) => line.charAt(0) + text);
  });
}

function tallyOf(lines: string[]): Map<string, number> {
  const tally = new Map<string, number>();
  for (const line of lines) add(tally, line, 1);
  return tally;
}

/** Whether the lines that were told of come to those that were found, once adding and removing have cancelled out. */
function addsUpTo(told: string[], found: string[]): boolean {
  const net = new Map<string, number>();
  for (const line of told) add(net, line.slice(1), line.startsWith('+') ? 1 : -1);
  for (const line of found) add(net, line.slice(1), line.startsWith('+') ? -1 : 1);
  return [...net.values()].every((count) => count === 0);
}

/** A look can come between two edits of a file. The diffs before and after those that it saw are then no sign of overwriting. */
function hasRunThatAddsUpTo(told: string[][], found: string[]): boolean {
  const seen = new Set(found);
  const isSeen = (lines: string[]): boolean => lines.some((line) => seen.has(line));
  const end = told.findLastIndex(isSeen) + 1;
  const starts = [...told.keys()].slice(0, told.findIndex(isSeen) + 1).slice(-MAX_UNSEEN_DIFFS);
  return starts.some((start) => addsUpTo(told.slice(start, end).flat(), found));
}

function covers(tally: Map<string, number>, lines: string[]): boolean {
  return [...tallyOf(lines)].every(([line, count]) => (tally.get(line) ?? 0) >= count);
}

function likeness(tally: Map<string, number>, lines: string[]): number {
  return lines.filter((line) => tally.get(line)).length;
}

function add(tally: Map<string, number>, key: string, count: number): void {
  tally.set(key, (tally.get(key) ?? 0) + count);
}
