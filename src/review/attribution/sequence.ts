// Who made each change, as a function of one folder's events in their order. It reads no clock, disk or repository.
import { TIME_STEP_MS } from '../../checkout/disk-clock';
import type { Scan } from '../../checkout/observer';
import { Snapshot } from '../../checkout/snapshots/snapshot';
import type { AttributedChange, Subscriber, Suspects, ToolActivity } from './activity';

/** How long an edit may be reported after its change was seen, and a save in the editor may take. */
export const LINGER_MS = 5000;

/** Every time in them is by the clock of the folder's disk. */
export type Event =
  | { is: 'call'; activity: ToolActivity }
  | { is: 'callDropped'; id: string }
  | { is: 'chatClosed'; subscriber: Subscriber }
  /** Of a file, or of a folder with all in it. A save that fails is never followed by `saved`. */
  | { is: 'saving'; path: string; at: number }
  | { is: 'saved'; path: string }
  | { is: 'scanBegan'; at: number }
  /** What it found at the `written` paths is the work of an undo. */
  | { is: 'scanned'; scan: Scan; at: number; written?: ReadonlySet<string> }
  /** The changes that were due are recorded. The `unclaimed` were put down to the user, and a late edit may still claim them. */
  | { is: 'recorded'; unclaimed: readonly AttributedChange[] };

/** What can go on record. */
export interface Due {
  /** By path, oldest first. */
  attributedChanges: Map<string, AttributedChange[]>;
  /** Those that have ended, with the files that they have yet to account for. */
  edits: ToolActivity[];
  /** The paths that a running edit holds back. */
  waiting: Set<string>;
  /** By path, the last change that was put down to the user, in case an edit is reported after all. */
  unclaimed: ReadonlyMap<string, AttributedChange>;
}

interface Call {
  activity: ToolActivity;
  /** How the folder was when it began. A later scan can come between a command's new folder and its first file. */
  start: Snapshot;
  /** A scan that began after its end is under way, or is on record. */
  afterEnd?: 'scanning' | 'scanned';
}

/** A scan can come between an edit and its report, so what it finds at the files of a running edit is held until that has ended. */
export class Sequence {
  latest = new Snapshot();
  private readonly calls = new Map<string, Call>();
  private readonly held = new Map<string, AttributedChange[]>();
  private readonly unclaimed = new Map<string, AttributedChange & { seenAt: number }>();
  private readonly saving = new Map<string, number>();
  private scan = { beganAt: 0, endedAt: 0, isWhole: false };
  private lastDue?: Due;

  get hasCalls(): boolean {
    return this.calls.size > 0;
  }

  get isHolding(): boolean {
    return this.held.size > 0;
  }

  /** The paths that have changed lately and are on no record. */
  get unrecorded(): string[] {
    return [...this.held.keys(), ...this.unclaimed.keys()];
  }

  /** The files that the scan which has begun must cover, or undefined if a command's end calls for all. */
  get toScan(): string[] | undefined {
    const ended = [...this.calls.values()].filter(({ afterEnd }) => afterEnd);
    const needsAll = ({ activity, afterEnd }: Call): boolean => activity.kind === 'command' && afterEnd === 'scanning';
    return ended.some(needsAll) ? undefined : ended.flatMap(({ activity }) => [...activity.files.keys()]);
  }

  /** After a scan, returns what is due. That stays so, and is returned again, until it is `recorded`. */
  apply(event: Event & { is: 'scanned' }): Due;
  apply(event: Event): void;
  apply(event: Event): Due | undefined {
    const { calls } = this;
    switch (event.is) {
      case 'call': {
        const { activity } = event;
        calls.set(activity.id, { activity, start: calls.get(activity.id)?.start ?? this.latest });
        break;
      }
      case 'callDropped':
        calls.delete(event.id);
        break;
      case 'chatClosed':
        for (const [id, { activity }] of calls) if (activity.subscriber === event.subscriber) calls.delete(id);
        break;
      case 'saving':
        this.saving.set(event.path, event.at);
        break;
      case 'saved':
        this.saving.delete(event.path);
        break;
      case 'scanBegan':
        this.scan = { ...this.scan, beganAt: event.at };
        for (const call of calls.values()) if (call.activity.endedAt !== undefined) call.afterEnd ??= 'scanning';
        break;
      case 'scanned':
        this.hold(event);
        return (this.lastDue = this.due());
      case 'recorded':
        this.release(event.unclaimed);
    }
    return undefined;
  }

