import { randomUUID } from 'node:crypto';
import type { Asker, PermissionQuestion, PermissionVerdict, PlanVerdict, QuestionVerdict } from '../../agent/sink';
import { allowLabel, grantLabel } from '../../model/labels/rule-labels';
import { abridgeTool } from '../../model/page/abridge';
import type { Level, RequestedAction, Scope } from '../../model/status/rules';
import type { Decision, PermissionOption } from '../../model/status/status';
import type { PlanEntry, QuestionEntry, ToolEntry } from '../../model/transcript/entries';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';
import type { Rules } from './rules/rules';

/** The others come into view as these are answered, so that each request costs the same however many wait. */
const MAX_PUBLISHED = 25;

interface Verdicts {
  permission: PermissionVerdict;
  plan: PlanVerdict;
  question: QuestionVerdict;
}

interface Pending {
  decision: Decision;
  /** The whole of what `decision` shows abridged. */
  subject?: ToolEntry;
  /** Set if a rule or a level may allow it, with the option that the agent is then told of. */
  ruling?: { requestedAction: RequestedAction; once: PermissionOption };
  settle(verdict: Verdicts[keyof Verdicts] | undefined): void;
}

/** The only holder of the requests that wait for the user. Each is settled once, and never by default. */
export class Decisions implements Asker {
  /** No rule or level allows anything, as for a reviewer. */
  asksAboutAll = false;
  private readonly pending = new Map<string, Pending>();
  /** Those that the rules have been found not to allow. */
  private readonly shown = new Map<string, Decision>();
  private refusing = false;

  constructor(
    private readonly slice: Slice<'decisions'>,
    private readonly timeline: Timeline,
    private readonly rules: Rules,
    private readonly chat: {
      beforeCommand(): Promise<void>;
      onWaiting(entryId: string, isWaiting: boolean): void;
      isEditorTool(server: string, tool: string): boolean;
    },
  ) {}

  get awaitedEntries(): string[] {
    return [...this.pending.values()].map(({ decision }) => decision.entryId);
  }

  /** From now on a request is cancelled unseen, as is one that was already on its way at Stop. */
  refuseAll(): void {
    this.refusing = true;
  }

  stopRefusing(): void {
    this.refusing = false;
  }

  async permission(
    { subject, requestedAction, ...question }: PermissionQuestion,
    withdrawn: AbortSignal,
  ): Promise<PermissionVerdict | undefined> {
    // Masked first, since a cut could leave the start of a secret.
    const shown = abridgeTool(this.timeline.mask.deep(subject));
    // Several such options are the answers to a question, which no rule can give.
    const [once, another] = question.options.filter(({ allows, always }) => allows && !always);
    if (
      once &&
      !another &&
      !this.refusing &&
      requestedAction?.kind === 'mcp' &&
      this.chat.isEditorTool(requestedAction.server, requestedAction.tool)
    )
      return { ...once, rule: { scope: 'editor', text: requestedAction.tool } };
    const decision = { id: randomUUID(), entryId: subject.id, subject: shown, ...question };
    const ruling = requestedAction && once && !another && !this.asksAboutAll ? { requestedAction, once } : undefined;
    const chosen = await this.ask({ kind: 'permission', ...decision }, withdrawn, { subject, ruling });
    if (!chosen?.allows || subject.toolKind !== 'execute') return chosen;
    const onlyReads = this.rules.onlyReads(subject);
    this.rules.noteAllowed(requestedAction);
    if (onlyReads) return chosen;
    await this.chat.beforeCommand();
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

  /** Makes the `nth` of the sets of rules that a request offers, and allows all that waits and is then covered. */
  async allowByRule(id: string, scope: Scope, nth: number): Promise<void> {
    const { ruling, decision } = this.pending.get(id) ?? {};
    const offer = decision?.kind === 'permission' ? decision.offer : undefined;
    const grant = offer?.grants[nth];
    if (!ruling || !grant || (scope === 'project' && offer.isForChatOnly)) return;
    await this.rules.add(scope, grant);
    this.settle('permission', id, {
      ...ruling.once,
      label: allowLabel(scope),
      rule: { scope, text: grantLabel(grant) },
    });
    await this.applyRules();
  }

  /** Also allows all that waits and is then covered. */
  async setLevel(level: Level, isRemembered?: boolean): Promise<void> {
    await this.rules.setLevel(level, isRemembered);
    await this.applyRules();
  }

  async applyRules(): Promise<void> {
    for (const pending of [...this.pending.values()]) await this.judge(pending);
  }

  /** Never with an option that the agent would remember. Returns what was asked for, unless nothing waits. */
  reject(id: string): ToolEntry | undefined {
    const { decision, subject } = this.pending.get(id) ?? {};
    if (decision?.kind !== 'permission') return undefined;
    const option = decision.options.find(({ allows, always }) => !allows && !always);
    if (option) this.settle('permission', id, option);
    else this.cancel(id);
    return subject;
  }

  /** False if the agent is not waiting for this answer. */
  settle<K extends keyof Verdicts>(kind: K, id: string, verdict: Verdicts[K]): boolean {
    const pending = this.pending.get(id);
    if (pending?.decision.kind !== kind) return false;
    this.remove(pending.decision);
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
    for (const { decision } of cancelled) this.remove(decision);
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
    about: Pick<Pending, 'subject' | 'ruling'> = {},
  ): Promise<Verdicts[K] | undefined> {
    return new Promise((resolve) => {
      const pending = { decision, ...about, settle: resolve as Pending['settle'] };
      this.pending.set(decision.id, pending);
      withdrawn.addEventListener('abort', () => this.cancel(decision.id));
      if (this.refusing || withdrawn.aborted) this.cancel(decision.id);
      else if (pending.ruling) void this.judge(pending);
      else this.show(pending);
    });
  }

  private async judge(pending: Pending): Promise<void> {
    const { decision, ruling } = pending;
    const rule = ruling && (await this.rules.allowing(ruling.requestedAction));
    if (rule) {
      const label = rule.scope === 'chat' || rule.scope === 'project' ? allowLabel(rule.scope) : ruling.once.label;
      this.settle('permission', decision.id, { ...ruling.once, label, rule });
    } else if (this.pending.has(decision.id)) {
      this.show(pending);
    }
  }

  /** What it offers is fixed from then on, so that a click means what was on screen. */
  private show(pending: Pending): void {
    const { decision, ruling } = pending;
    if (this.shown.has(decision.id)) return;
    const { grants = [], usual = 0, isForChatOnly, why } = (ruling && this.rules.read(ruling.requestedAction)) ?? {};
    const offer = grants.length > 0 ? { grants, usual, isForChatOnly } : undefined;
    if (decision.kind === 'permission') pending.decision = { ...decision, offer, why };
    this.shown.set(decision.id, pending.decision);
    this.chat.onWaiting(decision.entryId, true);
    this.publish();
  }

  private remove({ id, entryId }: Decision): void {
    this.pending.delete(id);
    if (this.shown.delete(id)) this.chat.onWaiting(entryId, false);
  }

  private publish(): void {
    const pending: Decision[] = [];
    for (const decision of this.shown.values()) if (pending.push(decision) === MAX_PUBLISHED) break;
    const published = this.slice.value.pending;
    const isSame = pending.length === published.length && pending.every((one, nth) => one === published[nth]);
    this.slice.set({ pending: isSame ? published : pending, more: this.shown.size - pending.length });
  }
}
