import { signal } from '@preact/signals';
import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { lastName } from '../../base/text';
import { filesLabel } from '../../model/labels/labels';
import { BY_URGENCY, describeActivity, type ChatSummary } from '../../model/status/summary';
import { useChat } from '../chat-view';
import { moveFocus } from '../controls/arrow-keys';
import { Icon, IconButton, LineCounts, Link } from '../controls/controls';
import { surroundings } from '../host';
import { focusComposer } from '../input/keyboard';

export const isListOpen = signal(false);
/** The row that has the focus. It outlives the list, which is built anew when the chat on show is closed. */
const place = signal(0);
isListOpen.subscribe(() => (place.value = 0));

function closeList(): void {
  isListOpen.value = false;
  focusComposer();
}

/** The chat's title, which opens the list of open chats. It takes no room while there is only one. */
export function ChatsHeader(): VNode | null {
  const chat = useChat();
  const { chats } = surroundings.value;
  const current = chats.find(({ id }) => id === chat.id);
  if (!current || (chats.length < 2 && !isListOpen.value)) return null;
  const others = BY_URGENCY.map((activity) => ({
    activity,
    count: chats.filter((one) => one !== current && one.activity === activity).length,
    ...describeActivity(activity),
  })).filter(({ count }) => count > 0);
  const news = others.map(({ label, count }) => t('{0}: {1}', label, count));
  return (
    <nav
      class="chats"
      aria-label={t('Open chats')}
      onKeyDown={({ key }) => key === 'Escape' && closeList()}
      onFocusOut={({ relatedTarget, currentTarget }) => {
        if (relatedTarget instanceof Node && !currentTarget.contains(relatedTarget)) isListOpen.value = false;
      }}
    >
      <button
        class="opener"
        title={[t('Show Open Chats'), ...news].join('\n')}
        aria-expanded={isListOpen.value}
        onClick={() => (isListOpen.value = !isListOpen.value)}
      >
        <Icon name={isListOpen.value ? 'chevron-down' : 'chevron-right'} />
        <span class="unseen">{t('Show Open Chats')}</span>
        <span class="title" dir="auto">
          {current.title}
        </span>
        {others.map(({ activity, icon, label, count }) => (
          <span class={`count ${activity}`}>
            <Icon name={activity === 'working' ? 'ellipsis' : icon} />
            <span class="unseen">{label}</span>
            {count}
          </span>
        ))}
        {others.length === 0 && chats.length > 1 && <span class="count">{t('{0} chats', chats.length)}</span>}
      </button>
      {isListOpen.value && <ChatList chats={chats} />}
    </nav>
  );
}

function ChatList({ chats }: { chats: ChatSummary[] }): VNode {
  const chat = useChat();
  const list = useRef<HTMLUListElement>(null);
  // Those that need the user come first, and then the newest. No row moves under the pointer while the list is open.
  const order = useMemo(() => {
    const rank = ({ activity }: ChatSummary): number => [...BY_URGENCY, 'idle'].indexOf(activity);
    return chats
      .toReversed()
      .sort((a, b) => rank(a) - rank(b))
      .map(({ id }) => id);
  }, [chats.length]);
  const at = Math.min(place.value, chats.length - 1);
  useLayoutEffect(() => {
    if (!list.current?.contains(document.activeElement)) list.current?.children[at]?.querySelector('button')?.focus();
  }, [chats.length]);
  useEffect(() => {
    const dismiss = ({ target }: Event): void => {
      if (!(target as Element).closest('.chats')) isListOpen.value = false;
    };
    addEventListener('pointerdown', dismiss);
    return () => removeEventListener('pointerdown', dismiss);
  }, []);
  return (
    <div class="chat-list" tabIndex={-1}>
      <ul ref={list} onKeyDown={(event) => moveFocus(event, '.name')}>
        {chats
          .toSorted((a, b) => order.indexOf(a.id) - order.indexOf(b.id))
          .map((summary, nth) => (
            <Row key={summary.id} summary={summary} isTabStop={nth === at} onFocus={() => (place.value = nth)} />
          ))}
      </ul>
      <p class="facts">
        <Link onOpen={() => chat.act({ type: 'showHistory' })}>{t('Chat History')}</Link>
      </p>
    </div>
  );
}

interface RowProps {
  summary: ChatSummary;
  isTabStop: boolean;
  onFocus: () => void;
}

function Row({ summary, isTabStop, onFocus }: RowProps): VNode {
  const { id, title, activity, step, unreviewed, worktree } = summary;
  const chat = useChat();
  const { label, icon } = describeActivity(activity);
  const close = (): void => chat.act({ type: 'closeChat', id });
  const show = (): void => {
    chat.act({ type: 'switchChat', id });
    closeList();
  };
  return (
    <li
      class={`${activity}${id === chat.id ? ' current' : ''}`}
      onFocusIn={onFocus}
      onAuxClick={({ button }) => button === 1 && close()}
    >
      <Icon name={icon} spin={activity === 'working'} />
      <button
        class="name"
        dir="auto"
        aria-label={label ? t('{0} ({1})', title, label) : title}
        aria-describedby={`about-${id}`}
        tabIndex={isTabStop ? 0 : -1}
        aria-current={id === chat.id}
        onClick={show}
        onKeyDown={({ key, repeat }) => key === 'Delete' && !repeat && close()}
      >
        {title}
      </button>
      <div id={`about-${id}`} class="facts">
        {label && <span class="title">{[label, step].filter(Boolean).join(' · ')}</span>}
        {unreviewed.files > 0 && (
          <span>
            {filesLabel(unreviewed.files)} <LineCounts {...unreviewed} />
          </span>
        )}
        {worktree && (
          <span class="title" title={worktree}>
            <Icon name="git-branch" /> {t('Worktree {0}', lastName(worktree))}
          </span>
        )}
      </div>
      <IconButton icon="close" label={t('Close Chat')} tabIndex={isTabStop ? 0 : -1} onClick={close} />
    </li>
  );
}
