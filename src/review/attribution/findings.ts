import { storeIn, type Blobs } from '../../checkout/blobs';
import type { Batch } from '../../checkout/packs/batch';
import { gapOf, type Version } from '../../checkout/version';
import type { FileDiff } from '../../model/entries';
import type { Activity, Finding, Party, Sighting } from './activity';
import { split, type Share } from './split';

/** What lands later than this after its call was cut off may as well be the user's. */
const CUT_OFF_GRACE_MS = 1000;

/** Gathers, for each chat, what it is to record of a look. */
export class Findings {
  readonly byParty = new Map<Party, Finding[]>();
  /** With the chats that have a record of each. */
  readonly moves: { from: string; to: string; parties: Party[] }[] = [];
  /** Holds the versions that lie between two authors. */
  readonly batch: Batch;

  constructor(private readonly blobs: Blobs) {
    this.batch = blobs.batch();
  }

  /** `edits` name the file, or the one that it came from. Returns whether any of it is theirs. */
  async attribute(sighting: Sighting, edits: Activity[], source?: Sighting): Promise<boolean> {
    const { path, by, changedAt } = sighting;
    const diffsOf = (edit: Activity): FileDiff[] => edit.files.get(path) ?? [];
    const withDiffs = edits.filter((edit) => diffsOf(edit).length > 0);
    const mayBeAnyones = by !== 'nobody' && by !== 'userInEditor';
    const without = edits.filter((edit) => !withDiffs.includes(edit) && mayBeAnyones && edit.since <= changedAt);
    const isMove = source?.after.is === 'absent' && sighting.before.is === 'absent';
    const whole = isMove ? { ...sighting, before: source.before, from: source.path } : sighting;
    const newFolder = sighting.before.is === 'absent' ? sighting.before.folder : undefined;
    const base = { ...whole, newFolder, tiedTo: source && !isMove ? [source.path] : undefined };
    const movers: Party[] = [];
    if (isMove) this.moves.push({ from: source.path, to: path, parties: movers });

    const blind = gapOf(whole) ? [...withDiffs, ...without] : without;
    if (blind.length > 0) {
      const all = [...withDiffs, ...without];
      const isLate = blind.every(({ isCutOff, endedAt = 0 }) => isCutOff && changedAt > endedAt + CUT_OFF_GRACE_MS);
      this.add(all, isLate || partiesOf(all).length > 1 ? 'unknown' : 'edit', base);
      movers.push(...partiesOf(all));
      return true;
    }
    const steps = withDiffs.length > 0 ? await this.stepsOf(whole, withDiffs) : [];
    // The move, and whatever no diff accounts for, is the first step.
    if (isMove && steps[0]?.share !== 'rest' && steps.length > 0)
      steps.unshift({ share: 'rest', version: whole.before });
    let step: Omit<Finding, 'turnId' | 'author' | 'toolIds'> = base;
    for (const { share, version: after } of steps.length > 0
      ? steps
      : [{ share: 'rest' as const, version: whole.after }]) {
      const change = { ...step, after };
      const commands = typeof by === 'object' ? by.activities : [];
      const isOwn = typeof by === 'object' && !by.isUnknown && partiesOf([...withDiffs, ...commands]).length === 1;
      if (share === 'rest' && typeof by === 'object') this.add(commands, by.isUnknown ? 'unknown' : 'command', change);
      if (share === 'rest') movers.push(...partiesOf(commands));
      else if (share === 'shared')
        this.add(isOwn ? commands : [...withDiffs, ...commands], isOwn ? 'command' : 'unknown', change);
      else
        this.add(
          withDiffs.filter(({ party }) => party === share),
          'edit',
          change,
        );
      step = { path, head: base.head, shelf: base.shelf, before: after, after };
    }
    return steps.some(({ share }) => share !== 'rest');
  }

  /** A record for each chat that has one of the activities. */
  add(activities: Activity[], author: Finding['author'], change: Omit<Finding, 'turnId' | 'author' | 'toolIds'>): void {
    const { path, from, before, after, head, shelf, newFolder, tiedTo } = change;
    for (const party of partiesOf(activities)) {
      const own = activities.filter((activity) => activity.party === party);
      const diffs = own.flatMap(({ files }) => files.get(path) ?? []);
      const finding = { path, from, before, after, head, shelf, newFolder, tiedTo, author, diffs };
      const findings = this.byParty.get(party) ?? [];
      this.byParty.set(party, findings);
      findings.push({
        ...finding,
        turnId: own.at(-1)?.turnId ?? '',
        toolIds: own.flatMap(({ toolId }) => toolId || []),
      });
    }
  }

  private async stepsOf(
    { path, before, after }: Sighting,
    edits: Activity[],
  ): Promise<{ share: Share<Party>; version: Version }[]> {
    const claims = partiesOf(edits).map((claimant) => ({
      claimant,
      diffs: edits.flatMap(({ party, files }) => (party === claimant ? (files.get(path) ?? []) : [])),
    }));
    const contents = await Promise.all([this.blobs.load(before), this.blobs.load(after)]).catch(() => undefined);
    // Without its copies it cannot be undone anyway, and the record is what says so.
    if (!contents)
      return [{ share: claims.length === 1 ? (claims[0]?.claimant ?? 'shared') : 'shared', version: after }];
    const steps = split(...contents, claims);
    return steps.map(({ share, content }, index) => ({
      share,
      version: index === steps.length - 1 ? after : storeIn(this.batch, content),
    }));
  }
}

function partiesOf(activities: Activity[]): Party[] {
  return [...new Set(activities.map(({ party }) => party))];
}
