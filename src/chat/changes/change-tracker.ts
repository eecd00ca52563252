import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import { isAborted } from '../../base/abort';
import type { Subscription } from '../../base/emitter';
import type { Log } from '../../base/log';
import { errorMessage } from '../../base/text';
import type { Checkpoint } from '../../checkout/observer';
import { isOutOfRoom } from '../../files/whole-file';
import type { Activity, Finding, GitEvent, Party } from '../../review/attribution/activity';
import type { Attributor } from '../../review/attribution/attributor';
import { Recorder } from '../../review/attribution/recorder';
import type { Journal, Turn } from '../../review/journal/journal';
import type { ChangeList } from '../../review/pending/change-list';
import { FileViews } from '../../review/pending/file-views';
import type { Timeline } from '../timeline';
import { CallWatch } from './call-watch';
import { recordCutOffTurn, withoutCopies } from './cut-off-turn';
import type { SnapshotProgress } from './snapshot-progress';
import { commandOf, gitNotice, sumUp } from './turn-reports';

const RETRY_MS = 1000;
/** The agent is kept waiting no longer than this, for the sake of an exacter record. */
const PATIENCE_MS = 500;
/** Deriving the list looks at each of its files, so a long one follows a burst of edits less closely. */
const LISTING_PAUSE_MS_PER_FILE = 1;

interface TrackerParts {
  timeline: Timeline;
  journal: Journal;
  list: ChangeList;
  progress: SnapshotProgress;
  log: Log;
  /** Undefined unless the window has the chat and its folder. */
  attributor: () => Attributor | undefined;
  persist: () => Promise<void>;
}

/** Records what a chat's turns change. No failure here stops a turn. */
export class ChangeTracker implements Party {
  private joined?: { attributor: Attributor; recorder: Recorder; membership: Subscription };
  /** Those of the last turn, and of the one before. */
  private watches: CallWatch[] = [];
  private running?: { id: string; isBlind: boolean };
  private blindEdits: Activity[] = [];
  private readonly saidOfGit = new Set<string>();
  private readonly closed = new AbortController();
  /** The turns that an earlier window left open. */
  private readonly cutOff: Set<Turn>;
  private listing?: NodeJS.Timeout;
  private skipper?: () => void;
  private lastProblem?: string;
  private gitRefusal?: string;

  constructor(private readonly parts: TrackerParts) {
    const { timeline, journal } = parts;
    this.cutOff = new Set([...journal.turns.values()].filter(({ open }) => open));
    timeline.onEvent((event) => {
      if (event.type === 'status') {
        const awaited = event.change.decisions?.pending?.map(({ entryId }) => entryId);
        for (const watch of awaited ? this.watches : []) watch.followRequests(awaited ?? []);
      } else if (event.type !== 'append') {
        const entry = timeline.original(event.entry.id) ?? event.entry;
        (event.type === 'add' ? this.watches[0] : this.watches.find((watch) => watch.has(entry.id)))?.follow(entry);
      }
    });
  }

  /** Takes the first snapshot, which is the slow one. A failure is left for the first turn to meet and report. */
  warmUp(): void {
    const attributor = this.join()?.attributor;
    if (!attributor || attributor.checkout.observer.checkpoint) return;
    this.parts.progress
      .during(attributor.checkout.snapshots, attributor.look())
      .catch((error: unknown) => this.log(error));
  }

  /** Lets the turn that waits for its snapshot go on without one. */
  skip(): void {
    this.skipper?.();
  }

