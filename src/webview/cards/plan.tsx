import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { correctionsFor } from '../../model/corrections';
import type { PlanEntry, Todo } from '../../model/entries';
import { todosOf } from '../../model/plan-steps';
import { groupByPhase } from '../../model/todos';
import { useChat } from '../chat-view';
import { Button, Icon } from '../controls';
import { focusComposer, isPlainEnter, rescueFocus } from '../keyboard';
import { Markdown } from '../markdown/markdown';
import { useArmed } from '../use-armed';

export function PlanCard({ plan }: { plan: PlanEntry }): VNode {
  const chat = useChat();
  const isDue = chat.status('queue', 'planId') === plan.id;
  const rejecting = plan.status === 'proposed' && chat.unsent(plan.id).rejecting;
  const todos = useMemo(() => todosOf(plan), [plan]);
  const queue = { next: chat.status('queue', 'next'), paused: chat.status('queue', 'paused') };
  const corrections = plan.status === 'sent' || plan.status === 'rejected' ? 0 : correctionsFor(plan.id, queue).length;
  const outcome = {
    proposed: undefined,
    approved: t('Approved'),
    sent: t('Approved and sent to be built'),
    rejected: plan.feedback ? t('Rejected: {0}', plan.feedback) : t('Rejected'),
    cancelled: t('The turn ended before you decided'),
  }[plan.status];
  const facts = [
    plan.edited !== undefined && t('Edited by you'),
    isDue ? t('Builds when this turn ends') : outcome,
    corrections === 1 && t('Your queued message goes with the build'),
    corrections > 1 && t('{0} queued messages go with the build', corrections),
  ];
  return (
    <article class={plan.status === 'proposed' ? 'panel asking plan' : 'panel plan'} aria-label={t('Plan')}>
      <header>
        <Icon name="checklist" />
        <h2>{plan.name}</h2>
      </header>
      {plan.overview && <p class="reason">{plan.overview}</p>}
      <Markdown text={plan.edited ?? plan.text} />
      <Todos todos={todos} />
      {facts.some(Boolean) && <p class="facts">{facts.filter(Boolean).join(' · ')}</p>}
      {rejecting ? <Feedback id={plan.id} /> : !isDue && <Buttons key={plan.status} plan={plan} />}
    </article>
  );
}

function Todos({ todos }: { todos: Todo[] }): VNode | null {
  if (todos.length === 0) return null;
  return (
    <div class="todos">
      {groupByPhase(todos).map(([phase, items]) => (
        <>
          <h3>{phase ?? t('Todos')}</h3>
          <ul>
            {items.map(({ content }) => (
              <li>
                <Icon name="circle-large-outline" />
                {content}
              </li>
            ))}
          </ul>
        </>
      ))}
    </div>
  );
}

function Buttons({ plan: { id, status } }: { plan: PlanEntry }): VNode | null {
  const chat = useChat();
  const inert = !useArmed();
  if (status === 'sent' || status === 'rejected') return null;
  const decide = (type: 'buildPlan' | 'approvePlan') => (): void => chat.conclude({ type, id });
  const isOpen = status === 'proposed';
  return (
    <div class="buttons">
      <Button primary label={isOpen ? t('Approve & Build') : t('Build')} inert={inert} onClick={decide('buildPlan')} />
      {isOpen && <Button label={t('Approve')} inert={inert} onClick={decide('approvePlan')} />}
      <Button label={t('Edit')} onClick={() => chat.act({ type: 'editPlan', id })} />
      {isOpen && <Button label={t('Reject')} onClick={() => chat.enter(id, { rejecting: true })} />}
    </div>
  );
}

function Feedback({ id }: { id: string }): VNode {
  const chat = useChat();
  const text = (): string => chat.unsent(id).feedback ?? '';
  const field = useRef<HTMLTextAreaElement>(null);
  // Not when the row merely scrolls back into view while the user is writing elsewhere.
  useEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body) field.current?.focus();
  }, []);
  useLayoutEffect(() => () => rescueFocus(field.current), []);
  const close = (): void => {
    chat.enter(id, { rejecting: false });
    focusComposer();
  };
  const reject = (): void => chat.conclude({ type: 'rejectPlan', id, text: text() });
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') close();
    if (!isPlainEnter(event)) return;
    event.preventDefault();
    reject();
  };
  return (
    <>
      <textarea
        ref={field}
        class="field"
        aria-label={t('Feedback')}
        placeholder={t('What should change? (optional)')}
        value={text()}
        onInput={(event) => chat.enter(id, { feedback: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      <div class="buttons">
        <Button primary label={t('Reject')} onClick={reject} />
        <Button label={t('Cancel')} onClick={close} />
      </div>
    </>
  );
}
