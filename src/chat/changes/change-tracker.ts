import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import { isAborted } from '../../base/abort';
import { errorMessage } from '../../base/text';
import { isOutOfRoom } from '../../files/whole-file';
import type { ToolEntry } from '../../model/transcript/entries';
import type { ToolActivity } from '../../review/attribution/activity';
import type { Attributor } from '../../review/attribution/attributor';
import { CallWatch } from './call-watch';
import { ChatSubscriber, type SubscriberParts } from './chat-subscriber';
import { recordCutOffTurn, withoutCopies } from './cut-off-turn';
import type { SnapshotProgress } from './snapshot-progress';
import { UnfinishedTurns } from './unfinished-turns';

/** The agent is kept waiting no longer than this, for the sake of an exacter record. */
const PATIENCE_MS = 500;

export interface TrackerParts extends SubscriberParts {
  onlyReads: (call: ToolEntry) => boolean;
  progress: SnapshotProgress;
  /** Undefined unless the window has the chat and its folder. */
  attributor: () => Attributor | undefined;
  persist: () => Promise<void>;
  patience: { aftermathMs: number };
}

/** Takes a snapshot at the start and the end of each of a chat's turns, and follows its calls. No failure here stops a turn. */
export class ChangeTracker {
  readonly unfinished = new UnfinishedTurns(
    () => this.subscriber,
    (error) => this.warnOfEnd(error),
  );
  private joined?: ChatSubscriber;
  /** Those of the last turn, and of the one before. */
  private watches: CallWatch[] = [];
  /** A turn without a snapshot has `blindEdits`. */
  private running?: { id: string; blindEdits?: ToolActivity[] };
  private isClosed = false;
  private skipper?: () => void;
  private lastProblem?: string;
  private gitRefusal?: string;

  constructor(private readonly parts: TrackerParts) {
    const { timeline, journal } = parts;
    // A window that went away may not have stored a turn's last command.
    for (const turn of journal.turns.values())
      if (turn.open) this.unfinished.add(turn.id, (subscriber) => recordCutOffTurn(turn, subscriber, parts), true);
    timeline.onEvent((event) => {
      if ('entry' in event) {
        const entry = timeline.original(event.entry.id) ?? event.entry;
        (event.type === 'add' ? this.watches[0] : this.watches.find((watch) => watch.has(entry.id)))?.follow(entry);
      }
    });
  }

  /** Undefined unless the window has the chat and its folder. */
  get subscriber(): ChatSubscriber | undefined {
    const attributor = this.isClosed ? undefined : this.parts.attributor();
    if (attributor !== this.joined?.attributor) {
      this.joined?.dispose();
      this.joined = attributor && new ChatSubscriber(attributor, this.parts);
    }
    return this.joined;
  }

  /** Takes the first snapshot, which is the slow one. A failure is left for the first turn to meet and report. */
  warmUp(): void {
    const { subscriber } = this;
    if (!subscriber || subscriber.attributor.checkout.observer.checkpoint) return;
    const { attributor } = subscriber;
    this.parts.progress
      .during(attributor.checkout.snapshots, attributor.scan())
      .catch((error: unknown) => subscriber.log(error));
  }

  /** Lets the turn that waits for its snapshot go on without one. */
  skip(): void {
    this.skipper?.();
  }

  /** `settled` is the end of an undo or a recovery that is under way. */
  async begin(promptId: string, stopped: AbortSignal, settled: Promise<void>): Promise<void> {
    const { subscriber } = this;
    if (!subscriber || isAborted(stopped)) return;
    const { journal, persist, patience, onlyReads } = this.parts;
    const { attributor } = subscriber;
    const { observer, repositories } = attributor.checkout;
    const onBegin = await this.takeSnapshot(subscriber, stopped, settled);
    if (stopped.aborted) return;
    const { refusal } = repositories.at('');
    if (refusal && refusal !== this.gitRefusal)
      this.warn(t('Review cannot see commits here, so an undo can take back work that is committed.'), refusal);
    this.gitRefusal = refusal;

    const id = randomUUID();
    const checkpoint = onBegin && observer.checkpoint;
    const blindEdits: ToolActivity[] | undefined = checkpoint ? undefined : [];
    this.running = { id, blindEdits };
    subscriber.turnId = checkpoint && id;
    journal.add({ is: 'turn', id, promptId, at: Date.now(), head: checkpoint?.positions['']?.head });
    if (checkpoint) journal.add({ is: 'checkpoint', turnId: id, checkpoint });
    onBegin?.(id);
    const log = (error: unknown): void => subscriber.log(error);
    const watch = new CallWatch(id, {
      subscriber: subscriber,
      onlyReads,
      attributor,
      aftermathMs: patience.aftermathMs,
      scan: (only) => void attributor.scan(only).catch(log),
      scanBeforeCommand: () => void attributor.scanUnlessScanning().catch(log),
      onAftermath: () =>
        void attributor
          .scan()
          .then(() => subscriber.judgeLosses(id, true))
          .catch(log),
      onEditWithoutSnapshot: blindEdits && ((activity) => blindEdits.push(activity)),
    });
    this.watches[1]?.dispose();
    this.watches = [watch, ...this.watches.slice(0, 1)];
    // So that a window which is killed in the turn's first moments still knows of it.
    await Promise.race([persist().catch(() => undefined), delay(PATIENCE_MS, undefined, { ref: false })]);
  }

