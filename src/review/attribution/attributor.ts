import { isAbsolute, join } from 'node:path';
import PQueue from 'p-queue';
import type { Subscription } from '../../base/emitter';
import type { Checkout } from '../../checkout/checkouts';
import type { FileChange } from '../../checkout/file-changes';
import type { Checkpoint, Scan } from '../../checkout/observer';
import type { Snapshot } from '../../checkout/snapshots/snapshot';
import { lstatOrUndefined } from '../../files/paths';
import { fold } from '../../files/spelling';
import type { AttributedChange, Subscriber, ToolActivity } from './activity';
import { gitEventsBetween } from './git-work';
import { Moves } from './moves';
import { RecordBuilder } from './record-builder';
import { Sequence, type Due } from './sequence';

/** Puts all that happens in one checkout into its sequence, and hands what falls due to the window's chats. */
export class Attributor {
  readonly moves = new Moves();
  private readonly sequence = new Sequence();
  private readonly subscribers = new Set<Subscriber>();
  /** By the first of its paths, what is to be done once a save is over. */
  private readonly saves = new Map<string, () => Promise<unknown>>();
  private readonly work = new PQueue({ concurrency: 1 });
  /** The scan that has yet to start, which later wishes join. Without paths it is of everything. */
  private next?: { paths?: Set<string>; done: Promise<void> };

  /** A scan can go on from an earlier position than the last one found, and what has been said is not said again. */
  private noted?: Checkpoint['positions'];
  private wholeScan?: Promise<void>;

  constructor(readonly checkout: Checkout) {}

  get snapshot(): Snapshot {
    return this.sequence.latest;
  }

  get isWatching(): boolean {
    return this.sequence.hasCalls || [...this.subscribers].some((subscriber) => subscriber.isInTurn());
  }

  join(subscriber: Subscriber): Subscription {
    this.subscribers.add(subscriber);
    return {
      dispose: () => {
        this.subscribers.delete(subscriber);
        this.sequence.apply({ is: 'chatClosed', subscriber });
      },
    };
  }

  /** Takes each new state of a call. */
  watch(activity: ToolActivity): void {
    this.sequence.apply({ is: 'call', activity });
  }

  forget({ id }: ToolActivity): void {
    this.sequence.apply({ is: 'callDropped', id });
  }

  /** The disk can no longer say how it spelled a file that has gone. */
  nameOfDeleted(name: string): string {
    if (!this.checkout.spellings.mayFold) return name;
    const { latest, unrecorded } = this.sequence;
    if (latest.hasFile(name) || unrecorded.includes(name)) return name;
    return unrecorded.find((path) => fold(path) === fold(name)) ?? latest.fileSpelledLike(name) ?? name;
  }

  /** Scans the whole folder, or only these files and those of finished edits. The next scan makes up for a failed one. */
  scan(only?: string[]): Promise<void> {
    if (!this.next || this.work.size === 0) {
      const wish: Pick<NonNullable<Attributor['next']>, 'paths'> = { paths: only && new Set(only) };
      const start = (): Promise<void> =>
        wish.paths
          ? this.scanNow([...wish.paths])
          : (this.wholeScan = this.scanNow().finally(() => (this.wholeScan = undefined)));
      this.next = Object.assign(wish, { done: this.work.add(start) });
    } else if (only) {
      for (const path of only) this.next.paths?.add(path);
    } else {
      this.next.paths = undefined;
    }
    return this.next.done;
  }

  /** For how the folder is before a command runs, a scan of everything that is under way will do. */
  scanUnlessScanning(): Promise<void> {
    return this.wholeScan ?? this.scan();
  }

  /** What changes at or under the paths until `afterSave` is the user's, whichever command runs. */
  async beforeSave(paths: string[]): Promise<void> {
    const { sequence, checkout } = this;
    const hasFolder = (): boolean => paths.some((path) => lstatOrUndefined(join(checkout.folder, path))?.isDirectory());
    const hadFolder = hasFolder();
    const prepared = [...this.subscribers].map((subscriber) => subscriber.aroundSave(paths));
    const finish = async (): Promise<void> => {
      await this.scan(hadFolder || hasFolder() ? undefined : paths).finally(() => {
        for (const path of paths) sequence.apply({ is: 'saved', path });
      });
      for (const afterwards of prepared) await afterwards();
    };
    const key = fold(paths[0] ?? '');
    this.saves.set(key, finish);
    await this.scan(hadFolder ? undefined : paths).finally(() => {
      if (this.saves.get(key) !== finish) return;
      for (const path of paths) sequence.apply({ is: 'saving', path, at: checkout.clock.now() });
    });
  }

