import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { describeActivity, type ChatSummary } from '../../model/status/summary';
import { useChat } from '../chat-view';
import { Icon, IconButton } from '../controls/controls';
import { surroundings } from '../host';

/** The open chats and what each is doing. It takes no room while there is only one. */
export function Switcher(): VNode | null {
  const { chats } = surroundings.value;
  if (chats.length < 2) return null;
  return (
    <nav
      class="switcher"
      aria-label={t('Open chats')}
      onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy(deltaY, 0)}
    >
      {chats.map((summary) => (
        <Tab key={summary.id} summary={summary} />
      ))}
    </nav>
  );
}

function Tab({ summary: { id, title, activity } }: { summary: ChatSummary }): VNode {
  const chat = useChat();
  const element = useRef<HTMLDivElement>(null);
  const isCurrent = id === chat.id;
  const { label, icon } = describeActivity(activity);
  const name = label ? t('{0} ({1})', title, label) : title;
  const close = (): void => chat.act({ type: 'closeChat', id });
  const count = surroundings.value.chats.length;
  useLayoutEffect(() => {
    if (isCurrent) element.current?.scrollIntoView({ inline: 'nearest', block: 'nearest' });
  }, [isCurrent, name, count]);
  return (
    <div
      ref={element}
      class={`tab ${activity}${isCurrent ? ' current' : ''}`}
      onAuxClick={(event) => event.button === 1 && close()}
    >
      <button
        class="name"
        title={name}
        aria-label={name}
        aria-current={isCurrent}
        onClick={() => chat.act({ type: 'switchChat', id })}
      >
        {label && (
          <Icon
            name={isCurrent && activity === 'working' ? 'ellipsis' : icon}
            spin={!isCurrent && activity === 'working'}
          />
        )}
        <span class="title">{title}</span>
      </button>
      {isCurrent && <IconButton icon="close" label={t('Close Chat')} onClick={close} />}
    </div>
  );
}
