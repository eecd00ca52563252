import { randomUUID } from 'node:crypto';
import type { ToolCall } from '../../acp/updates';
import type { ToolEntry, ToolStatus } from '../../model/entries';
import type { PermissionOption } from '../../model/status';
import type { Terminals } from '../client-methods/terminals';
import type { AgentOwner } from '../sink';
import type { ToolDialect } from './tool-dialect';
import { mergeCall, verdictOf } from './tool-fields';

interface Call {
  entryId: string;
  turn: number;
  /** The agent has reported its end. */
  ended: boolean;
  hasResult: boolean;
  terminalId?: string;
  verdict?: 'rejected' | 'failed' | 'cancelled';
}

/** Turns an agent's reports of its tool calls into cards whose status is what really happened. */
export class ToolCalls {
  /** History being replayed may omit results, so their absence proves nothing. */
  replaying = false;
  private readonly calls = new Map<string, Call>();
  private readonly running = new Set<string>();
  private readonly terminalCards = new Map<string, string>();
  private turn = 0;

  constructor(
    private readonly owner: Pick<AgentOwner, 'transcript' | 'asker'>,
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
    const tool = { ...mergeCall(before, report, this.dialect), ...this.terminals.get(call.terminalId)?.card };
    call.verdict ??= report.status === 'failed' ? (verdictOf(report) ?? 'failed') : verdictOf(report);
    call.ended ||= report.status === 'completed' || report.status === 'failed';
    call.hasResult ||= (report.rawOutput ?? undefined) !== undefined || tool.diffs.length > 0 || !!call.terminalId;
    this.put({ ...tool, status: call.ended ? this.outcome(call, tool) : tool.status });
  }

  showTerminal(terminalId: string): void {
    const tool = this.card(this.terminalCards.get(terminalId));
    if (tool) this.put({ ...tool, ...this.terminals.get(terminalId)?.card });
  }

  /** The card that a permission request is about, made from the request alone if the call was never announced. */
  cardForPermission(report: ToolCall, parentId?: string): ToolEntry {
    const known = this.calls.get(report.toolCallId);
    const asked = new Set(this.owner.asker.awaitedEntries);
    const isFree = (tool?: ToolEntry): tool is ToolEntry => tool?.status === 'running' && !asked.has(tool.id);
    const card =
      [this.card(known?.entryId), this.onlyRunning(report.kind)].find(isFree) ??
      this.card(this.open(report.toolCallId, parentId).entryId);
    if (!card) throw new Error('The new card is missing');
    // The request's text is its reason, not the call's output.
    const content = report.content?.filter((item) => item.type === 'diff');
    const tool = mergeCall({ ...card, command: undefined }, { ...report, content }, this.dialect);
    // What is asked about counts, unless it is only the start of what was announced.
    const isWhole = tool.command !== undefined && !card.command?.startsWith(tool.command.replace(/(…|\.{3})$/, ''));
    this.put(isWhole ? tool : keepingCommand(card, mergeCall(card, { ...report, content }, this.dialect)));
    return this.card(card.id) ?? card;
  }

  recordDecision(entryId: string, option: PermissionOption | undefined): void {
    const tool = this.card(entryId);
    if (!tool) return;
    const decision = option && { label: option.label, allowed: option.allows };
    const refused = option ? 'rejected' : 'cancelled';
    this.put({ ...tool, decision, status: tool.status === 'running' && !option?.allows ? refused : tool.status });
  }

  /** Sets the outcome of a call, whatever the agent goes on to report. */
  overrule(toolCallId: string, verdict: 'failed' | 'cancelled'): void {
    const call = this.calls.get(toolCallId);
    const tool = this.card(call?.entryId);
    if (!call || !tool) return;
    call.verdict = verdict;
    this.put({ ...tool, status: verdict });
  }

  /** Cursor sends no last update for the calls that a turn leaves open. */
  closeRunning(status: 'cancelled' | 'unknown'): void {
    const asked = new Set(this.owner.asker.awaitedEntries);
    for (const entryId of this.running) {
      const tool = this.card(entryId);
      if (!tool) this.running.delete(entryId);
      else if (status === 'cancelled' || !asked.has(entryId)) this.put({ ...tool, status });
    }
  }

  private outcome(call: Call, tool: ToolEntry): ToolStatus {
    if (tool.decision?.allowed === false || call.verdict === 'rejected') return 'rejected';
    const failed = call.verdict === 'failed' || (tool.exitCode ?? 0) !== 0;
    // After Stop, only proof that the work was done outweighs the cancellation.
    const provenDone = !failed && (tool.exitCode === 0 || (tool.diffs.length > 0 && !!this.dialect.needsResult));
    if (tool.status === 'cancelled' && !provenDone) return 'cancelled';
    if (failed) return 'failed';
    if (!call.hasResult && this.dialect.needsResult?.(tool)) return this.replaying ? 'unknown' : 'denied';
    return 'completed';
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
    else this.running.delete(tool.id);
    this.owner.transcript.put(tool);
  }
}

function keepingCommand({ command, input }: ToolEntry, merged: ToolEntry): ToolEntry {
  return command === undefined ? merged : { ...merged, command, input: merged.input ?? input };
}
