import { randomUUID } from 'node:crypto';
import type { ToolCall } from '../../acp/updates';
import { plainOutput, screenIfCoded } from '../../model/text/terminal-output';
import type { FileDiff, ToolEntry } from '../../model/transcript/entries';
import type { Terminals } from '../client-methods/terminals';
import type { AgentOwner, PermissionVerdict } from '../sink';
import { isMedia, toMediaEntry } from './media';
import { outcomeOf, type Evidence } from './outcome';
import { resultOf } from './results';
import type { ToolDialect } from './tool-dialect';
import { diffsIn, mergeCall } from './tool-fields';

interface Call extends Evidence {
  entryId: string;
  turn: number;
  /** The agent has reported its end. */
  ended: boolean;
  terminalId?: string;
  /** Its output is from a list of content, and goes with that. */
  isOutputPassing?: boolean;
  /** The last that it reported, which stay as the record of an edit that is done. */
  diffs?: FileDiff[];
  /** Kept while it runs, for a request that does not repeat them. */
  rawInput?: unknown;
  /** Ends its request for permission, if it has one. */
  request?: AbortController;
  /** It counts as cancelled only until the agent says more of it. */
  isWithdrawn?: boolean;
  hasSubagentEnded?: boolean;
}

/** A request for permission, as its call stands. `dropped` fires if the agent does not wait for the answer. */
export interface Asking {
  card: ToolEntry;
  rawInput: unknown;
  dropped: AbortSignal;
}

/** Turns an agent's reports of its tool calls into cards whose status is what really happened. */
export class ToolCalls {
  /** History being replayed may omit results, so their absence proves nothing. */
  replaying = false;
  private readonly calls = new Map<string, Call>();
  private readonly byEntry = new Map<string, Call>();
  /** The cards of subagents that work on after their calls. */
  private readonly inBackground = new Set<string>();
  private readonly running = new Set<string>();
  private readonly terminalCards = new Map<string, string>();
  private turn = 0;

  constructor(
    private readonly owner: Pick<AgentOwner, 'transcript' | 'asker' | 'onBackgroundWork'>,
    private readonly dialect: ToolDialect,
    private readonly terminals: Terminals,
    private readonly beforeNewCard: (parentId?: string) => void,
  ) {}

  startTurn(): void {
    this.turn++;
  }

  get isProposingPlan(): boolean {
    return [...this.running].map((id) => this.card(id)).some((tool) => tool && this.dialect.proposesPlan?.(tool));
  }

  entryIdOf(toolCallId: string | undefined): string | undefined {
    return toolCallId === undefined ? undefined : this.calls.get(toolCallId)?.entryId;
  }

  /** `announces` marks a `tool_call`, which starts a new card if the agent is reusing an id. */
  report(report: ToolCall, announces: boolean, parentId?: string): void {
    const known = this.calls.get(report.toolCallId);
    const reused = announces && known && (known.ended || known.turn !== this.turn);
    const call = known && !reused ? known : this.open(report.toolCallId, parentId);
    const before = this.card(call.entryId);
    if (!before) return;
    call.terminalId = report.content?.find((item) => item.type === 'terminal')?.terminalId ?? call.terminalId;
    if (call.terminalId) this.terminalCards.set(call.terminalId, call.entryId);
    call.reportedFailure ||= report.status === 'failed';
    call.ended ||= report.status === 'completed' || report.status === 'failed';
    call.rawInput = call.ended ? undefined : (report.rawInput ?? call.rawInput);
    const tool = this.withResult(
      call,
      mergeCall(call.isWithdrawn ? { ...before, status: 'running' } : before, report),
      report,
    );
    call.isWithdrawn = false;
    call.hasResult ||= (report.rawOutput ?? undefined) !== undefined || tool.diffs.length > 0 || !!call.terminalId;
    call.droppedRequest ||= call.ended && call.request !== undefined;
    this.show(call, tool);
    if (call.ended) call.request?.abort();
    const media = report.content?.flatMap((item) =>
      item.type === 'content' && isMedia(item.content) ? item.content : [],
    );
    media?.forEach((block, nth) =>
      this.owner.transcript.put(toMediaEntry(block, { id: `${tool.id}-${nth}`, parentId: tool.id })),
    );
  }

