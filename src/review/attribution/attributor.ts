import { isAbsolute, join } from 'node:path';
import PQueue from 'p-queue';
import type { Subscription } from '../../base/emitter';
import type { Checkout } from '../../checkout/checkouts';
import type { Difference } from '../../checkout/differences';
import type { Checkpoint, Look } from '../../checkout/observer';
import type { Snapshot } from '../../checkout/snapshots/snapshot';
import { look as lookAt } from '../../files/paths';
import { fold } from '../../files/spelling';
import type { Activity, Party, Sighting } from './activity';
import { Findings } from './findings';
import { gitEventsBetween } from './git-work';
import { Moves } from './moves';
import { Sequence, type Due } from './sequence';

/** Puts all that happens in one checkout into its sequence, and hands what falls due to the window's chats. */
export class Attributor {
  readonly moves = new Moves();
  private readonly sequence = new Sequence();
  private readonly parties = new Set<Party>();
  /** By the first of its paths, what is to be done once a save is over. */
  private readonly saves = new Map<string, () => Promise<unknown>>();
  private readonly work = new PQueue({ concurrency: 1 });
  /** The look that has yet to start, which later wishes join. Without paths it is of everything. */
  private next?: { paths?: Set<string>; done: Promise<void> };

  /** A look can go on from an earlier position than the last one found, and what has been said is not said again. */
  private noted?: Checkpoint['positions'];
  private wholeLook?: Promise<void>;

  constructor(readonly checkout: Checkout) {}

  get snapshot(): Snapshot {
    return this.sequence.latest;
  }

  get isWatching(): boolean {
    return this.sequence.hasCalls || [...this.parties].some((party) => party.isInTurn());
  }

  join(party: Party): Subscription {
    this.parties.add(party);
    return {
      dispose: () => {
        this.parties.delete(party);
        this.sequence.apply({ is: 'chatClosed', party });
      },
    };
  }

  /** Takes each new state of a call. */
  watch(activity: Activity): void {
    this.sequence.apply({ is: 'call', activity });
  }

  forget({ id }: Activity): void {
    this.sequence.apply({ is: 'callDropped', id });
  }

  /** The disk can no longer say how it spelled a file that has gone. */
  nameOfDeleted(name: string): string {
    if (!this.checkout.spellings.mayFold) return name;
    const { latest, unrecorded } = this.sequence;
    if (latest.hasFile(name) || unrecorded.includes(name)) return name;
    return unrecorded.find((path) => fold(path) === fold(name)) ?? latest.fileSpelledLike(name) ?? name;
  }

  /** At the whole folder, or at some files and those of the edits that have ended. After a failure, the next one catches up. */
  look(only?: string[]): Promise<void> {
    if (!this.next || this.work.size === 0) {
      const wish: Pick<NonNullable<Attributor['next']>, 'paths'> = { paths: only && new Set(only) };
      const start = (): Promise<void> =>
        wish.paths
          ? this.lookNow([...wish.paths])
          : (this.wholeLook = this.lookNow().finally(() => (this.wholeLook = undefined)));
      this.next = Object.assign(wish, { done: this.work.add(start) });
    } else if (only) {
      for (const path of only) this.next.paths?.add(path);
    } else {
      this.next.paths = undefined;
    }
    return this.next.done;
  }

  /** For how the folder is before a command runs, a look at everything that is under way will do. */
  lookUnlessLooking(): Promise<void> {
    return this.wholeLook ?? this.look();
  }