  /** The command of each chat that can have made a change at a time. A deletion has only a time by which it had happened. */
  suspectsAt(time: number, isUpperBound = false): Suspects | undefined {
    const begun = [...this.calls.values()].filter(
      ({ activity }) => activity.kind === 'command' && activity.since <= time,
    );
    const unseen = begun.filter(({ afterEnd }) => afterEnd !== 'scanned');
    const lingers = ({ activity: { lingersUntil = 0 } }: Call, doubt = 0): boolean => time <= lingersUntil + doubt;
    const running = unseen.filter(({ activity: { endedAt = Infinity } }) => time <= endedAt);
    // Until a scan has followed its end, order outweighs the disk's times, which are good only to a step.
    const likely =
      running.length > 0 ? running : unseen.filter((call) => isUpperBound || lingers(call, TIME_STEP_MS)).reverse();
    // What comes after the scan that followed a command may be a late write of its own, or anybody's.
    const all = (likely.length > 0 ? likely : begun.filter((call) => lingers(call)).reverse()).map(
      ({ activity }) => activity,
    );
    const activities = all.filter(
      ({ subscriber }, index) => all.findIndex((other) => other.subscriber === subscriber) === index,
    );
    return activities.length > 0 ? { activities, isUnknown: activities.length > 1 || likely.length === 0 } : undefined;
  }

  private hold({ scan, at, written }: Event & { is: 'scanned' }): void {
    const { from, to, snapshot, isWhole } = scan;
    this.scan = { ...this.scan, endedAt: at, isWhole };
    for (const [path, since] of this.saving) if (since < at - LINGER_MS) this.saving.delete(path);
    for (const [path, { seenAt }] of this.unclaimed)
      if (seenAt < at - LINGER_MS || written?.has(path)) this.unclaimed.delete(path);

    const [between, saving] = [{ from, to }, [...this.saving.keys()]];
    for (const difference of scan.differences) {
      const { path, before, after } = difference;
      if (written?.has(path)) continue;
      // Whatever time the disk gives it, it came between the two scans.
      const changedAt = Math.min(Math.max(Math.floor(difference.changedAt), from.at), at);
      const isSaved = saving.some((saved) => path === saved || path.startsWith(`${saved}/`));
      const suspects = isSaved ? undefined : this.suspectsAt(changedAt, after.is === 'absent');
      const atStart = this.calls.get(suspects?.activities[0]?.id ?? '')?.start.versionOf(path);
      const attributedChange: AttributedChange = {
        ...difference,
        before: before.is === 'absent' && atStart?.is === 'absent' && atStart.folder ? atStart : before,
        changedAt,
        between,
        by: isSaved ? 'userInEditor' : (suspects ?? 'user'),
      };
      this.held.set(path, [...(this.held.get(path) ?? []), attributedChange]);
    }
    this.latest = snapshot;
  }

  private due(): Due {
    const edits = [...this.calls.values()].filter(({ activity }) => activity.kind === 'edit');
    const running = edits.flatMap(({ activity, afterEnd }) => (afterEnd ? [] : activity));
    const awaited = new Set(running.flatMap(({ files }) => [...files.keys()]));
    const isAnyAwaited = running.some(({ files }) => files.size === 0);
    const endsOf = ({ path, cameFrom = path }: AttributedChange): string[] => [path, cameFrom];
    const isAwaited = (one: AttributedChange): boolean => isAnyAwaited || endsOf(one).some((path) => awaited.has(path));
    const waiting = new Set([...this.held.values()].flat().filter(isAwaited).flatMap(endsOf));
    return {
      attributedChanges: new Map([...this.held].filter(([path]) => !waiting.has(path))),
      edits: edits.flatMap(({ activity, afterEnd }) => (afterEnd ? activity : [])),
      waiting,
      unclaimed: this.unclaimed,
    };
  }

  private release(unclaimed: readonly AttributedChange[]): void {
    if (!this.lastDue) return;
    const { attributedChanges, edits, waiting } = this.lastDue;
    const { beganAt, endedAt, isWhole } = this.scan;
    for (const path of attributedChanges.keys()) this.held.delete(path);
    const offered = edits.flatMap(({ files, isCutOff }) => (isCutOff ? [] : [...files.keys()]));
    for (const path of [...attributedChanges.keys(), ...offered]) if (!waiting.has(path)) this.unclaimed.delete(path);
    for (const attributedChange of unclaimed)
      this.unclaimed.set(attributedChange.path, { seenAt: endedAt, ...attributedChange });

    for (const [id, call] of this.calls) {
      if (!call.afterEnd) continue;
      const { kind, files, lingersUntil = 0 } = call.activity;
      call.afterEnd = 'scanned';
      if (beganAt < lingersUntil || (kind === 'command' && !isWhole)) continue;
      call.activity = { ...call.activity, files: new Map([...files].filter(([path]) => waiting.has(path))) };
      if (call.activity.files.size === 0) this.calls.delete(id);
    }
    this.lastDue = undefined;
  }
}
