import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { oneLine } from '../../model/text';
import { useChat } from '../chat-view';
import { IconButton, Link } from '../controls';

export function Queue(): VNode | null {
  const chat = useChat();
  const queue = chat.status('queue');
  if (queue.length === 0) return null;
  const held = chat.status('queueHeld');
  return (
    <section class="queue" aria-label={t('Queued messages')}>
      <div class="facts">
        {held ? t('Queue paused') : t('Queued')}
        {held && <Link onOpen={() => chat.act({ type: 'resumeQueue' })}>{t('Resume')}</Link>}
      </div>
      <ul>
        {queue.map(({ id, text, attachments }) => (
          <li key={id}>
            <span class="title" title={text}>
              {oneLine(text, 200) || attachments[0]?.label}
            </span>
            <IconButton icon="close" label={t('Remove')} onClick={() => chat.act({ type: 'removeQueued', id })} />
          </li>
        ))}
      </ul>
    </section>
  );
}
