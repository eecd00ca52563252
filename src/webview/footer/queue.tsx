import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { oneLine } from '../../base/text';
import { useChat } from '../chat-view';
import { IconButton, Link } from '../controls';
import { focusComposer } from '../keyboard';

export function Queue(): VNode | null {
  const chat = useChat();
  const queue = chat.status('queue');
  if (queue.length === 0) return null;
  const held = chat.status('queueHeld');
  const edit = (id: string): void => {
    chat.act({ type: 'editQueued', id });
    focusComposer();
  };
  return (
    <section class="queue" aria-label={t('Queued messages')}>
      <div class="facts">
        {held ? t('Queue paused ({0})', queue.length) : t('Queued ({0})', queue.length)}
        {held && <Link onOpen={() => chat.act({ type: 'resumeQueue' })}>{t('Resume')}</Link>}
      </div>
      <ul>
        {queue.map(({ id, text, attachments }) => (
          <li key={id}>
            <span class="title" title={text}>
              {oneLine(text, 200) || attachments[0]?.label}
            </span>
            <IconButton icon="edit" label={t('Edit')} onClick={() => edit(id)} />
            <IconButton
              icon="arrow-up"
              label={t('Send Now')}
              hint={chat.status('phase') === 'idle' ? undefined : t('Stops the running turn.')}
              onClick={() => chat.act({ type: 'sendQueuedNow', id })}
            />
            <IconButton icon="close" label={t('Remove')} onClick={() => chat.act({ type: 'removeQueued', id })} />
          </li>
        ))}
      </ul>
    </section>
  );
}
