import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useChat } from '../chat-view';
import { IconButton, Link } from '../controls/controls';
import { closeFind } from '../find/find-bar';
import { focusComposer } from '../input/keyboard';
import { currentOffer, DraftAttachments } from './draft-attachments';
import { MessageBox } from './message-box';
import { Pickers } from './pickers';
import { UsageMeter } from './usage-meter';
import { WaitingComments } from './waiting-comments';

export function Composer(): VNode {
  const chat = useChat();
  const busy = chat.isBusy;
  const { isEditing } = chat;
  const resendId = chat.status('draft', 'resendId');
  const isEmpty = (): boolean => !chat.draft.value.trim() && chat.status('draft', 'attachments').length === 0;

  const send = (): void => {
    if (isEmpty() || (resendId !== null && busy)) return;
    // The text stays until the user has agreed to the preview.
    if (resendId !== null) {
      chat.conclude({ type: 'resend', id: resendId });
      return;
    }
    chat.act({ type: 'send', text: chat.draft.value, offerId: currentOffer(chat)?.id });
    chat.draft.value = '';
    if (!isEditing) chat.following.value = true;
    focusComposer();
  };
  const stop = (): void => {
    chat.act({ type: 'stop' });
    focusComposer();
  };
  const cancelEdit = (): void => {
    chat.act({ type: 'cancelEdit' });
    focusComposer();
  };
  // Escape also puts off a permission pick, and a second press must not end the turn.
  const onEscape = (): void => {
    if (closeFind(chat)) return;
    if (isEditing) cancelEdit();
    else if (busy && chat.status('decisions', 'pending').length === 0) stop();
  };

  return (
    <div class="composer">
      {isEditing && (
        <div class="facts editing" role="status">
          {resendId === null ? t('Editing a queued message') : t('Editing an earlier message')}
          <Link onOpen={cancelEdit}>{t('Cancel')}</Link>
        </div>
      )}
      <WaitingComments />
      <DraftAttachments />
      <MessageBox
        placeholder={busy ? t('Queue a message') : t('Ask, plan or build. @ adds context')}
        onEnter={send}
        onEscape={onEscape}
      />
      <div class="toolbar">
        <Pickers />
        <UsageMeter />
        <IconButton
          icon="attach"
          label={t('Attach Files or Images')}
          hint={t('You can also paste an image, or hold Shift and drop files here.')}
          onClick={() => chat.act({ type: 'pickAttachments' })}
        />
        {busy && <IconButton icon="stop-circle" label={t('Stop')} onClick={stop} />}
        <IconButton
          key="send"
          icon={isEditing && resendId === null ? 'check' : 'send'}
          label={resendId !== null ? t('Resend') : isEditing ? t('Save') : t('Send')}
          hint={
            resendId === null
              ? undefined
              : busy
                ? t('Stop the turn first.')
                : t('Takes the files and the conversation back to here, after a preview.')
          }
          inert={isEmpty() || (resendId !== null && busy)}
          onClick={send}
        />
      </div>
    </div>
  );
}
