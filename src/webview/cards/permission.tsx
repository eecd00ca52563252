import { t } from '@vscode/l10n';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { revealHidden, withoutFolder } from '../../base/text';
import { reasonNote, whyLabel } from '../../model/labels/rule-labels';
import type { PermissionDecision } from '../../model/status/status';
import { useChat } from '../chat-view';
import { Icon } from '../controls/controls';
import { Feedback } from './feedback';
import { Choices } from './permission-choices';
import { ToolDetails } from './tool-details';

export function PermissionCard({ decision }: { decision: PermissionDecision }): VNode {
  const chat = useChat();
  const { id, entryId, subject, reason, why } = decision;
  const title = subject.mcp
    ? t('MCP tool {0}', subject.mcp)
    : withoutFolder(subject.title, chat.status('identity', 'folder')).replaceAll('`', '') || t('Use a tool');
  return (
    <article class="panel asking permission" aria-label={t('Permission request')}>
      <Subject>
        <header title={why && reason}>
          <Icon name="shield" />
          <h2>{subject.command === undefined ? revealHidden(title) : t('Run this command?')}</h2>
        </header>
        <ToolDetails tool={subject} fullId={id} />
      </Subject>
      {reason && !(why && decision.isRoutine) && (
        <p class="reason facts">{revealHidden(reason.replace(/^```\w*\n|\n```\s*$/g, ''))}</p>
      )}
      {why && <p class="facts">{whyLabel(why)}</p>}
      {chat.unsent(entryId).rejecting ? (
        <>
          <p class="facts">{reasonNote()}</p>
          <Feedback
            isRequired
            id={entryId}
            label={t('Reason')}
            placeholder={t('What should the agent do instead?')}
            onReject={(text) => chat.conclude({ type: 'rejectWithReason', id, text })}
          />
        </>
      ) : (
        <Choices decision={decision} />
      )}
    </article>
  );
}

/** What is asked for. It stays in view and covers the buttons, so that they scroll out of sight before it does. */
function Subject({ children }: { children: ComponentChildren }): VNode {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const subject = element.current;
    const card = subject?.parentElement;
    if (!subject || !card) return undefined;
    const resizes = new ResizeObserver(() => {
      subject.style.setProperty('--height', `${subject.offsetHeight}px`);
      subject.style.setProperty('--card', `${card.offsetHeight}px`);
    });
    resizes.observe(card);
    return () => resizes.disconnect();
  }, []);
  return (
    <div ref={element} class="subject">
      {children}
    </div>
  );
}
