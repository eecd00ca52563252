import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import { MASK } from '../../base/mask';
import type { Attachment, PlanEntry } from '../../model/transcript/entries';
import { todosOf } from '../../model/transcript/plan-steps';
import type { Decisions } from '../requests/decisions';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';
import type { Conversation } from './conversation';
import type { Message } from './queue';
import type { Todos } from './todos';

interface PlanParts {
  timeline: Timeline;
  decisions: Decisions;
  todos: Todos;
  conversation: Conversation;
  buildMode: string | undefined;
}

/** What the buttons of a plan do. Cursor builds nothing when a plan is accepted; that takes a further prompt. */
export class Plans {
  /** Those that came back from storage with a mask in them, and have not been edited since. */
  private readonly masked: Set<string>;
  /** Those of which an edit has gone to the agent. */
  private readonly told = new Set<string>();

  constructor(
    private readonly slice: Slice<'plans'>,
    private readonly parts: PlanParts,
  ) {
    const stored = parts.timeline.state.undeferred().flatMap(({ id }) => this.get(id) ?? []);
    for (const { id, edited } of stored)
      if (edited !== undefined && !slice.value.untoldEdits.includes(id)) this.told.add(id);
    this.masked = new Set(stored.filter(({ text, edited }) => (edited ?? text).includes(MASK)).map(({ id }) => id));
  }

  /** Unmasked. */
  get(id: string): PlanEntry | undefined {
    const entry = this.parts.timeline.original(id);
    return entry?.kind === 'plan' ? entry : undefined;
  }

  /** The plan that the running turn has proposed, if the user has yet to answer it. */
  get waitingId(): string | undefined {
    const { state, status } = this.parts.timeline;
    const { promptId } = status.conversation;
    const rows = promptId === null ? [] : state.range(Math.max(0, state.rowOf(promptId))).entries;
    return rows.findLast((entry) => entry.kind === 'plan' && entry.status === 'proposed')?.id;
  }

  /** Such a plan has lost a secret, and is not built until the user has edited it. */
  holdsMask(id: string): boolean {
    return this.masked.has(id);
  }

  /** A plan that has been sent is the record of what was built, and only a chat's own window can store an edit. */
  isEditable(id: string): boolean {
    return !this.parts.timeline.status.storage.elsewhere && (this.get(id)?.status ?? 'sent') !== 'sent';
  }

  approve(id: string): void {
    const plan = this.get(id);
    if (plan?.status !== 'proposed') return;
    this.agreeOn({ ...plan, status: 'approved' });
    this.parts.decisions.settle('plan', id, { outcome: 'accepted' });
  }

  /** Approves the plan if need be, and builds it as soon as no turn is running. */
  build(id: string): void {
    const plan = this.get(id);
    if (!plan || plan.status === 'rejected' || plan.status === 'sent' || this.holdsMask(id)) return;
    this.approve(id);
    const text =
      plan.edited === undefined
        ? t('Implement the approved plan.')
        : t('Implement the plan as I edited it. The attached version replaces yours.');
    const { conversation, buildMode: mode } = this.parts;
    const message = { id: randomUUID(), planId: id, mode, text, attachments: [attached(plan, plan.name, '')] };
    conversation.dispatch({ type: 'build', message });
  }

  reject(id: string, feedback: string): void {
    const { timeline, decisions, conversation } = this.parts;
    const plan = this.get(id);
    if (plan?.status !== 'proposed') return;
    const reason = feedback.trim() || undefined;
    timeline.put({ ...plan, status: 'rejected', feedback: reason });
    const heard = decisions.settle('plan', id, { outcome: 'rejected', reason });
    // A plan that came as a notification has no reply for the feedback to travel in.
    if (!heard && reason)
      conversation.dispatch({ type: 'send', message: { id: randomUUID(), text: reason, attachments: [] } });
  }

  edit(id: string, text: string): void {
    const { timeline, todos } = this.parts;
    const plan = this.get(id);
    if (!plan || !this.isEditable(id)) return;
    this.masked.delete(id);
    if (text === (plan.edited ?? plan.text)) return;
    const edited = { ...plan, edited: text === plan.text ? undefined : text };
    // Going back to the agent's text is news only if it has had an edit.
    if (edited.edited === undefined && !this.told.has(id)) this.dropEdit(id);
    else this.noteEdit(id);
    if (plan.status === 'approved' && todos.comeFrom(plan)) todos.adopt(edited);
    timeline.put(edited);
    if (timeline.status.queue.planId === id) this.build(id);
  }

  onLeaving({ planId = '' }: Message): void {
    const plan = this.get(planId);
    if (plan && plan.status !== 'sent') this.agreeOn({ ...plan, status: 'sent' });
  }

  /** The agent has not taken the message. If that was to build a plan, it can be built again. */
  onWithdrawn({ planId = '' }: Message): void {
    const plan = this.get(planId);
    if (plan) this.parts.timeline.put({ ...plan, status: 'approved' });
  }

  noteUnsaved(id: string, isUnsaved: boolean): void {
    const others = this.slice.value.unsaved.filter((other) => other !== id);
    if (this.get(id)) this.slice.set({ unsaved: isUnsaved ? [...others, id] : others });
  }

  /** The user has removed its chip. */
  dropEdit(id: string): void {
    this.slice.set({ untoldEdits: this.slice.value.untoldEdits.filter((other) => other !== id) });
  }

  /**
   * The edits that go with a message, since the answer to a plan has no room for them. A request to build has its own
   * copy. `giveBack` is for a message that the agent did not hear.
   */
  takeEdits({ planId }: Pick<Message, 'planId'>): { attachments: Attachment[]; giveBack(): void } {
    const untold = this.slice.value.untoldEdits.flatMap((id) => this.get(id) ?? []);
    const plans = untold.filter(({ id }) => !this.holdsMask(id));
    if (plans.length < untold.length) {
      const text = t(
        'Your edit of a plan was left out, since it has {0} in place of a secret. Edit and save it.',
        MASK,
      );
      this.parts.timeline.notice({ level: 'warning', text });
    }
    for (const { id } of plans) {
      this.dropEdit(id);
      this.told.add(id);
    }
    return {
      attachments: plans
        .filter(({ id }) => id !== planId)
        .map((plan) => attached(plan, t('Edited plan: {0}', plan.name), prefaceOf(plan))),
      giveBack: () => plans.forEach(({ id }) => this.noteEdit(id)),
    };
  }

  private agreeOn(plan: PlanEntry): void {
    this.parts.todos.adopt(plan);
    this.parts.timeline.put(plan);
  }

  private noteEdit(id: string): void {
    this.slice.set({ untoldEdits: [...new Set([...this.slice.value.untoldEdits, id])] });
  }
}

function prefaceOf({ name, status }: PlanEntry): string {
  const verdict = status === 'approved' || status === 'sent' ? 'I have approved it.' : 'I have not approved it.';
  return `I edited the plan "${name}". This version replaces yours. ${verdict}\n\n`;
}

/** An edit can change the todos, of which the agent has its own copy. */
function attached(plan: PlanEntry, label: string, preface: string): Attachment {
  const todos = plan.edited === undefined ? [] : todosOf(plan).map(({ id, content }) => `- (${id}) ${content}`);
  const list =
    todos.length > 0
      ? `\n\nThese todos, with their ids, are left. Drop any that the text above no longer calls for:\n${todos.join('\n')}`
      : '';
  return { id: randomUUID(), kind: 'text', label, text: preface + (plan.edited ?? plan.text) + list };
}
