import { isAbsolute } from 'node:path';
import { storeIn } from '../../checkout/blobs';
import type { Checkout } from '../../checkout/checkouts';
import type { Batch } from '../../checkout/packs/batch';
import type { Snapshot } from '../../checkout/snapshots/snapshot';
import { noCopyReasonOf, uncaptured, type Version } from '../../checkout/version';
import type { FileDiff } from '../../model/transcript/entries';
import type { AttributedChange, NewRecord, Overwrite, Subscriber, ToolActivity } from './activity';
import { gitWorkAmong, positionBefore } from './git-work';
import type { Due } from './sequence';
import { split, type StepAuthor } from './split';
import { withoutTornWrites } from './torn-writes';

/** What lands later than this after its call was cut off may as well be the user's. */
export const CUT_OFF_GRACE_MS = 1000;

/** Turns what is due into what each chat is to record, going by the files' contents, the agents' reports and git. */
export class RecordBuilder {
  readonly bySubscriber = new Map<Subscriber, NewRecord[]>();
  readonly overwrites = new Map<Subscriber, Overwrite[]>();
  /** With the chats that have a record of each. */
  readonly moves: { from: string; to: string; subscribers: Subscriber[] }[] = [];
  /** The user's changes, for which an edit may yet be reported. */
  readonly unclaimed: AttributedChange[] = [];
  /** Holds the versions that lie between two authors. */
  private readonly batch: Batch;

  constructor(private readonly checkout: Checkout) {
    this.batch = checkout.blobs.batch();
  }

  async gather({ attributedChanges, edits, waiting, unclaimed }: Due, snapshot: Snapshot): Promise<void> {
    const editsOf = new Map<string, ToolActivity[]>();
    for (const edit of edits)
      for (const path of edit.files.keys()) editsOf.set(path, [...(editsOf.get(path) ?? []), edit]);
    const due = await withoutTornWrites(
      await this.withGit([...attributedChanges.values()].flat()),
      this.checkout.blobs,
    );
    const seen = new Map(due.map((one) => [one.path, one]));
    const moveOriginOf = ({ cameFrom }: AttributedChange): AttributedChange | undefined => seen.get(cameFrom ?? '');
    const movedAway = new Set(due.flatMap((one) => (isMove(one, moveOriginOf(one)) ? moveOriginOf(one) : [])));
    for (const attributedChange of due) {
      if (movedAway.has(attributedChange)) continue;
      const source = moveOriginOf(attributedChange);
      const named = new Set([attributedChange, source].flatMap((one) => editsOf.get(one?.path ?? '') ?? []));
      const isClaimed = await this.attribute(attributedChange, [...named], source);
      if (!isClaimed && !source && attributedChange.by === 'user') this.unclaimed.push(attributedChange);
    }
    for (const [path, named] of editsOf) {
      if (seen.has(path) || waiting.has(path)) continue;
      const reported = named.filter(({ isCutOff }) => !isCutOff);
      const earlier = unclaimed.get(path);
      if (earlier && (await this.attribute(earlier, reported))) continue;
      if (earlier) this.unclaimed.push(earlier);
      const version = isAbsolute(path) ? uncaptured('outside') : snapshot.versionOf(path);
      if (version.is === 'uncaptured' && !version.stamp)
        this.add(reported, 'edit', { path, before: version, after: version });
    }
    await this.batch.commit();
  }

  /** What git has written while a command ran is not that command's work. */
  private async withGit(attributedChanges: AttributedChange[]): Promise<AttributedChange[]> {
    const doubtful = attributedChanges.filter(({ by }) => typeof by === 'object');
    const gits = await gitWorkAmong(this.checkout, doubtful).catch(() => undefined);
    const newNames = new Map(attributedChanges.map(({ cameFrom, path }) => [cameFrom, path]));
    return attributedChanges.map((attributedChange) => {
      const { path, before, after, by } = attributedChange;
      const work = gits?.get(attributedChange);
      if (typeof by !== 'object' || (gits && !work)) return attributedChange;
      const { head, merging } = positionBefore(attributedChange);
      for (const { subscriber, turnId } of work?.wasUncommitted ? by.activities : []) {
        const all = this.overwrites.get(subscriber) ?? [];
        this.overwrites.set(subscriber, all);
        all.push({ turnId, path, before, after, head, merging, movedTo: newNames.get(path) });
      }
      return { ...attributedChange, by: work?.isAll ? 'git' : { ...by, isUnknown: true } };
    });
  }

