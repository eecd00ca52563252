import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import type { PlanEntry, Prompt } from '../../model/entries';
import type { Decisions } from '../requests/decisions';
import type { Timeline } from '../timeline';

const BUILD_MODE = 'agent';

/** What the buttons of a plan do. Cursor builds nothing when a plan is accepted; that takes a further prompt. */
export class Plans {
  private building?: { planId: string; promptId: string };

  constructor(
    private readonly timeline: Timeline,
    private readonly decisions: Decisions,
    private readonly chat: { advance(): void; send(prompt: Prompt): void },
  ) {}

  get(id: string): PlanEntry | undefined {
    const entry = this.timeline.get(id);
    return entry?.kind === 'plan' ? entry : undefined;
  }

  approve(id: string): void {
    const plan = this.get(id);
    if (plan?.status !== 'proposed') return;
    this.timeline.put({ ...plan, status: 'approved' });
    this.decisions.settle('plan', id, { outcome: 'accepted' });
  }

  /** Approves the plan if need be, and builds it as soon as no turn is running. */
  build(id: string): void {
    const status = this.get(id)?.status;
    if (!status || status === 'rejected' || status === 'sent') return;
    this.timeline.patch({ nextBuild: id });
    this.approve(id);
    this.chat.advance();
  }

  reject(id: string, feedback: string): void {
    const plan = this.get(id);
    if (plan?.status !== 'proposed') return;
    const reason = feedback.trim() || undefined;
    this.timeline.put({ ...plan, status: 'rejected', feedback: reason });
    const proposed = new Set(plan.todos.map((todo) => todo.content));
    this.timeline.patch({ todos: this.timeline.status.todos.filter((todo) => !proposed.has(todo.content)) });
    const heard = this.decisions.settle('plan', id, { outcome: 'rejected', reason });
    // A plan that came as a notification has no reply for the feedback to travel in.
    if (!heard && reason) this.chat.send({ id: randomUUID(), text: reason, attachments: [] });
  }

  /** A plan that has been sent is the record of what was built, and only a chat's own window can store an edit. */
  isEditable(id: string): boolean {
    return !this.timeline.status.elsewhere && (this.get(id)?.status ?? 'sent') !== 'sent';
  }

  /** The user stopped a message before the agent had it. If it was to build a plan, that can be built again. */
  onWithdrawn(promptId: string): void {
    const plan = this.building?.promptId === promptId ? this.get(this.building.planId) : undefined;
    if (plan) this.timeline.put({ ...plan, status: 'approved' });
  }

  edit(id: string, text: string): void {
    const plan = this.get(id);
    if (plan && this.isEditable(id)) this.timeline.put({ ...plan, edited: text === plan.text ? undefined : text });
  }

  /** The prompt for the plan that is due, if one is. */
  takeBuild(): Prompt | undefined {
    const plan = this.get(this.timeline.status.nextBuild ?? '');
    if (!plan) return undefined;
    this.timeline.patch({ nextBuild: null });
    this.timeline.put({ ...plan, status: 'sent' });
    this.building = { planId: plan.id, promptId: randomUUID() };
    return {
      id: this.building.promptId,
      mode: BUILD_MODE,
      text:
        plan.edited === undefined
          ? t('Implement the approved plan.')
          : t('Implement the plan as I edited it. The attached version replaces yours.'),
      attachments: [{ id: randomUUID(), kind: 'text', label: plan.name, text: plan.edited ?? plan.text }],
    };
  }
}
