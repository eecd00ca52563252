import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import type { Agent } from '../../agent/agent';
import { Blocked, Failure } from '../../agent/problems';
import { isAborted } from '../../base/abort';
import { chosenName, modelOf, type ChatStatus } from '../../model/status/status';
import { hasAgentActed } from '../../model/status/summary';
import type { EndEntry } from '../../model/transcript/entries';
import type { Briefing } from '../briefing';
import type { Changes } from '../changes/changes';
import type { ProblemWatch } from '../changes/problem-watch';
import type { AgentLink } from '../connection/agent-link';
import { refreshAttachment, type ContextHost } from '../draft/fresh';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';
import { outcomeOfError, outcomeOfStopReason } from './outcomes';
import type { Message } from './queue';
import type { Outcome, Report } from './states';

export interface TurnHost extends ContextHost {
  /** Saves the folder's dirty files, and returns the names of those that would not save. */
  saveFiles(folder: string): Promise<string[]>;
  /** How long the agent may be silent, or may ignore Stop, before the user is told; and may wait for `ask_user`. */
  patience: { silenceMs: number; stopMs: number; questionMs: number };
}

interface TurnParts {
  timeline: Timeline;
  clock: Slice<'clock'>;
  link: AgentLink;
  changes: Changes;
  problems: ProblemWatch;
  /** Runs after the agent has finished, as the last part of its turn. */
  check(stop: AbortSignal): Promise<void>;
  briefings: () => Briefing[];
  report: (report: Report) => void;
}

/** The work for one message, from getting the agent ready to its stop reason. It decides nothing, and reports. */
export class Turn {
  /** The agent has acted on the prompt. */
  isHeard = false;
  private readonly stopper = new AbortController();
  private watchdog?: NodeJS.Timeout;
  private sent?: { row: number; briefings: Briefing[]; status: ChatStatus };
  private switchModeBack?: () => void;
  private findProblems?: (end: EndEntry) => void;

  constructor(
    private message: Message,
    private readonly parts: TurnParts,
    private readonly host: TurnHost,
  ) {}

  async run(): Promise<Outcome> {
    const { timeline, clock } = this.parts;
    const startedAt = Date.now();
    clock.set({ startedAt });
    const outcome = await this.work().catch(outcomeOfError);
    this.noteWaiting(false);
    const { waitedMs } = clock.value;
    clock.set({ startedAt: null, waitedMs: 0 });
    const { sent } = this;
    if (!sent) return outcome;
    const { isEmpty } = this;
    const kinds = new Set(timeline.state.rows.slice(sent.row).map((id) => timeline.state.get(id)?.kind));
    const model = modelOf(sent.status);
    const times = { ms: Date.now() - startedAt, ...(waitedMs > 0 && { waitedMs }) };
    const facts = { ...times, model: model && chosenName(model), hasAnswer: kinds.has('answer') };
    if (hasAgentActed(timeline.state, sent.row)) {
      const end: EndEntry = { id: randomUUID(), kind: 'end', promptId: this.message.id, ...facts };
      timeline.put(end);
      this.findProblems?.(end);
    }

    return outcome.kind === 'done' && isEmpty ? outcomeOfError(new Failure(t('The agent gave no answer.'))) : outcome;
  }

  stop(): void {
    clearTimeout(this.watchdog);
    this.watchdog = setTimeout(() => this.parts.report({ type: 'stopIgnored' }), this.host.patience.stopMs);
    this.stopper.abort();
  }

  /** The agent has said something, or has been given something to go on with. */
  noteActivity(): void {
    if (this.stopper.signal.aborted) return;
    this.watchdog?.refresh();
    if (this.parts.timeline.status.conversation.stall) this.parts.report({ type: 'silence', silent: false });
  }

  noteWaiting(isWaiting: boolean): void {
    const { clock } = this.parts;
    const { startedAt, waitedMs, waitingSince } = clock.value;
    if (startedAt === null) return;
    if (isWaiting) clock.set({ waitingSince: waitingSince ?? Date.now() });
    else if (waitingSince !== null) clock.set({ waitedMs: waitedMs + Date.now() - waitingSince, waitingSince: null });
  }

