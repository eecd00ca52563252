import { basename, dirname, join, resolve } from 'node:path';
import { look as lookAt, nameIn, resolveLinks } from '../../files/paths';
import type { Entry, FileDiff, ToolEntry } from '../../model/entries';
import type { Activity, Party } from '../../review/attribution/activity';
import { LINGER_MS, type Attributor } from '../../review/attribution/attributor';

const READ_ONLY_TOOLS = ['read', 'search', 'think', 'fetch', 'switch_mode'];
const EDITING_TOOLS = ['edit', 'delete', 'move'];
const TICK_MS = 10;
/** Each message ahead of a call's takes a turn of the event loop, and a busy host has one tick in each turn. */
const TICKS_TO_HEAR = 8;
const DROPPED = 'dropped';

export interface CallListener {
  party: Party;
  /** Undefined in a turn without a snapshot. */
  attributor: Attributor | undefined;
  look(only?: string[]): void;
  /** An edit has ended, of whose files there is no copy. */
  onBlindEdit(activity: Activity): void;
}

/** Follows the tool calls of one turn, also past its end, and tells the attribution what each may be changing. */
export class CallWatch {
  private readonly calls = new Map<string, { activity: Activity; names: Map<string, string>; seen?: string }>();
  /** A message can wait in the pipe while the host is busy, but not from before the first of these. */
  private ticks = Array<number>(TICKS_TO_HEAR).fill(Date.now());
  private readonly ticker = setInterval(() => (this.ticks = [...this.ticks.slice(1), Date.now()]), TICK_MS).unref();
  private readonly timers: NodeJS.Timeout[] = [];
  private isTurnOver = false;

  constructor(
    private readonly turnId: string,
    /** As the disk spells it. */
    private readonly folder: string,
    private readonly listener: CallListener,
  ) {}

  has(id: string): boolean {
    return this.calls.has(id);
  }

  /** Takes each new state of an entry, unmasked. */
  follow(entry: Entry): void {
    // A subagent whose calls we see changes nothing besides, and a plan or a question takes the place of its call.
    this.drop(entry.parentId);
    if (entry.kind !== 'tool' || READ_ONLY_TOOLS.includes(entry.toolKind) || !mayHaveActed(entry)) {
      this.drop(entry.id);
      return;
    }
    const call = this.calls.get(entry.id) ?? { activity: this.open(entry.id), names: new Map<string, string>() };
    this.calls.set(entry.id, call);
    const reported = reportedBy(entry);
    const seen = [entry.status, entry.toolKind, entry.diffs.length, ...reported].join('\n');
    if (call.seen === seen || call.seen === DROPPED) return;
    const hadEnded = call.seen !== undefined && !call.seen.startsWith('running');
    const isNewCommand = entry.toolKind === 'execute' && !call.seen?.includes('\nexecute\n');
    call.seen = seen;
    // What is reported after all, of a call that was taken to have ended.
    if (hadEnded) {
      this.listener.attributor?.forget(call.activity);
      call.activity = { ...call.activity, endedAt: undefined };
      this.listener.attributor?.watch(call.activity);
    }
    const { activity } = call;
    const isRunning = entry.status === 'running';
    activity.kind = reported.length > 0 || (isRunning && EDITING_TOOLS.includes(entry.toolKind)) ? 'edit' : 'command';
    if (isRunning && isNewCommand) this.listener.look();
    activity.files = filesOf(entry, this.folder, call.names);
    const { attributor } = this.listener;
    if (attributor && entry.toolKind === 'delete')
      activity.files = new Map([...activity.files].map(([name, diffs]) => [attributor.nameOfDeleted(name), diffs]));
    if (!isRunning) this.end(activity, Date.now(), entry);
    else if (activity.files.size > 0) this.listener.look([...activity.files.keys()]);
  }