  showTerminal(terminalId: string): void {
    const tool = this.card(this.terminalCards.get(terminalId));
    const call = this.byEntry.get(tool?.id ?? '');
    if (tool && call) this.show(call, tool);
  }

  /** The card is made from the request alone if the call was never announced. */
  beginRequest(report: ToolCall, withdrawn: AbortSignal, parentId?: string): Asking {
    const known = this.calls.get(report.toolCallId);
    const isFree = (tool?: ToolEntry): boolean => tool?.status === 'running' && !this.byEntry.get(tool.id)?.request;
    const free = [this.card(known?.entryId), this.onlyRunning(report.kind)].find(isFree);
    const call = this.byEntry.get(free?.id ?? '') ?? this.open(report.toolCallId, parentId);
    const card = this.card(call.entryId);
    if (!card) throw new Error('The new card is missing');
    call.diffs = diffsIn(report, report.kind ?? card.toolKind, this.dialect) ?? call.diffs;
    // The request's text is its reason, not the call's output.
    const merged = (base: ToolEntry): ToolEntry =>
      this.refined({ ...mergeCall(base, report), diffs: call.diffs ?? [] }, report);
    const tool = merged({ ...card, command: undefined });
    // What is asked about counts, unless it is only the start of what was announced.
    const isWhole = tool.command !== undefined && !card.command?.startsWith(tool.command.replace(/(…|\.{3})$/, ''));
    this.put(isWhole ? tool : keepingCommand(card, merged(card)));

    const request = (call.request = new AbortController());
    withdrawn.addEventListener('abort', () => call.request === request && this.withdraw(call));
    return { card: this.card(card.id) ?? card, rawInput: report.rawInput ?? call.rawInput, dropped: request.signal };
  }

  endRequest({ card, dropped }: Asking, option: PermissionVerdict | undefined): void {
    const [tool, call] = [this.card(card.id), this.byEntry.get(card.id)];
    if (call?.request?.signal === dropped) call.request = undefined;
    if (!tool || (dropped.aborted && !option)) return;
    const decision = option && {
      label: option.label,
      allowed: option.allows,
      ...(option.rule && { rule: option.rule }),
    };
    const refused = option ? 'rejected' : 'cancelled';
    this.put({ ...tool, decision, status: tool.status === 'running' && !option?.allows ? refused : tool.status });
  }

  /** A verdict is the outcome of its call, whatever the agent goes on to report. */
  endSubagent(toolCallId: string, verdict?: 'failed' | 'cancelled'): void {
    const call = this.calls.get(toolCallId);
    const tool = this.card(call?.entryId);
    if (!call || !tool) return;
    call.hasSubagentEnded = true;
    call.verdict = verdict ?? call.verdict;
    const children = this.inBackground.has(tool.id) ? [...this.running].map((id) => this.card(id)) : [];
    for (const child of children) if (child?.parentId === tool.id) this.put({ ...child, status: 'unknown' });
    if (verdict) this.put({ ...tool, status: verdict });
    else this.show(call, tool);
  }

  /** Cursor sends no last update for the calls that a turn leaves open. Work in the background outlives a turn. */
  closeRunning(status: 'cancelled' | 'unknown'): void {
    for (const entryId of this.running) {
      const tool = this.card(entryId);
      const isAsked = this.byEntry.get(entryId)?.request ?? this.owner.asker.awaitedEntries.includes(entryId);
      if (!tool) this.running.delete(entryId);
      else if (!this.isInBackground(tool) && (status === 'cancelled' || !isAsked)) this.put({ ...tool, status });
    }
  }

  /** For when the agent has gone. */
  closeAll(): void {
    this.inBackground.clear();
    this.owner.onBackgroundWork(false);
    this.closeRunning('cancelled');
  }

