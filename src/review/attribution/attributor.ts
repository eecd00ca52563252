import { isAbsolute, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { Subscription } from '../../base/emitter';
import type { Checkout } from '../../checkout/checkouts';
import type { Difference } from '../../checkout/differences';
import type { Checkpoint, Look } from '../../checkout/observer';
import { uncaptured } from '../../checkout/version';
import { look as lookAt } from '../../files/paths';
import { fold } from '../../files/spelling';
import { commandsAt, type Activity, type Party, type Sighting } from './activity';
import { Findings } from './findings';
import { gitEventsBetween, gitWorkAmong } from './git-work';
import { Moves } from './moves';
import { withSighting } from './torn-writes';

/** How long an edit that was cut off may still land, and an edit may be reported after it was seen. */
export const LINGER_MS = 5000;
/** A message takes a few turns of the event loop from the pipe to its chat. */
const TURNS_TO_HEAR = 4;

/**
 * Says who made each change in one checkout, for all the chats of the window. A look can come at any moment, also
 * between an edit and its report, so what it finds at the files of a running edit is held until that has ended.
 */
export class Attributor {
  readonly moves = new Moves();
  private readonly parties = new Set<Party>();
  private readonly activities = new Set<Activity>();
  /** By path, oldest first. */
  private readonly held = new Map<string, Sighting[]>();
  /** By path, the last change that was put down to the user, in case an edit is reported after all. */
  private readonly unclaimed = new Map<string, Sighting & { seenAt: number }>();
  private readonly announcedSaves = new Set<string>();
  /** By path, since when. A save that fails is never followed by `afterSave`. */
  private readonly savingInEditor = new Map<string, number>();
  /** How the folder was when each began. A later look can come between a command's new folder and its first file. */
  private readonly startOf = new WeakMap<Activity, Look['snapshot'] | undefined>();
  private latest?: Look['snapshot'];
  private readonly work = new PQueue({ concurrency: 1 });
  /** The look that has yet to start, which later wishes join. Without paths it is of everything. */
  private next?: { paths?: Set<string>; done: Promise<void> };

  constructor(readonly checkout: Checkout) {}

  get isWatching(): boolean {
    return this.activities.size > 0 || [...this.parties].some((party) => party.isInTurn());
  }

  join(party: Party): Subscription {
    this.parties.add(party);
    return {
      dispose: () => {
        this.parties.delete(party);
        for (const activity of this.activities) if (activity.party === party) this.forget(activity);
      },
    };
  }

  /** It is forgotten after the first look that follows its end. */
  watch(activity: Activity): void {
    this.activities.add(activity);
    this.startOf.set(activity, this.latest);
  }

  forget(activity: Activity): void {
    this.activities.delete(activity);
  }

  /** The disk can no longer say how it spelled a file that has gone. */
  nameOfDeleted(name: string): string {
    const { latest, checkout } = this;
    const seen = [...this.held.keys(), ...this.unclaimed.keys()];
    if (!checkout.spellings.mayFold || latest?.hasFile(name) || seen.includes(name)) return name;
    return seen.find((path) => fold(path) === fold(name)) ?? latest?.fileSpelledLike(name) ?? name;
  }

  /** At the whole folder, or at some files and those of the edits that have ended. After a failure, the next one catches up. */
  look(only?: string[]): Promise<void> {
    if (!this.next || this.work.size === 0) {
      const wish: Pick<NonNullable<Attributor['next']>, 'paths'> = { paths: only && new Set(only) };
      this.next = Object.assign(wish, { done: this.work.add(() => this.lookNow(wish.paths && [...wish.paths])) });
    } else if (only) {
      for (const path of only) this.next.paths?.add(path);
    } else {
      this.next.paths = undefined;
    }
    return this.next.done;
  }

  /** What changes at the path until `afterSave` is the user's, whichever command runs. */
  async beforeSave(path: string): Promise<void> {
    this.announcedSaves.add(path);
    await this.look([path]).finally(() => this.announcedSaves.has(path) && this.savingInEditor.set(path, Date.now()));
  }

  async afterSave(path: string): Promise<void> {
    if (!this.announcedSaves.delete(path)) return;
    await this.look([path]).finally(() => this.savingInEditor.delete(path));
  }

  /** For an undo, whose writes are no chat's work. It resolves to the moves that it has made. */
  whileWriting(writer: Party, paths: string[], write: () => Promise<{ from: string; to: string }[]>): Promise<void> {
    this.next = undefined;
    return this.work.add(async () => {
      if (this.checkout.observer.checkpoint) await this.lookNow(paths).catch(() => undefined);
      const moves = await write();
      for (const party of this.parties)
        if (party !== writer) for (const { from, to } of moves) party.followMove(from, to);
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
      const differences = look.differences.map((one) => ({ ...one, before: known(one.path) ?? one.before }));
      const gits = await gitWorkAmong(this.checkout, differences, look).catch(() => undefined);
      const sightings = differences.map((one): Sighting => ({
        ...one,
        ...this.positionOf(one, look),
        by: gits?.get(one) === 'git' ? 'nobody' : { activities: [turn], isUnknown: true },
      }));
      this.moves.note(differences);
      await this.handOut(sightings, edits, look);
    });
  }

  /** For a move that one chat had on record when its window went away, and that the others may not have stored. */
  repeatMove(from: string, to: string): void {
    if (lookAt(join(this.checkout.folder, from))) return;
    this.moves.add(from, to);
    for (const party of this.parties) party.followMove(from, to);
  }

  private async lookNow(only?: string[], written?: Set<string>): Promise<void> {
    const ended = [...this.activities].filter(({ endedAt }) => endedAt !== undefined);
    const isNarrow = only && ended.every(({ kind }) => kind === 'edit');
    const named = ended.flatMap(({ files }) => [...files.keys()]);
    const paths = isNarrow ? [...new Set([...only, ...named])].filter((path) => !isAbsolute(path)) : undefined;
    const look = await this.checkout.observer.look(paths);
    this.latest = look.snapshot;
    this.moves.note(look.unobserved ?? look.differences);
    for (let turn = 0; turn < TURNS_TO_HEAR; turn++) await nextTurn();
    const saving = new Set(
      [...this.savingInEditor].flatMap(([path, since]) => (since > Date.now() - LINGER_MS ? path : [])),
    );
    const own = look.differences.filter(({ path }) => !written?.has(path));
    for (const sighting of await this.sight(own, look, saving)) {
      const earlier = this.held.get(sighting.path);
      this.held.set(sighting.path, earlier ? await withSighting(earlier, sighting, this.checkout.blobs) : [sighting]);
    }
    for (const path of written ?? []) this.unclaimed.delete(path);

    const running = [...this.activities].filter((one) => one.kind === 'edit' && !ended.includes(one));
    const awaited = new Set(running.flatMap(({ files }) => [...files.keys()]));
    const isAnyAwaited = running.some(({ files }) => files.size === 0);
    const isDue = ({ path, cameFrom = path }: Sighting): boolean =>
      !isAnyAwaited && !awaited.has(path) && !awaited.has(cameFrom);
    const waiting = new Set(
      [...this.held.values()].flat().flatMap((one) => (isDue(one) ? [] : [one.path, one.cameFrom ?? one.path])),
    );
    const due = [...this.held].flatMap(([path, sightings]) => (waiting.has(path) ? [] : sightings));
    const edits = ended.filter(({ kind }) => kind === 'edit');
    await this.handOut(due, edits, look, waiting);

    for (const { path } of due) this.held.delete(path);
    for (const activity of ended) {
      const lingers = activity.isCutOff && Date.now() < (activity.endedAt ?? 0) + LINGER_MS;
      for (const path of activity.files.keys()) if (!lingers && !waiting.has(path)) activity.files.delete(path);
      if (activity.files.size === 0) this.forget(activity);
    }
    for (const party of this.parties) party.afterLook(this.held.size === 0 ? look.to : undefined);
  }

  /** Who made each difference, unless an edit accounts for it. */
  private async sight(differences: Difference[], look: Look, saving: Set<string>): Promise<Sighting[]> {
    const all = [...this.activities].filter(({ kind }) => kind === 'command');
    // The disk's clock may be another than ours, but what an earlier look did not find came after it.
    const commandsFor = (changedAt: number, isRough: boolean): Activity[] =>
      commandsAt(all, Math.max(changedAt, look.from.at), isRough);
    for (const [root, to] of Object.entries(look.to.positions)) {
      const [command, other] = commandsFor(this.checkout.repositories.at(root).changedAt, false);
      for (const event of command && !other ? gitEventsBetween(look.from.positions[root] ?? to, to) : [])
        command?.party.noteGit(command, event);
    }
    const commands = new Map(
      differences.map((one) => [
        one,
        saving.has(one.path) ? [] : commandsFor(one.changedAt, one.after.is === 'absent'),
      ]),
    );
    const doubtful = differences.filter((one) => commands.get(one)?.length);
    const gits = await gitWorkAmong(this.checkout, doubtful, look).catch(() => undefined);
    return differences.map((one) => {
      const activities = commands.get(one) ?? [];
      const isUnknown = activities.length > 1 || !gits || gits.has(one);
      const byCommand = gits?.get(one) === 'git' ? 'nobody' : { activities, isUnknown };
      const by = saving.has(one.path) ? 'userInEditor' : activities.length > 0 ? byCommand : 'user';
      const atStart = activities[0] && this.startOf.get(activities[0])?.versionOf(one.path);
      const before = one.before.is === 'absent' && atStart?.is === 'absent' && atStart.folder ? atStart : one.before;
      return { ...one, before, changedAt: Math.max(one.changedAt, look.from.at), ...this.positionOf(one, look), by };
    });
  }

  private async handOut(due: Sighting[], edits: Activity[], look: Look, waiting = new Set<string>()): Promise<void> {
    const findings = new Findings(this.checkout.blobs);
    const editsOf = new Map<string, Activity[]>();
    for (const edit of edits)
      for (const path of edit.files.keys()) editsOf.set(path, [...(editsOf.get(path) ?? []), edit]);
    const seen = new Map(due.map((one) => [one.path, one]));
    const sources = new Map(
      due.flatMap((one) =>
        one.cameFrom !== undefined && seen.has(one.cameFrom) ? [[one, seen.get(one.cameFrom)] as const] : [],
      ),
    );
    const movedAway = new Set(
      [...sources].flatMap(([one, source]) =>
        source?.after.is === 'absent' && one.before.is === 'absent' ? source : [],
      ),
    );

    const now = Date.now();
    for (const [path, { seenAt }] of this.unclaimed)
      if (seenAt < now - LINGER_MS || seen.has(path)) this.unclaimed.delete(path);
    for (const sighting of due) {
      if (movedAway.has(sighting)) continue;
      const source = sources.get(sighting);
      const named = new Set([sighting, source].flatMap((one) => editsOf.get(one?.path ?? '') ?? []));
      const isClaimed = await findings.attribute(sighting, [...named], source);
      if (!isClaimed && !source && sighting.by === 'user')
        this.unclaimed.set(sighting.path, { ...sighting, seenAt: now });
    }
    for (const [path, named] of editsOf) {
      if (seen.has(path) || waiting.has(path)) continue;
      const reported = named.filter(({ isCutOff }) => !isCutOff);
      const earlier = this.unclaimed.get(path);
      const version = isAbsolute(path) ? uncaptured('outside') : look.snapshot.versionOf(path);
      if (earlier && (await findings.attribute(earlier, reported))) this.unclaimed.delete(path);
      else if (version.is === 'uncaptured' && !version.stamp)
        findings.add(reported, 'edit', { path, before: version, after: version });
    }
    await findings.batch.commit();
    for (const party of [...this.parties]) {
      for (const { from, to, parties: movers } of findings.moves)
        if (!movers.includes(party)) party.followMove(from, to);
      await party.take(findings.byParty.get(party) ?? []);
    }
  }

  /** As it was before the look, since a commit may have followed the change at once. */
  private positionOf({ path }: Difference, { from }: Look): Pick<Sighting, 'head' | 'shelf'> {
    const root = Object.keys(from.positions)
      .filter((one) => !one || path.startsWith(`${one}/`))
      .sort()
      .at(-1);
    const { head, branch, stash } = from.positions[root ?? ''] ?? {};
    return { head, shelf: [branch, stash].join(' ').trim() || undefined };
  }
}
