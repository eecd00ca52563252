import { randomUUID } from 'node:crypto';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { nameIn } from '../../files/paths';
import type { Entry, ToolEntry } from '../../model/transcript/entries';
import type { Subscriber, ToolActivity } from '../../review/attribution/activity';
import type { Attributor } from '../../review/attribution/attributor';
import { CUT_OFF_GRACE_MS } from '../../review/attribution/record-builder';
import { LINGER_MS } from '../../review/attribution/sequence';
import { filesOf, isEditing, mayHaveActed, reportedBy } from './call-files';

/** How long a call that needs no permission may run before we hear of it. Stalls of the event loop are added. */
const MAX_REPORT_DELAY_MS = 250;
/** A timer can fire a little early. */
const TIMER_SLACK_MS = 20;
const DROPPED = 'dropped';
/** Unlike one that is dropped, it counts again if its command turns out to be longer. */
const READING = 'reading';

export interface CallListener {
  subscriber: Subscriber;
  attributor: Attributor;
  /** Set only in a turn without a snapshot, and called when an edit ends. */
  onEditWithoutSnapshot?: (activity: ToolActivity) => void;
  scan(only?: string[]): void;
  scanBeforeCommand(): void;
  onlyReads(call: ToolEntry): boolean;
  /** For how long after its end a command may still write. */
  aftermathMs: number;
  /** That time is over, and the turn has ended before it. */
  onAftermath(): void;
}

interface Call {
  activity: ToolActivity;
  names: Map<string, string>;
  seen?: string;
  judged?: { line: string; onlyReads: boolean };
}

/** Follows the tool calls of one turn, also past its end, and tells the attribution what each may be changing. */
export class CallWatch {
  private readonly calls = new Map<string, Call>();
  private readonly stalls = monitorEventLoopDelay({ resolution: 100 });
  private readonly timers: NodeJS.Timeout[] = [];
  private aftermath?: NodeJS.Timeout;
  private isTurnOver = false;

  constructor(
    private readonly turnId: string,
    private readonly listener: CallListener,
  ) {
    this.stalls.enable();
  }

  /** Whether a call may have changed any file, and not only those that it has reported. */
  get hasRunCommands(): boolean {
    const calls = [...this.calls.values()].filter(({ seen }) => seen !== DROPPED && seen !== READING);
    return calls.some(({ activity }) => activity.kind === 'command' || activity.isCutOff !== false);
  }

  has(id: string): boolean {
    return this.calls.has(id);
  }

  /** Takes each new state of an entry, unmasked. */
  follow(entry: Entry): void {
    // A subagent whose calls we see changes nothing besides, and a plan or a question takes the place of its call.
    this.drop(entry.parentId);
    if (entry.kind !== 'tool' || !mayHaveActed(entry)) {
      this.drop(entry.id);
      return;
    }
    const { listener } = this;
    const call: Call = this.calls.get(entry.id) ?? { activity: this.open(entry.id), names: new Map<string, string>() };
    this.calls.set(entry.id, call);
    const reported = reportedBy(entry);
    const line = [entry.toolKind, entry.command, entry.input].join('\n');
    if (call.judged?.line !== line) call.judged = { line, onlyReads: listener.onlyReads(entry) };
    if (call.seen !== DROPPED && reported.length === 0 && call.judged.onlyReads) {
      call.seen = READING;
      listener.attributor.forget(call.activity);
      return;
    }
    const isCommand = entry.toolKind === 'execute' && entry.command !== undefined;
    const seen = [entry.status, entry.toolKind, isCommand, entry.diffs.length, ...reported].join('\n');
    if (call.seen === seen || call.seen === DROPPED) return;
    const isNewCommand = isCommand && !call.seen?.includes('\nexecute\ntrue\n');
    call.seen = seen;

    const isRunning = entry.status === 'running';
    const kind = reported.length > 0 || (isRunning && isEditing(entry)) ? 'edit' : 'command';
    let files = filesOf(entry, listener.attributor.checkout.folder, call.names);
    if (entry.toolKind === 'delete')
      files = new Map([...files].map(([name, diffs]) => [listener.attributor.nameOfDeleted(name), diffs]));
    // A call that was taken to have ended can be reported on after all.
    call.activity = { ...call.activity, kind, files, endedAt: undefined, lingersUntil: undefined };
    if (!isRunning) {
      call.activity = this.end(call.activity, entry);
      return;
    }
    this.report(call.activity);
    if (isNewCommand) listener.scanBeforeCommand();
    else if (files.size > 0) listener.scan([...files.keys()]);
  }