  private isInBackground(tool: ToolEntry | undefined): boolean {
    return tool !== undefined && (this.inBackground.has(tool.id) || this.isInBackground(this.card(tool.parentId)));
  }

  private withdraw(call: Call): void {
    const tool = this.card(call.entryId);
    call.droppedRequest = true;
    call.isWithdrawn = tool?.status === 'running';
    if (tool && call.isWithdrawn) this.put({ ...tool, status: 'cancelled' });
    call.request?.abort();
  }

  private withResult(call: Call, tool: ToolEntry, report: ToolCall): ToolEntry {
    const isCommand = tool.command !== undefined || tool.toolKind === 'execute';
    const { shown, returned, exitCode = tool.exitCode, verdict } = resultOf(report, isCommand);
    const raw = shown ?? returned;
    const keepsOutput = raw === undefined && !(report.content && call.isOutputPassing);
    if (raw !== undefined) call.isOutputPassing = returned === undefined;
    const fresh = diffsIn(report, tool.toolKind, this.dialect);
    call.diffs = fresh ?? call.diffs;
    call.verdict ??= verdict;
    const isDone = call.ended && !call.reportedFailure;
    const diffs = fresh ?? (isDone ? (call.diffs ?? []) : report.content ? [] : tool.diffs);
    const output = keepsOutput ? {} : { output: raw && plainOutput(raw), screen: raw && screenIfCoded(raw) };
    return this.refined({ ...tool, ...output, exitCode, diffs }, report);
  }

  private refined(tool: ToolEntry, report: ToolCall): ToolEntry {
    return this.dialect.refineTool?.(tool, report) ?? tool;
  }

  private show(call: Call, reported: ToolEntry): void {
    const terminal = this.terminals.get(call.terminalId);
    const tool = { ...reported, ...terminal?.card };
    call.verdict ??= terminal?.verdict;
    const status = call.ended ? outcomeOf(tool, call, this.dialect, this.replaying) : tool.status;
    const goesOn = status === 'completed' && tool.subagent?.background && !call.hasSubagentEnded && !this.replaying;
    if (goesOn) this.inBackground.add(tool.id);
    this.put({ ...tool, status: goesOn ? 'running' : status });
  }

  private onlyRunning(toolKind: string | undefined): ToolEntry | undefined {
    if (!this.dialect.permissionIdsDiffer || (toolKind !== 'fetch' && toolKind !== 'search')) return undefined;
    const alike = [...this.running].map((id) => this.card(id)).filter((tool) => tool?.toolKind === toolKind);
    return alike.length === 1 ? alike[0] : undefined;
  }

  private open(toolCallId: string, parentId: string | undefined): Call {
    this.beforeNewCard(parentId);
    const id = randomUUID();
    const call = { entryId: id, turn: this.turn, ended: false, hasResult: false };
    this.calls.set(toolCallId, call);
    this.byEntry.set(id, call);
    this.put({ id, parentId, kind: 'tool', toolKind: 'other', title: '', status: 'running', diffs: [], locations: [] });
    return call;
  }

  /** Undefined once a plan or a question has taken the card's place. */
  private card(entryId: string | undefined): ToolEntry | undefined {
    const entry = entryId === undefined ? undefined : this.owner.transcript.original(entryId);
    return entry?.kind === 'tool' ? entry : undefined;
  }

  private put(tool: ToolEntry): void {
    if (tool.status === 'running') this.running.add(tool.id);
    else for (const ids of [this.running, this.inBackground]) ids.delete(tool.id);
    const { transcript } = this.owner;
    // A colour can lie in the middle of a secret, where no mask finds it.
    const hasSecret = tool.screen !== undefined && transcript.mask.text(tool.output ?? '') !== tool.output;
    transcript.put(hasSecret ? { ...tool, screen: undefined } : tool);
    if (tool.subagent?.background) this.owner.onBackgroundWork(this.inBackground.size > 0);
  }
}

function keepingCommand({ command, input }: ToolEntry, merged: ToolEntry): ToolEntry {
  return command === undefined ? merged : { ...merged, command, input: merged.input ?? input };
}
