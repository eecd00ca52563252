import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { waitingAmong } from '../../model/status/status';
import { useChat } from '../chat-view';
import { Icon, Link } from '../controls/controls';

export function WaitingComments(): VNode | null {
  const chat = useChat();
  const count = waitingAmong(chat.status('comments', 'threads')).length;
  if (count === 0) return null;
  return (
    <div class="facts comments" role="status">
      <Icon name="comment" />
      <Link onOpen={() => chat.act({ type: 'showComments' })}>
        {count === 1 ? t('1 comment') : t('{0} comments', count)}
      </Link>
      <Link onOpen={() => chat.conclude({ type: 'sendComments' })}>{t('Send Comments')}</Link>
    </div>
  );
}
