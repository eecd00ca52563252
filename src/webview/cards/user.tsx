import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { keptBy } from '../../model/message/attached';
import type { UserEntry } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { AttachmentChip } from '../controls/attachment-chip';
import { Button, IconButton } from '../controls/controls';
import { useCardField } from '../controls/use-card-field';
import { focusComposer, isPlainEnter } from '../input/keyboard';

export function UserCard({ message }: { message: UserEntry }): VNode {
  const chat = useChat();
  const canRewind = !chat.isBusy && !chat.isReadOnly;
  const isSetAside = chat.isSetAside(message.id);
  if (!isSetAside && chat.unsent(message.id).edited !== undefined)
    return <MessageEditor message={message} canSend={canRewind} />;
  return (
    <article class="user" aria-label={t('Your message')}>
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
            inert={!canRewind}
            onClick={() => chat.enter(message.id, { edited: message.text })}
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

function MessageEditor({ message: { id, attachments }, canSend }: { message: UserEntry; canSend: boolean }): VNode {
  const chat = useChat();
  const field = useCardField();
  const text = chat.unsent(id).edited ?? '';
  const inert = !canSend || (!text.trim() && keptBy(text, attachments).length === 0);
  const close = (): void => {
    chat.enter(id, { edited: undefined });
    focusComposer();
  };
  const send = (): void => chat.act({ type: 'resend', id, text });
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') close();
    if (!isPlainEnter(event)) return;
    event.preventDefault();
    if (!inert) send();
  };
  return (
    <article class="panel asking" aria-label={t('Your message')}>
      <textarea
        ref={field}
        class="field"
        aria-label={t('Edited message')}
        value={text}
        onInput={(event) => chat.enter(id, { edited: event.currentTarget.value })}
        onKeyDown={onKeyDown}
      />
      <p class="facts">{t('Takes the files and the conversation back to here, after a preview.')}</p>
      <div class="buttons">
        <Button primary label={t('Resend')} inert={inert} onClick={send} />
        <Button label={t('Cancel')} onClick={close} />
      </div>
    </article>
  );
}