  async afterSave([first = '']: string[]): Promise<void> {
    const finish = this.saves.get(fold(first));
    this.saves.delete(fold(first));
    await finish?.();
  }

  /** For an undo, whose writes are no chat's work. It resolves to the moves that it has made. */
  whileWriting(
    writer: Subscriber | undefined,
    paths: string[],
    write: () => Promise<{ from: string; to: string }[]>,
  ): Promise<void> {
    this.next = undefined;
    return this.work.add(async () => {
      if (this.checkout.observer.checkpoint) await this.scanNow(paths).catch(() => undefined);
      for (const { from, to } of await write()) this.announceMove(from, to, [writer]);
      await this.scanNow(paths, new Set(paths)).catch(() => undefined);
    });
  }

  /**
   * For a turn whose window went away: what has changed since its checkpoint is its edits' or else of unknown author.
   * `known` gives the version of a file that the turn has on record since then.
   */
  recover(
    turn: ToolActivity,
    edits: ToolActivity[],
    from: Checkpoint,
    known: (path: string) => FileChange['after'] | undefined,
  ): Promise<void> {
    this.next = undefined;
    return this.work.add(async () => {
      await this.scanNow();
      const scan = await this.checkout.observer.since(from);
      const by = { activities: [turn], isUnknown: true };
      const all = scan.differences.map((one) => ({ ...one, before: known(one.path) ?? one.before, between: scan, by }));
      this.moves.note(all);
      const attributedChanges = new Map(all.map((one) => [one.path, [one]]));
      await this.handOut({ attributedChanges, edits, waiting: new Set(), unclaimed: new Map() }, scan);
    });
  }

  /** The one way in which a chat's records come to follow a file. The `movers` have it on record already. */
  announceMove(from: string, to: string, movers: (Subscriber | undefined)[]): void {
    for (const subscriber of this.subscribers) subscriber.followMove(from, to, movers.includes(subscriber));
  }

  private async scanNow(only?: string[], written?: Set<string>): Promise<void> {
    const { sequence, checkout } = this;
    sequence.apply({ is: 'scanBegan', at: checkout.clock.now() });
    const needed = sequence.toScan;
    const paths = only && needed && [...new Set([...only, ...needed])].filter((path) => !isAbsolute(path));
    const scan = await checkout.observer.scan(paths);
    this.moves.note(scan.unobserved ?? scan.differences);
    const due = sequence.apply({ is: 'scanned', scan, at: checkout.clock.now(), written });
    await this.noteGit(scan);
    sequence.apply({ is: 'recorded', unclaimed: await this.handOut(due, scan) });
    for (const subscriber of this.subscribers)
      subscriber.afterScan(sequence.isHolding ? undefined : scan.to, scan.hidden);
  }

  private async noteGit({ from, to, isWhole }: Scan): Promise<void> {
    const earlier = this.noted ?? from.positions;
    if (isWhole) this.noted = to.positions;
    for (const [root, position] of isWhole ? Object.entries(to.positions) : []) {
      const repository = this.checkout.repositories.at(root);
      const suspects = this.sequence.suspectsAt(Math.max(repository.changedAt, from.at));
      const [command] = suspects?.isUnknown === false ? suspects.activities : [];
      if (!command) continue;
      const events = await gitEventsBetween(repository, earlier[root] ?? position, position);
      for (const event of events) command.subscriber.noteGit(command, event);
      if (events.includes('stash') || events.includes('removal'))
        for (const subscriber of this.subscribers) if (subscriber !== command.subscriber) subscriber.followStash();
    }
  }

  /** Resolves to what nobody has claimed. */
  private async handOut(due: Due, { snapshot }: Scan): Promise<AttributedChange[]> {
    const newRecords = new RecordBuilder(this.checkout);
    await newRecords.gather(due, snapshot);
    for (const { from, to, subscribers } of newRecords.moves) this.announceMove(from, to, subscribers);
    for (const subscriber of [...this.subscribers])
      await subscriber.take(newRecords.bySubscriber.get(subscriber) ?? [], newRecords.overwrites.get(subscriber) ?? []);
    return newRecords.unclaimed;
  }
}