  /** What changes at or under the paths until `afterSave` is the user's, whichever command runs. */
  async beforeSave(paths: string[]): Promise<void> {
    const { sequence, checkout } = this;
    const hasFolder = (): boolean => paths.some((path) => lookAt(join(checkout.folder, path))?.isDirectory());
    const hadFolder = hasFolder();
    const prepared = [...this.parties].map((party) => party.aroundSave(paths));
    const finish = async (): Promise<void> => {
      await this.look(hadFolder || hasFolder() ? undefined : paths).finally(() => {
        for (const path of paths) sequence.apply({ is: 'saved', path });
      });
      for (const afterwards of prepared) await afterwards();
    };
    const key = fold(paths[0] ?? '');
    this.saves.set(key, finish);
    await this.look(hadFolder ? undefined : paths).finally(() => {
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
    writer: Party | undefined,
    paths: string[],
    write: () => Promise<{ from: string; to: string }[]>,
  ): Promise<void> {
    this.next = undefined;
    return this.work.add(async () => {
      if (this.checkout.observer.checkpoint) await this.lookNow(paths).catch(() => undefined);
      for (const { from, to } of await write()) this.announceMove(from, to, [writer]);
      await this.lookNow(paths, new Set(paths)).catch(() => undefined);
    });
  }

  /**
   * For a turn whose window went away: what has changed since its checkpoint is its edits' or else of unknown author.
   * `known` gives the version of a file that the turn has on record since then.
   */
  recover(
    turn: Activity,
    edits: Activity[],
    from: Checkpoint,
    known: (path: string) => Difference['after'] | undefined,
  ): Promise<void> {
    this.next = undefined;
    return this.work.add(async () => {
      await this.lookNow();
      const look = await this.checkout.observer.since(from);
      const by = { activities: [turn], isUnknown: true };
      const all = look.differences.map((one) => ({ ...one, before: known(one.path) ?? one.before, between: look, by }));
      this.moves.note(all);
      const sightings = new Map(all.map((one) => [one.path, [one]]));
      await this.handOut({ sightings, edits, waiting: new Set(), unclaimed: new Map() }, look);
    });
  }

  /** The one way in which a chat's records come to follow a file. The `movers` have it on record already. */
  announceMove(from: string, to: string, movers: (Party | undefined)[]): void {
    for (const party of this.parties) if (!movers.includes(party)) party.followMove(from, to);
  }

  private async lookNow(only?: string[], written?: Set<string>): Promise<void> {
    const { sequence, checkout } = this;
    sequence.apply({ is: 'lookBegan', at: checkout.clock.now() });
    const needed = sequence.toLookAt;
    const paths = only && needed && [...new Set([...only, ...needed])].filter((path) => !isAbsolute(path));
    const look = await checkout.observer.look(paths);
    this.moves.note(look.unobserved ?? look.differences);
    const due = sequence.apply({ is: 'looked', look, at: checkout.clock.now(), written });
    await this.noteGit(look);
    sequence.apply({ is: 'recorded', unclaimed: await this.handOut(due, look) });
    for (const party of this.parties) party.afterLook(sequence.isHolding ? undefined : look.to, look.hidden);
  }

  private async noteGit({ from, to, isWhole }: Look): Promise<void> {
    const earlier = this.noted ?? from.positions;
    if (isWhole) this.noted = to.positions;
    for (const [root, position] of isWhole ? Object.entries(to.positions) : []) {
      const repository = this.checkout.repositories.at(root);
      const suspects = this.sequence.suspectsAt(Math.max(repository.changedAt, from.at));
      const [command] = suspects?.isUnknown === false ? suspects.activities : [];
      if (!command) continue;
      const events = await gitEventsBetween(repository, earlier[root] ?? position, position);
      for (const event of events) command.party.noteGit(command, event);
      if (events.includes('stash') || events.includes('removal'))
        for (const party of this.parties) if (party !== command.party) party.followStash();
    }
  }

  /** Resolves to what nobody has claimed. */
  private async handOut(due: Due, { snapshot }: Look): Promise<Sighting[]> {
    const findings = new Findings(this.checkout);
    await findings.gather(due, snapshot);
    for (const { from, to, parties } of findings.moves) this.announceMove(from, to, parties);
    for (const party of [...this.parties])
      await party.take(findings.byParty.get(party) ?? [], findings.overwrites.get(party) ?? []);
    return findings.unclaimed;
  }
}