  /** `settled` is the end of an undo or a recovery that is under way. */
  async begin(promptId: string, stopped: AbortSignal, settled: Promise<void>): Promise<void> {
    const attributor = this.join()?.attributor;
    if (!attributor || isAborted(stopped)) return;
    const { journal, progress } = this.parts;
    const { snapshots, observer, repositories, folder } = attributor.checkout;
    const skipped = new Promise<false>((skip) => (this.skipper = () => skip(false)));
    stopped.addEventListener('abort', () => this.skip());
    const hasSnapshot = await progress
      .during(
        snapshots,
        Promise.race([
          settled
            .then(() => this.recover())
            .then(() => attributor.look())
            .then(() => true),
          skipped,
        ]),
      )
      .then(
        (isTaken) => {
          if (isTaken) this.lastProblem = undefined;
          else if (!stopped.aborted)
            this.warn(t('You skipped the snapshot, so the changes of this turn cannot be undone.'));
          return isTaken;
        },
        (error: unknown) => this.warnOnce(t('No snapshot could be taken, so changes cannot be undone.'), error),
      );
    this.skipper = undefined;
    if (stopped.aborted) return;
    const { refusal } = repositories.at('');
    if (refusal && refusal !== this.gitRefusal)
      this.warn(t('Review cannot see commits here, so an undo can take back work that is committed.'), refusal);
    this.gitRefusal = refusal;

    const id = randomUUID();
    const checkpoint = hasSnapshot ? observer.checkpoint : undefined;
    this.running = { id, isBlind: !checkpoint };
    journal.add({ is: 'turn', id, promptId, head: checkpoint?.positions['']?.head });
    if (checkpoint) journal.add({ is: 'checkpoint', turnId: id, checkpoint });
    const watch = new CallWatch(id, folder, {
      party: this,
      attributor: checkpoint && attributor,
      look: (only) => void attributor.look(only).catch((error: unknown) => this.log(error)),
      onBlindEdit: (activity) => this.blindEdits.push(activity),
    });
    this.watches[1]?.dispose();
    this.watches = [watch, ...this.watches.slice(0, 1)];
    // So that a window which is killed in the turn's first moments still knows of it.
    await Promise.race([this.parts.persist().catch(() => undefined), delay(PATIENCE_MS, undefined, { ref: false })]);
  }

  /** Sees the folder as it is before a command that the user has allowed runs. */
  async beforeAllowing(): Promise<void> {
    const look = this.running?.isBlind === false ? this.joined?.attributor.look() : undefined;
    await Promise.race([look?.catch(() => undefined), delay(PATIENCE_MS, undefined, { ref: false })]);
  }

  writing<T>(path: string, write: () => Promise<T>): Promise<T> {
    return this.watches[0]?.writing(path, write) ?? write();
  }

  /** Finds the last of the turn's changes, and sums them up in the chat. */
  async end(): Promise<void> {
    const { running, joined } = this;
    if (!running || !joined) return;
    const { attributor } = joined;
    this.watches[0]?.endTurn();
    try {
      if (running.isBlind) await joined.recorder.take(this.blindEdits.splice(0).flatMap(withoutCopies));
      else await this.parts.progress.during(attributor.checkout.snapshots, attributor.look());
      await this.finish(running.id);
    } catch (error) {
      if (isOutOfRoom(error)) {
        this.warn(t('The disk is full. The changes of this turn are listed once there is room.'));
        this.retryLater(Date.now(), () => this.finishIfThereIsRoom(attributor, running.id));
      } else {
        this.warnOnce(t('Some changes of this turn may not be listed.'), error);
        await this.finish(running.id).catch((reason: unknown) => this.log(reason));
      }
    } finally {
      this.running = undefined;
    }
  }

  /** Does the same for the turns that were cut off. */
  async recover(): Promise<void> {
    const joined = this.join();
    if (!joined) return;
    for (const turn of [...this.cutOff]) {
      if (!this.cutOff.delete(turn)) continue;
      const startedAt = Date.now();
      try {
        await recordCutOffTurn(turn, { ...this.parts, ...joined, party: this });
      } catch (error) {
        this.warnOnce(t('Some changes of this turn may not be listed.'), error);
        if (isOutOfRoom(error)) {
          this.cutOff.add(turn);
          this.retryLater(startedAt, () => this.recover());
          return;
        }
      }
      await this.finish(turn.id);
    }
  }

  dispose(): void {
    this.closed.abort();
    this.joined?.membership.dispose();
    for (const watch of this.watches.splice(0)) watch.dispose();
    this.joined = this.running = undefined;
  }

