import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import type { UserEntry } from '../../model/entries';
import { AttachmentChip } from '../attachment-chip';
import { useChat } from '../chat-view';
import { IconButton } from '../controls';

export function UserCard({ message }: { message: UserEntry }): VNode {
  const chat = useChat();
  const canRewind = !chat.isBusy && !chat.status('storage', 'elsewhere');
  return (
    <article class="user" aria-label={t('Your message')}>
      <div class="said">
        <IconButton
          icon="discard"
          label={t('Rewind')}
          hint={
            canRewind ? t('Restores the files to before this message, after a preview.') : t('Stop the turn first.')
          }
          inert={!canRewind}
          onClick={() => chat.act({ type: 'rewind', id: message.id })}
        />
        {message.text && <div class="bubble">{message.text}</div>}
      </div>
      {message.attachments.length > 0 && (
        <div class="chips">
          {message.attachments.map((attachment) => (
            <AttachmentChip key={attachment.id} attachment={attachment} />
          ))}
        </div>
      )}
    </article>
  );
}