  noteWaiting(id: string, isWaiting: boolean): void {
    const call = this.calls.get(id);
    if (!call || call.seen === DROPPED || call.seen === READING || call.activity.endedAt !== undefined) return;
    this.report((call.activity = { ...call.activity, since: isWaiting ? Infinity : this.now }));
  }

  /** For a file that the agent has us write. */
  async writing<T>(path: string, write: () => Promise<T>): Promise<T> {
    const { attributor, onEditWithoutSnapshot } = this.listener;
    const name = nameIn(attributor.checkout.folder, path);
    if (!onEditWithoutSnapshot) await attributor.scan([name]).catch(() => undefined);
    const activity: ToolActivity = { ...this.open(''), kind: 'edit', files: new Map([[name, []]]) };
    this.report(activity);
    try {
      const result = await write();
      this.end(activity);
      return result;
    } catch (error) {
      attributor.forget(activity);
      throw error;
    }
  }

  endTurn(): void {
    this.stalls.disable();
    this.isTurnOver = true;
  }

  dispose(): void {
    this.endTurn();
    [...this.timers, this.aftermath].forEach(clearTimeout);
  }

  private get now(): number {
    return this.listener.attributor.checkout.clock.now();
  }

  private open(toolId: string): ToolActivity {
    const since = this.now - (this.isTurnOver ? LINGER_MS : MAX_REPORT_DELAY_MS + this.stalls.max / 1e6);
    this.stalls.reset();
    const { subscriber } = this.listener;
    return { id: randomUUID(), subscriber, turnId: this.turnId, toolId, kind: 'command', files: new Map(), since };
  }

  private report(activity: ToolActivity): void {
    if (!this.listener.onEditWithoutSnapshot) this.listener.attributor.watch(activity);
  }

  private end(running: ToolActivity, call?: ToolEntry): ToolActivity {
    const { listener, now } = this;
    const isCutOff = call !== undefined && call.status !== 'completed' && call.diffs.length === 0;
    const isEdit = running.kind === 'edit';
    const lingersUntil = now + (isEdit ? Number(isCutOff) * LINGER_MS : listener.aftermathMs);
    const activity = { ...running, isCutOff, endedAt: now, lingersUntil };
    if (listener.onEditWithoutSnapshot) {
      if (isEdit && !isCutOff) listener.onEditWithoutSnapshot(activity);
      return activity;
    }
    this.report(activity);
    // Only a scan of the whole folder finds both ends of a move. An empty list scans the files of finished edits.
    const scan = (): void => listener.scan(isEdit && call?.toolKind !== 'move' ? [] : undefined);
    const later = (ms: number, task: () => void): NodeJS.Timeout => setTimeout(task, ms + TIMER_SLACK_MS).unref();
    scan();
    if (isEdit && isCutOff) this.timers.push(later(CUT_OFF_GRACE_MS, scan), later(LINGER_MS, scan));
    if (!isEdit && listener.aftermathMs > 0) {
      clearTimeout(this.aftermath);
      // While the turn goes on, another scan is sure to come.
      this.aftermath = later(listener.aftermathMs, () => this.isTurnOver && listener.onAftermath());
    }
    return activity;
  }

  private drop(id: string | undefined): void {
    const call = this.calls.get(id ?? '');
    if (!call) return;
    call.seen = DROPPED;
    this.listener.attributor.forget(call.activity);
  }
}