  /** `edits` name the file, or the one that it came from. Returns whether any of it is theirs. */
  private async attribute(
    attributedChange: AttributedChange,
    edits: ToolActivity[],
    source?: AttributedChange,
  ): Promise<boolean> {
    const { path, by, changedAt } = attributedChange;
    const diffsOf = (edit: ToolActivity): FileDiff[] => edit.files.get(path) ?? [];
    const withDiffs = edits.filter((edit) => diffsOf(edit).length > 0);
    const mayBeAnyones = by !== 'git' && by !== 'userInEditor';
    const without = edits.filter((edit) => !withDiffs.includes(edit) && mayBeAnyones && edit.since <= changedAt);
    const hasMoved = source !== undefined && isMove(attributedChange, source);
    const whole = hasMoved ? { ...attributedChange, before: source.before, from: source.path } : attributedChange;
    const newFolder = attributedChange.before.is === 'absent' ? attributedChange.before.folder : undefined;
    const base = {
      ...whole,
      ...positionBefore(attributedChange),
      newFolder,
      tiedTo: source && !hasMoved ? [source.path] : undefined,
    };
    const movers: Subscriber[] = [];
    if (hasMoved) this.moves.push({ from: source.path, to: path, subscribers: movers });

    const unverifiableEdits = noCopyReasonOf(whole) ? [...withDiffs, ...without] : without;
    if (unverifiableEdits.length > 0) {
      const all = [...withDiffs, ...without];
      const isLate = unverifiableEdits.every(
        ({ isCutOff, endedAt = 0 }) => isCutOff && changedAt > endedAt + CUT_OFF_GRACE_MS,
      );
      this.add(all, isLate || subscribersOf(all).length > 1 ? 'unknown' : 'edit', base);
      movers.push(...subscribersOf(all));
      return true;
    }
    const steps = withDiffs.length > 0 ? await this.stepsOf(whole, withDiffs) : [];
    // The move, and whatever no diff accounts for, is the first step.
    if (hasMoved && steps[0]?.share !== 'rest' && steps.length > 0)
      steps.unshift({ share: 'rest', version: whole.before });
    let step: Omit<NewRecord, 'turnId' | 'author' | 'toolIds'> = base;
    for (const { share, version: after } of steps.length > 0
      ? steps
      : [{ share: 'rest' as const, version: whole.after }]) {
      const change = { ...step, after };
      const commands = typeof by === 'object' ? by.activities : [];
      const isOwn = typeof by === 'object' && !by.isUnknown && subscribersOf([...withDiffs, ...commands]).length === 1;
      if (share === 'rest' && typeof by === 'object') this.add(commands, by.isUnknown ? 'unknown' : 'command', change);
      if (share === 'rest') movers.push(...subscribersOf(commands));
      else if (share === 'shared')
        this.add(isOwn ? commands : [...withDiffs, ...commands], isOwn ? 'command' : 'unknown', change);
      else
        this.add(
          withDiffs.filter(({ subscriber }) => subscriber === share),
          'edit',
          change,
        );
      step = { path, head: base.head, merging: base.merging, shelf: base.shelf, before: after, after };
    }
    return steps.some(({ share }) => share !== 'rest');
  }

  /** A record for each chat that has one of the activities. */
  private add(
    activities: ToolActivity[],
    author: NewRecord['author'],
    change: Omit<NewRecord, 'turnId' | 'author' | 'toolIds'>,
  ): void {
    const { path, from, before, after, head, merging, shelf, newFolder, tiedTo } = change;
    for (const subscriber of subscribersOf(activities)) {
      const own = activities.filter((activity) => activity.subscriber === subscriber);
      const diffs = own.flatMap(({ files }) => files.get(path) ?? []);
      const newRecord = { path, from, before, after, head, merging, shelf, newFolder, tiedTo, author, diffs };
      const newRecords = this.bySubscriber.get(subscriber) ?? [];
      this.bySubscriber.set(subscriber, newRecords);
      newRecords.push({
        ...newRecord,
        turnId: own.at(-1)?.turnId ?? '',
        toolIds: own.flatMap(({ toolId }) => toolId || []),
      });
    }
  }

  private async stepsOf(
    { path, before, after }: AttributedChange,
    edits: ToolActivity[],
  ): Promise<{ share: StepAuthor<Subscriber>; version: Version }[]> {
    const claims = subscribersOf(edits).map((claimant) => ({
      claimant,
      diffs: edits.flatMap(({ subscriber, files }) => (subscriber === claimant ? (files.get(path) ?? []) : [])),
    }));
    const { blobs } = this.checkout;
    const contents = await Promise.all([blobs.load(before), blobs.load(after)]).catch(() => undefined);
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

function isMove({ before }: AttributedChange, source: AttributedChange | undefined): boolean {
  return source?.after.is === 'absent' && before.is === 'absent';
}

function subscribersOf(activities: ToolActivity[]): Subscriber[] {
  return [...new Set(activities.map(({ subscriber }) => subscriber))];
}
