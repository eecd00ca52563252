import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { lastName } from '../../base/text';
import type { Replies } from '../../model/page/messages';
import { useChat } from '../chat-view';
import { Icon, Link, once } from '../controls/controls';
import { surroundings } from '../host';

/** An empty chat: who will work, where, and the way back to earlier chats. */
export function Welcome(): VNode {
  const chat = useChat();
  const [folder, projectRoot] = [chat.status('identity', 'folder'), chat.status('identity', 'projectRoot')];
  const isReady = folder !== null && !chat.status('conversation', 'blocker');
  return (
    <div class="welcome">
      <RecentChats />
      <div class="start">
        <Icon name="comment-discussion" />
        <h1>{t('Work with {0}', chat.status('identity', 'agentName'))}</h1>
        {isReady && (
          <p title={folder}>
            {projectRoot === null
              ? t('It edits the files in {0}, and you keep or undo each change.', lastName(folder))
              : t('It works in a worktree of {0}, and you apply the result.', lastName(projectRoot))}
          </p>
        )}
        <p class="links">
          <Link onOpen={() => chat.act({ type: 'pickAgent' })}>{t('Another Agent')}</Link>
          {isReady && projectRoot === null && (
            <Link onOpen={() => chat.act({ type: 'newChatInWorktree' })}>{t('Use a Worktree')}</Link>
          )}
          <Link onOpen={() => chat.act({ type: 'openWalkthrough' })}>{t('Get Started')}</Link>
        </p>
      </div>
    </div>
  );
}

function RecentChats(): VNode | null {
  const chat = useChat();
  const [recent, setRecent] = useState<Replies['recentChats']>([]);
  const folder = chat.status('identity', 'folder');
  const openCount = surroundings.value.chats.length;
  useEffect(() => void chat.ask({ type: 'recentChats' }).then(setRecent), [chat, folder, openCount]);
  if (recent.length === 0) return null;
  return (
    <section class="recent" aria-label={t('Recent chats')}>
      <header class="facts">
        <h2>{t('Recent chats')}</h2>
        <Link onOpen={() => chat.act({ type: 'showHistory' })}>{t('Show All')}</Link>
      </header>
      {recent.map(({ id, title, updatedAt }) => (
        <button title={title} onClick={once(() => chat.act({ type: 'switchChat', id }))}>
          <span class="title" dir="auto">
            {title}
          </span>
          <time class="facts">{whenLabel(new Date(updatedAt))}</time>
        </button>
      ))}
    </section>
  );
}

function whenLabel(date: Date): string {
  const isToday = date.toDateString() === new Date().toDateString();
  const parts: Intl.DateTimeFormatOptions = isToday ? { timeStyle: 'short' } : { month: 'short', day: 'numeric' };
  return date.toLocaleString(document.documentElement.lang, parts);
}