  /** A call does not run while it waits for permission. */
  followRequests(awaited: readonly string[]): void {
    for (const [id, { activity }] of this.calls) {
      if (awaited.includes(id)) activity.since = Infinity;
      else if (activity.since === Infinity) activity.since = Date.now();
    }
  }

  /** For a file that the agent has us write. */
  async writing<T>(path: string, write: () => Promise<T>): Promise<T> {
    const name = nameIn(this.folder, path);
    await this.listener.attributor?.look([name]).catch(() => undefined);
    const activity = { ...this.open(''), kind: 'edit' as const, files: new Map([[name, []]]) };
    this.listener.attributor?.watch(activity);
    try {
      const result = await write();
      this.end(activity, Date.now());
      return result;
    } catch (error) {
      this.listener.attributor?.forget(activity);
      throw error;
    }
  }

  endTurn(): void {
    clearInterval(this.ticker);
    this.isTurnOver = true;
  }

  dispose(): void {
    clearInterval(this.ticker);
    this.timers.forEach(clearTimeout);
  }

  private open(toolId: string): Activity {
    const { party, attributor } = this.listener;
    const since = (this.isTurnOver ? Date.now() - LINGER_MS : (this.ticks[0] ?? 0)) - TICK_MS;
    const activity: Activity = { party, turnId: this.turnId, toolId, kind: 'command', files: new Map(), since };
    if (toolId) attributor?.watch(activity);
    return activity;
  }

  private end(activity: Activity, endedAt: number, call?: ToolEntry): void {
    const { listener } = this;
    activity.isCutOff = call !== undefined && call.status !== 'completed' && call.diffs.length === 0;
    activity.endedAt = endedAt;
    if (!listener.attributor) {
      if (activity.kind === 'edit' && !activity.isCutOff) listener.onBlindEdit(activity);
      return;
    }
    // The two ends of a move are told only by looking at everything.
    const look = (): void => listener.look(activity.kind === 'edit' && call?.toolKind !== 'move' ? [] : undefined);
    look();
    if (activity.isCutOff && activity.kind === 'edit')
      for (const share of [0.1, 0.4, 1.05]) this.timers.push(setTimeout(look, share * LINGER_MS).unref());
  }

  private drop(id: string | undefined): void {
    const call = this.calls.get(id ?? '');
    if (!call) return;
    call.seen = DROPPED;
    this.listener.attributor?.forget(call.activity);
  }
}

/** A command that fails may still have changed files, but an edit that fails has not. */
function mayHaveActed({ status, toolKind, subagent }: ToolEntry): boolean {
  // Or all that the user saves, for as long as it may be running, would count as its work.
  if (subagent?.background) return false;
  return status !== 'rejected' && !(status === 'failed' && EDITING_TOOLS.includes(toolKind));
}

function reportedBy({ toolKind, diffs, locations }: ToolEntry): string[] {
  const namesOnly = EDITING_TOOLS.includes(toolKind) && diffs.length === 0;
  return [...new Set((namesOnly ? locations : diffs).map(({ path }) => path))];
}

/** By name, what a call says it did to each file. `names` remembers them from one report of the call to the next. */
export function filesOf(
  call: ToolEntry,
  realFolder: string,
  names = new Map<string, string>(),
): Map<string, FileDiff[]> {
  const files = new Map<string, FileDiff[]>();
  for (const path of reportedBy(call)) {
    const key = `${call.toolKind} ${path}`;
    const name = names.get(key) ?? nameIn(realFolder, targetOf(call, resolve(realFolder, path)));
    names.set(key, name);
    files.set(
      name,
      call.diffs.filter((diff) => diff.path === path),
    );
  }
  return files;
}

/** An edit goes through a symbolic link; a deletion takes the link itself. */
function targetOf({ toolKind }: ToolEntry, path: string): string {
  const isLink = toolKind === 'delete' && lookAt(path)?.isSymbolicLink();
  return isLink ? join(resolveLinks(dirname(path)), basename(path)) : resolveLinks(path);
}
