import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { describeTodo } from '../../model/labels/labels';
import { correctionsFor } from '../../model/transcript/corrections';
import type { PlanEntry, Todo } from '../../model/transcript/entries';
import { todosOf } from '../../model/transcript/plan-steps';
import { groupByPhase } from '../../model/transcript/todos';
import { useChat } from '../chat-view';
import { Button, Icon } from '../controls/controls';
import { useArmed } from '../controls/use-armed';
import { Markdown } from '../markdown/markdown';
import { Feedback } from './feedback';

export function PlanCard({ plan }: { plan: PlanEntry }): VNode {
  const chat = useChat();
  const isDue = chat.status('queue', 'planId') === plan.id;
  const rejecting = plan.status === 'proposed' && chat.unsent(plan.id).rejecting;
  const agreed = chat.status('todos', 'agreed');
  const own = useMemo(() => todosOf(plan), [plan]);
  const isAgreed = plan.status === 'approved' || plan.status === 'sent';
  const isInTree =
    isAgreed && own.some((todo) => agreed.some(({ id, content }) => id === todo.id && content === todo.content));
  const todos = isInTree ? agreed : own;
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
      {rejecting ? (
        <Feedback
          id={plan.id}
          label={t('Feedback')}
          placeholder={t('What should change? (optional)')}
          onReject={(text) => chat.conclude({ type: 'rejectPlan', id: plan.id, text })}
        />
      ) : (
        !isDue && !chat.isReadOnly && <Buttons key={plan.status} plan={plan} />
      )}
    </article>
  );
}

function Todos({ todos }: { todos: readonly Todo[] }): VNode | null {
  if (todos.length === 0) return null;
  return (
    <div class="todos">
      {groupByPhase(todos).map(([phase, items]) => (
        <>
          <h3>{phase ?? t('Todos')}</h3>
          <ul>
            {items.map(({ content, status }) => (
              <li class={status}>
                <span role="img" aria-label={describeTodo(status).label}>
                  <Icon name={describeTodo(status).icon} />
                </span>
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
