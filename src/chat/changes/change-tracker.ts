import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { t } from '@vscode/l10n';
import type PQueue from 'p-queue';
import { isAborted } from '../../base/abort';
import type { Subscription } from '../../base/emitter';
import type { Log } from '../../base/log';
import { errorMessage } from '../../base/text';
import type { Snapshot } from '../../checkout/snapshot';
import type { FolderSnapshots, Snapshots } from '../../checkout/snapshots';
import type { Entry, ToolEntry } from '../../model/entries';
import type { Ledger, Step } from '../../review/ledger';
import { TurnRecorder } from '../../review/turn-recorder';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';

/** A snapshot that is done by then needs no progress shown. */
const QUICK_MS = 400;
const READ_ONLY_TOOLS = ['read', 'search', 'think', 'fetch', 'switch_mode'];

/** Takes the snapshot before each turn, and records what the turn changes. No failure here stops a turn. */
export class ChangeTracker {
  private recorder?: TurnRecorder;
  private subscriptions: Subscription[] = [];
  private skipper?: () => void;
  private scanIsDue = false;
  private waits = 0;
  private lastProblem?: string;

  constructor(
    private readonly slice: Slice<'review'>,
    private readonly timeline: Timeline,
    private readonly ledger: Ledger,
    private readonly work: PQueue,
    private readonly snapshots: Snapshots,
    private readonly log: Log,
  ) {}

  /** A failure is left for the first turn to meet and report. */
  warmUp(folder: string): void {
    const snapshots = this.snapshots.of(folder);
    this.withProgress(snapshots, snapshots.warmUp()).catch((error: unknown) => this.log.warn(errorMessage(error)));
  }

  /** Lets the turn that waits for its snapshot go on without one. */
  skip(): void {
    this.skipper?.();
  }

  async begin(folder: string, promptId: string, stopped: AbortSignal): Promise<void> {
    if (isAborted(stopped)) return;
    const snapshots = this.snapshots.of(folder);
    const skipped = new Promise<undefined>((skip) => (this.skipper = () => skip(undefined)));
    stopped.addEventListener('abort', () => this.skip());
    const head = this.snapshots.git.head(folder);
    // In the sequence, so that it sees the end of an undo that is under way.
    const taken = this.work.add(() => Date.now()).then(async (since) => ({ since, baseline: await snapshots.take() }));
    const start = await this.withProgress(snapshots, Promise.race([taken, skipped])).then(
      (result) => {
        if (result) this.lastProblem = undefined;
        else if (!stopped.aborted)
          this.warn(t('You skipped the snapshot, so the changes of this turn cannot be undone.'));
        return result;
      },
      (error: unknown) => this.warnOnce(t('No snapshot could be taken, so changes cannot be undone.'), error),
    );
    this.skipper = undefined;
    const step: Step = {
      id: randomUUID(),
      kind: 'turn',
      promptId,
      head: await head,
      changes: [],
      running: { since: start?.since ?? 0 },
    };
    if (stopped.aborted) return;
    this.ledger.steps.push(step);
    this.ledger.changed.fire();
    this.watch(new TurnRecorder(snapshots, this.ledger, step, start?.baseline), folder);
    if (start) this.later(() => this.keepBaseline(snapshots, start.baseline, step));
  }

  /** Finds the last of the turn's changes, and sums them up in the chat. */
  async end(): Promise<void> {
    const { recorder } = this;
    this.dispose();
    if (recorder)
      await this.withProgress(
        recorder.snapshots,
        this.work.add(() => this.finish(recorder)),
      );
  }

  /** Does the same for a turn that was cut off. What the user has changed since is not taken for the agent's. */
  recover(folder: string): Promise<void> {
    return this.work.add(async () => {
      const step = this.ledger.steps.findLast(({ running }) => running);
      if (!step?.running) return;
      const snapshots = this.snapshots.of(folder);
      const { snapshot } = step.running;
      const baseline = snapshot ? await snapshots.load(snapshot).catch(() => undefined) : undefined;
      const recorder = new TurnRecorder(snapshots, this.ledger, step, baseline);
      const { state } = this.timeline;
      for (const entry of state.range(Math.max(0, state.rowOf(step.promptId ?? ''))).entries) {
        if (isFinishedCall(entry)) await recorder.takeReport(entry);
      }
      recorder.trustRecord();
      await this.finish(recorder);
    });
  }

