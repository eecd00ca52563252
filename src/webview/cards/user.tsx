import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import type { UserEntry } from '../../model/entries';
import { AttachmentChip } from '../attachment-chip';

export function UserCard({ message }: { message: UserEntry }): VNode {
  return (
    <article class="user" aria-label={t('Your message')}>
      {message.text && <div class="bubble">{message.text}</div>}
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
