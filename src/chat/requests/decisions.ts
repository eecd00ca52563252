import { randomUUID } from 'node:crypto';
import type { Asker, PermissionQuestion, PlanVerdict, QuestionVerdict } from '../../agent/sink';
import { abridgeTool } from '../../model/abridge';
import type { PlanEntry, QuestionEntry, ToolEntry } from '../../model/entries';
import type { Decision, PermissionOption } from '../../model/status';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';

interface Verdicts {
  permission: PermissionOption;
  plan: PlanVerdict;
  question: QuestionVerdict;
}

interface Pending {
  decision: Decision;
  /** The whole of what `decision` shows abridged. */
  subject?: ToolEntry;
  settle(verdict: Verdicts[keyof Verdicts] | undefined): void;
}

/** The only holder of the requests that wait for the user. Each is settled once, and never by default. */
export class Decisions implements Asker {
  private readonly pending = new Map<string, Pending>();
  private refusing = false;

  constructor(
    private readonly slice: Slice<'decisions'>,
    private readonly timeline: Timeline,
    private readonly beforeCommand: () => Promise<void>,
  ) {}

  get awaitedEntries(): string[] {
    return this.slice.value.pending.map(({ entryId }) => entryId);
  }

  /** From now on a request is cancelled unseen, as is one that was already on its way at Stop. */
  refuseAll(): void {
    this.refusing = true;
  }

  stopRefusing(): void {
    this.refusing = false;
  }

  async permission(
    { subject, ...question }: PermissionQuestion,
    withdrawn: AbortSignal,
  ): Promise<PermissionOption | undefined> {
    // Masked first, since a cut could leave the start of a secret.
    const shown = abridgeTool(this.timeline.mask.deep(subject));
    const decision = { id: randomUUID(), entryId: subject.id, subject: shown, ...question };
    const chosen = await this.ask({ kind: 'permission', ...decision }, withdrawn, subject);
    if (!chosen?.allows || subject.toolKind !== 'execute') return chosen;
    await this.beforeCommand();
    return this.refusing ? undefined : chosen;
  }

  plan({ id }: PlanEntry, withdrawn: AbortSignal): Promise<PlanVerdict | undefined> {
    return this.ask({ kind: 'plan', id, entryId: id }, withdrawn);
  }

  question({ id }: QuestionEntry, withdrawn: AbortSignal): Promise<QuestionVerdict | undefined> {
    return this.ask({ kind: 'question', id, entryId: id }, withdrawn);
  }

  /** The tool call that a permission is being asked for, as it may be shown. */
  subjectOf(id: string): ToolEntry | undefined {
    return this.timeline.mask.deep(this.pending.get(id)?.subject);
  }

  answerPermission(id: string, optionId: string): void {
    const decision = this.pending.get(id)?.decision;
    const option = decision?.kind === 'permission' && decision.options.find((offered) => offered.id === optionId);
    if (option) this.settle('permission', id, option);
  }

  /** False if the agent is not waiting for this answer. */
  settle<K extends keyof Verdicts>(kind: K, id: string, verdict: Verdicts[K]): boolean {
    const pending = this.pending.get(id);
    if (pending?.decision.kind !== kind) return false;
    this.pending.delete(id);
    this.publish();
    pending.settle(verdict);
    return true;
  }

  cancelAll(): void {
    this.cancel(...this.pending.keys());
  }

  cancel(...ids: string[]): void {
    const cancelled = ids.flatMap((id) => this.pending.get(id) ?? []);
    if (cancelled.length === 0) return;
    for (const id of ids) this.pending.delete(id);
    this.publish();
    for (const pending of cancelled) {
      const entry = this.timeline.original(pending.decision.entryId);
      if (entry?.kind === 'plan' || entry?.kind === 'question') this.timeline.put({ ...entry, status: 'cancelled' });
      pending.settle(undefined);
    }
  }

  private ask<K extends keyof Verdicts>(
    decision: Decision & { kind: K },
    withdrawn: AbortSignal,
    subject?: ToolEntry,
  ): Promise<Verdicts[K] | undefined> {
    return new Promise((resolve) => {
      const settle = resolve as Pending['settle'];
      this.pending.set(decision.id, { decision, subject, settle });
      withdrawn.addEventListener('abort', () => this.cancel(decision.id));
      if (this.refusing || withdrawn.aborted) this.cancel(decision.id);
      else this.publish();
    });
  }

  private publish(): void {
    this.slice.set({ pending: [...this.pending.values()].map(({ decision }) => decision) });
  }
}