  /** The agent has neither said nor done anything. */
  private get isEmpty(): boolean {
    const { state, status } = this.parts.timeline;
    const kinds = state.rows.slice(this.sent?.row).map((id) => state.get(id)?.kind);
    return kinds.every((kind) => kind === 'thought' || kind === 'notice') && status.todos === this.sent?.status.todos;
  }

  private async work(): Promise<Outcome> {
    const { timeline, changes } = this.parts;
    const { signal } = this.stopper;
    const stopped = new Promise<undefined>((resolve) => signal.addEventListener('abort', () => resolve(undefined)));
    let stopReason: string | undefined;
    let isRefused = false;
    try {
      const agent = await Promise.race([this.prepare(), stopped]);
      stopReason = agent && (await this.prompt(agent));
      if (signal.aborted || stopReason === undefined) return { kind: 'stopped' };
      const outcome = outcomeOfStopReason(stopReason);
      if (outcome.kind === 'done' && !this.isEmpty) {
        clearTimeout(this.watchdog);
        this.watchdog = undefined;
        await this.parts.check(signal);
      }
      return outcome;
    } catch (error) {
      isRefused = error instanceof Blocked;
      return signal.aborted ? { kind: 'stopped' } : outcomeOfError(error);
    } finally {
      clearTimeout(this.watchdog);
      const { sent } = this;
      const hasActed = sent !== undefined && stopReason !== 'refusal' && hasAgentActed(timeline.state, sent.row);
      this.isHeard = hasActed || stopReason === 'end_turn';
      if (this.isHeard) for (const briefing of sent?.briefings ?? []) briefing.onHeard();
      else if (!sent || isRefused) this.switchModeBack?.();
      await changes.tracker.end();
      clearTimeout(this.watchdog);
    }
  }

  private async prepare(): Promise<Agent | undefined> {
    const { timeline, link, changes } = this.parts;
    const { id, mode } = this.message;
    const { signal } = this.stopper;
    const agent = await link.ready();
    if (signal.aborted) return undefined;
    const unsaved = await this.host.saveFiles(agent.folder);
    if (unsaved.length > 0) {
      const text = t('{0} could not be saved, so the agent sees the version on disk.', unsaved.join(', '));
      timeline.notice({ level: 'warning', text });
    }
    await this.freshenAttachments();
    await changes.tracker.begin(id, signal, changes.settled());
    if (mode && !isAborted(signal)) {
      const undo = link.options.switchMode(mode);
      this.switchModeBack = () => {
        undo();
        // If this fails, the choice stands, and the next message waits for it.
        link.applyMode().catch(() => undefined);
      };
    }
    // Also one that the user has chosen during a slow snapshot.
    await link.applyMode();
    return agent;
  }

  private async freshenAttachments(): Promise<void> {
    const { timeline } = this.parts;
    const { message } = this;
    const fresh = await Promise.all(
      message.attachments.map((one) => refreshAttachment(one, timeline.status.identity, this.host)),
    );
    const attachments = fresh.map(({ attachment }) => attachment);
    const entry = timeline.original(message.id);
    if (this.stopper.signal.aborted || attachments.every((one, nth) => one === message.attachments[nth])) return;
    this.message = { ...message, attachments };
    if (entry?.kind === 'user') timeline.put({ ...entry, attachments });
    for (const { remark } of fresh) if (remark) timeline.notice({ level: 'info', text: remark });
  }

  private prompt(agent: Agent): Promise<string> {
    const { timeline, link, report } = this.parts;
    const briefings = this.parts.briefings();
    const attachments = [this.message, ...briefings].flatMap((part) => part.attachments);
    return agent.prompt({ ...this.message, attachments }, this.stopper.signal, () => {
      this.sent = { row: timeline.state.rows.length, briefings, status: timeline.status };
      link.notePrompt(agent);
      this.findProblems = this.parts.problems.beforeTurn(agent.folder);
      this.watchdog = setTimeout(() => {
        if (timeline.status.decisions.pending.length === 0) report({ type: 'silence', silent: true });
      }, this.host.patience.silenceMs);
      report({ type: 'sent' });
    });
  }
}