  dispose(): void {
    for (const subscription of this.subscriptions.splice(0)) subscription.dispose();
    this.recorder = undefined;
  }

  private watch(recorder: TurnRecorder, folder: string): void {
    const { writes } = this.snapshots;
    const onCall = async (tool: ToolEntry): Promise<void> => {
      const names = await recorder.takeReport(tool);
      for (const name of names) writes.fire({ path: resolve(folder, name), by: this });
      if (names.length > 0) await recorder.check(names);
      else this.scanSoon(recorder);
    };
    this.recorder = recorder;
    this.subscriptions = [
      writes.on(({ path, by }) => by !== this && this.later(() => recorder.noteWriteByOther(path))),
      this.timeline.onEvent((event) => {
        const entry = 'entry' in event ? this.timeline.original(event.entry.id) : undefined;
        if (entry && isFinishedCall(entry) && !READ_ONLY_TOOLS.includes(entry.toolKind))
          this.later(() => onCall(entry));
      }),
    ];
  }

  /** After a command, any file may have changed. */
  private scanSoon(recorder: TurnRecorder): void {
    if (this.scanIsDue) return;
    this.scanIsDue = true;
    this.later(async () => {
      this.scanIsDue = false;
      if (this.recorder === recorder) await recorder.scan();
    });
  }

  private async keepBaseline(snapshots: FolderSnapshots, baseline: Snapshot, { running }: Step): Promise<void> {
    if (running) running.snapshot = await snapshots.save(baseline);
    this.ledger.changed.fire();
  }

  private async finish(recorder: TurnRecorder): Promise<void> {
    const { step } = recorder;
    await recorder
      .scan()
      .catch((error: unknown) => this.warnOnce(t('Some changes of this turn may not be listed.'), error));
    step.running = undefined;
    this.ledger.changed.fire();
    const sum = (count: 'added' | 'removed'): number =>
      step.changes.reduce((total, change) => total + change[count], 0);
    const files = step.changes.length;
    const unreported = step.changes.filter(({ origin }) => origin === 'other').length;
    if (files > 0)
      this.timeline.put({
        id: step.id,
        kind: 'changes',
        files,
        unreported,
        added: sum('added'),
        removed: sum('removed'),
      });
  }

  private async withProgress<T>(snapshots: FolderSnapshots, task: Promise<T>): Promise<T> {
    const show = (snapshotPercent: number | null): void => this.slice.set({ snapshotPercent });
    let progress: Subscription | undefined;
    const timer = setTimeout(() => {
      show(this.slice.value.snapshotPercent ?? 0);
      progress = snapshots.onProgress((share) => show(Math.floor(share * 100)));
    }, QUICK_MS);
    this.waits++;
    try {
      return await task;
    } finally {
      clearTimeout(timer);
      progress?.dispose();
      if (--this.waits === 0) show(null);
    }
  }

  private later(task: () => Promise<void>): void {
    this.work.add(task).catch((error: unknown) => this.log.warn(`Could not follow a change: ${errorMessage(error)}`));
  }

  private warnOnce(text: string, error: unknown): undefined {
    if (text !== this.lastProblem) this.warn(text, errorMessage(error));
    this.lastProblem = text;
  }

  private warn(text: string, detail?: string): void {
    this.timeline.notice({ level: 'warning', text, detail });
  }
}

/** A command that fails may still have changed files, but an edit that fails has not. */
function isFinishedCall(entry: Entry): entry is ToolEntry {
  return (
    entry.kind === 'tool' &&
    (entry.status === 'completed' || (entry.status === 'failed' && entry.toolKind === 'execute'))
  );
}
