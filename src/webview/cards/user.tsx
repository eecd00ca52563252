import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { splitAtFences } from '../../model/text/fences';
import type { UserEntry } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { AttachmentChip } from '../controls/attachment-chip';
import { IconButton } from '../controls/controls';
import { focusComposer } from '../input/keyboard';
import { CodeBlock } from '../markdown/code-block';

export function UserCard({ message }: { message: UserEntry }): VNode {
  const chat = useChat();
  const canRewind = !chat.isBusy && !chat.isReadOnly;
  const isSetAside = chat.isSetAside(message.id);
  const edit = (): void => {
    chat.act({ type: 'editSent', id: message.id });
    focusComposer();
  };
  return (
    <article
      class={chat.status('draft', 'resendId') === message.id ? 'user editing' : 'user'}
      aria-label={t('Your message')}
    >
      <div class="said">
        {!isSetAside && !chat.isReadOnly && (
          <IconButton
            icon="edit"
            label={t('Edit and Resend')}
            hint={
              canRewind
                ? t('Takes the files and the conversation back to here, after a preview.')
                : t('Stop the turn first.')
            }
            inert={!canRewind || chat.isEditing}
            onClick={edit}
          />
        )}
        {!chat.isReadOnly && (
          <IconButton
            icon="discard"
            label={t('Rewind')}
            hint={
              canRewind ? t('Restores the files to before this message, after a preview.') : t('Stop the turn first.')
            }
            inert={!canRewind}
            onClick={() => chat.act({ type: 'rewind', id: message.id })}
          />
        )}
        {message.text && (
          <div class="bubble" dir="auto">
            {splitAtFences(message.text).map((part) => (typeof part === 'string' ? part : <CodeBlock token={part} />))}
          </div>
        )}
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