  isInTurn(): boolean {
    return this.running?.isBlind === false;
  }

  async take(findings: Finding[]): Promise<void> {
    await this.joined?.recorder.take(findings);
    for (const id of new Set(findings.map(({ turnId }) => turnId)))
      if (!this.parts.journal.turns.get(id)?.open) await this.sumUp(id);
  }

  /** Has the records of files that are missing follow them. */
  async findMoves(paths: string[]): Promise<void> {
    const attributor = this.join()?.attributor;
    await attributor?.look().catch((error: unknown) => this.log(error));
    for (const path of paths) {
      const left = this.parts.journal.recordsAt(path).at(-1)?.after;
      const to = attributor?.moves.whereIs(path, left?.is === 'present' ? left.hash : undefined);
      if (to !== undefined) this.followMove(path, to);
    }
  }

  followMove(from: string, to: string): void {
    if (this.parts.journal.recordsAt(from).length > 0) this.parts.journal.add({ is: 'moved', from, to });
  }

  noteGit({ toolId }: Activity, event: GitEvent): void {
    if (this.saidOfGit.has(toolId + event)) return;
    this.saidOfGit.add(toolId + event);
    this.parts.timeline.notice({ level: 'info', text: gitNotice(event, commandOf(this.parts.timeline, toolId)) });
  }

  afterLook(checkpoint: Checkpoint | undefined): void {
    const { journal, list } = this.parts;
    const turnId = this.running?.id ?? '';
    const last = journal.turns.get(turnId)?.open?.checkpoint;
    if (checkpoint && last && checkpoint.snapshot !== last.snapshot)
      journal.add({ is: 'checkpoint', turnId, checkpoint });
    this.listing ??= setTimeout(() => {
      this.listing = undefined;
      if (!this.closed.signal.aborted) list.refresh().catch((error: unknown) => this.log(error));
    }, list.files.size * LISTING_PAUSE_MS_PER_FILE).unref();
  }

  private join(): ChangeTracker['joined'] {
    const attributor = this.closed.signal.aborted ? undefined : this.parts.attributor();
    if (attributor !== this.joined?.attributor) {
      this.joined?.membership.dispose();
      const { journal } = this.parts;
      this.joined = attributor && {
        attributor,
        recorder: new Recorder(journal, attributor.checkout.blobs),
        membership: attributor.join(this),
      };
    }
    return this.joined;
  }

  private async finish(turnId: string): Promise<void> {
    if (this.closed.signal.aborted) return;
    this.parts.journal.add({ is: 'turnEnd', turnId });
    await this.sumUp(turnId);
    await this.parts.list.refresh();
  }

  private async finishIfThereIsRoom(attributor: Attributor, turnId: string): Promise<void> {
    const startedAt = Date.now();
    const isFull = await attributor.look().then(() => false, isOutOfRoom);
    if (isFull) this.retryLater(startedAt, () => this.finishIfThereIsRoom(attributor, turnId));
    else await this.finish(turnId);
  }

  /** For a full disk. An attempt that took long is repeated less often. */
  private retryLater(startedAt: number, attempt: () => Promise<void>): void {
    const again = (): void => {
      if (!this.closed.signal.aborted) attempt().catch((error: unknown) => this.log(error));
    };
    setTimeout(again, Math.max(RETRY_MS, 10 * (Date.now() - startedAt))).unref();
  }

  private async sumUp(turnId: string): Promise<void> {
    const { timeline, journal } = this.parts;
    if (this.joined) await sumUp(timeline, journal, new FileViews(this.joined.attributor.checkout, journal), turnId);
  }

  private warnOnce(text: string, error: unknown): false {
    if (text !== this.lastProblem) this.warn(text, errorMessage(error));
    this.lastProblem = text;
    return false;
  }

  private warn(text: string, detail?: string): void {
    this.parts.timeline.notice({ level: 'warning', text, detail });
  }

  private log(error: unknown): void {
    this.parts.log.warn(`Could not follow a change: ${errorMessage(error)}`);
  }
}