  /** Sees the folder as it is before a command that the user has allowed runs. */
  async beforeAllowing(): Promise<void> {
    const scan = this.joined?.isInTurn() ? this.joined.attributor.scanUnlessScanning() : undefined;
    await Promise.race([scan?.catch(() => undefined), delay(PATIENCE_MS, undefined, { ref: false })]);
  }

  /** A call does not run while it waits for permission. */
  noteWaiting(entryId: string, isWaiting: boolean): void {
    for (const watch of this.watches) watch.noteWaiting(entryId, isWaiting);
  }

  writing<T>(path: string, write: () => Promise<T>): Promise<T> {
    return this.watches[0]?.writing(path, write) ?? write();
  }

  /** Finds the last of the turn's changes, and sums them up in the chat. */
  async end(): Promise<void> {
    const { running, joined: subscriber, watches } = this;
    if (!running || !subscriber) return;
    const { attributor } = subscriber;
    watches[0]?.endTurn();
    const hasRunCommands = watches[0]?.hasRunCommands ?? true;
    try {
      if (running.blindEdits) await subscriber.take(running.blindEdits.flatMap(withoutCopies));
      else await this.parts.progress.during(attributor.checkout.snapshots, attributor.scan());
    } catch (error) {
      this.warnOfEnd(error);
      if (isOutOfRoom(error)) {
        this.unfinished.add(running.id, () => attributor.scan(), hasRunCommands);
        this.unfinished.finishLater();
        return;
      }
    } finally {
      this.running = subscriber.turnId = undefined;
    }
    await subscriber.finish(running.id, hasRunCommands).catch((error: unknown) => this.warnOfEnd(error));
  }

  dispose(): void {
    this.isClosed = true;
    this.joined?.dispose();
    for (const watch of this.watches.splice(0)) watch.dispose();
    this.joined = this.running = undefined;
  }

  /** Undefined if there is none. Otherwise resolves to what is to be called when the turn begins. */
  private async takeSnapshot(
    { attributor, losses }: ChatSubscriber,
    stopped: AbortSignal,
    settled: Promise<void>,
  ): Promise<((turnId: string) => void) | undefined> {
    const take = async (): Promise<(turnId: string) => void> => {
      await settled;
      await this.unfinished.finish();
      attributor.checkout.clock.set();
      await attributor.scan();
      this.lastProblem = undefined;
      return losses.prepare(attributor.snapshot).catch((error: unknown) => () => {
        this.warn(
          t('The ignored files could not be copied, so this turn cannot say what becomes of them.'),
          errorMessage(error),
        );
      });
    };
    const skipped = new Promise<undefined>((skip) => (this.skipper = () => skip(undefined)));
    stopped.addEventListener('abort', () => this.skip());
    try {
      const onBegin = await this.parts.progress.during(attributor.checkout.snapshots, Promise.race([take(), skipped]));
      if (!onBegin && !stopped.aborted)
        this.warn(t('You skipped the snapshot, so the changes of this turn cannot be undone.'));
      return onBegin;
    } catch (error) {
      this.warnOnce(t('No snapshot could be taken, so changes cannot be undone.'), errorMessage(error));
      return undefined;
    } finally {
      this.skipper = undefined;
    }
  }

  private warnOfEnd(error: unknown): void {
    if (isOutOfRoom(error))
      this.warnOnce(t('The disk is full. The changes of this turn are listed once there is room.'));
    else this.warnOnce(t('Some changes of this turn may not be listed.'), errorMessage(error));
  }

  private warnOnce(text: string, detail?: string): void {
    if (text !== this.lastProblem) this.warn(text, detail);
    this.lastProblem = text;
  }

  private warn(text: string, detail?: string): void {
    this.parts.timeline.notice({ level: 'warning', text, detail });
  }
}
