import type { Subscription } from '../../base/emitter';
import type { Log } from '../../base/log';
import { errorMessage } from '../../base/text';
import type { Checkpoint, Scan } from '../../checkout/observer';
import { noCopyReasonOf } from '../../checkout/version';
import type { GitEvent, NewRecord, Overwrite, Subscriber, ToolActivity } from '../../review/attribution/activity';
import type { Attributor } from '../../review/attribution/attributor';
import { Recorder } from '../../review/attribution/recorder';
import type { Journal } from '../../review/journal/journal';
import type { ChangeList } from '../../review/pending/change-list';
import { FileViews } from '../../review/pending/file-views';
import type { Timeline } from '../timeline';
import { LossWatch } from './loss-watch';
import { commandOf, gitNotice, sumUp } from './turn-reports';

/** A refresh checks every listed file, so a longer list waits longer between refreshes. */
const LISTING_PAUSE_MS_PER_FILE = 1;

export interface SubscriberParts {
  timeline: Timeline;
  journal: Journal;
  list: ChangeList;
  log: Log;
  onMove: (from: string, to: string) => void;
}

/** A chat's part in the attribution of its folder. It writes down what it is told. */
export class ChatSubscriber implements Subscriber {
  readonly losses: LossWatch;
  /** The turn that runs, if it has a snapshot. */
  turnId?: string;
  private readonly recorder: Recorder;
  private readonly subscription: Subscription;
  private readonly saidOfGit = new Set<string>();
  private listing?: NodeJS.Timeout;
  private isClosed = false;

  constructor(
    readonly attributor: Attributor,
    private readonly parts: SubscriberParts,
  ) {
    this.recorder = new Recorder(parts.journal, attributor.checkout.blobs);
    this.losses = new LossWatch(attributor.checkout, parts.journal, parts.timeline);
    this.subscription = attributor.join(this);
  }

  isInTurn(): boolean {
    return this.turnId !== undefined;
  }

  async take(newRecords: NewRecord[], overwrites: Overwrite[] = []): Promise<void> {
    const { losses } = this;
    losses.noteOverwrites(overwrites);
    // An ignored file that has a copy is brought back from that, and is not among the changes.
    await this.recorder.take(
      newRecords.filter((one) => noCopyReasonOf(one) !== 'ignored' || !losses.takesEdit(one.turnId, one.path)),
    );
    for (const id of new Set(newRecords.map(({ turnId }) => turnId)))
      if (!this.parts.journal.turns.get(id)?.open) await this.sumUp(id);
  }

  followMove(from: string, to: string, isOnRecord = false): void {
    this.parts.onMove(from, to);
    if (!isOnRecord && this.parts.journal.recordsAt(from).length > 0) this.parts.journal.add({ is: 'moved', from, to });
  }

  /** Has the records of files that are missing follow them, in case the chat was not open when they moved. */
  async findMoves(paths: string[]): Promise<void> {
    await this.attributor.scan().catch((error: unknown) => this.log(error));
    for (const path of paths) {
      const left = this.parts.journal.leftAt(path);
      // The scan may just have put its removal on record.
      const to = left?.is === 'present' ? this.attributor.moves.whereIs(path, left.hash) : undefined;
      if (to !== undefined) this.followMove(path, to);
    }
  }

  noteGit({ toolId }: ToolActivity, event: GitEvent): void {
    if (this.saidOfGit.has(toolId + event)) return;
    this.saidOfGit.add(toolId + event);
    const text = gitNotice(event, commandOf(this.parts.timeline, toolId));
    this.parts.timeline.notice({ level: event === 'removal' ? 'warning' : 'info', text });
  }

  followStash(): void {
    const { turns, losses } = this.parts.journal;
    const last = [...turns.values()].at(-1);
    if (last && !last.open && losses.stashed.length > 0)
      this.judgeLosses(last.id, false).catch((error: unknown) => this.log(error));
  }

  aroundSave(paths: string[]): () => Promise<void> {
    return this.losses.aroundSave(paths);
  }

  afterScan(checkpoint: Checkpoint | undefined, hidden: Scan['hidden']): void {
    const { turnId = '', parts } = this;
    const last = parts.journal.turns.get(turnId)?.open?.checkpoint;
    if (last) this.losses.noteHidden(turnId, hidden);
    if (checkpoint && last && checkpoint.snapshot !== last.snapshot)
      parts.journal.add({ is: 'checkpoint', turnId, checkpoint });
    this.listing ??= setTimeout(() => {
      this.listing = undefined;
      if (!this.isClosed) parts.list.refresh().catch((error: unknown) => this.log(error));
    }, parts.list.files.size * LISTING_PAUSE_MS_PER_FILE).unref();
  }

  /** Closes a turn whose changes have all been found, and says in the chat what it did. */
  async finish(turnId: string, hasRunCommands: boolean): Promise<void> {
    if (this.isClosed) return;
    await this.sumUp(turnId);
    await this.judgeLosses(turnId, hasRunCommands).finally(() => this.parts.journal.add({ is: 'turnEnd', turnId }));
  }

  async judgeLosses(turnId: string, hasRunCommands: boolean): Promise<void> {
    await this.parts.list.refresh();
    if (!this.isClosed) await this.losses.judge(turnId, hasRunCommands);
  }

  log(error: unknown): void {
    this.parts.log.warn(`Could not follow a change: ${errorMessage(error)}`);
  }

  dispose(): void {
    this.isClosed = true;
    this.subscription.dispose();
  }

  private sumUp(turnId: string): Promise<void> {
    const { timeline, journal } = this.parts;
    return sumUp(timeline, journal, new FileViews(this.attributor.checkout, journal), turnId);
  }
}
