import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useChat } from '../chat-view';
import { IconButton } from '../controls';
import { closeFind } from '../find/find-bar';
import { focusComposer } from '../keyboard';
import { currentOffer, DraftAttachments } from './draft-attachments';
import { MessageBox } from './message-box';
import { Pickers } from './pickers';
import { UsageMeter } from './usage-meter';

export function Composer(): VNode {
  const chat = useChat();
  const busy = chat.status('phase') !== 'idle';
  const isEmpty = (): boolean => !chat.draft.value.trim() && chat.status('attachments').length === 0;

  const send = (): void => {
    if (isEmpty()) return;
    chat.act({ type: 'send', text: chat.draft.value, offerId: currentOffer(chat)?.id });
    chat.draft.value = '';
    chat.following.value = true;
    focusComposer();
  };
  const stop = (): void => {
    chat.act({ type: 'stop' });
    focusComposer();
  };
  // Escape also puts off a permission pick, and a second press must not end the turn.
  const onEscape = (): void => {
    if (!closeFind(chat) && busy && chat.status('decisions').length === 0) stop();
  };

  return (
    <div class="composer">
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
        <IconButton key="send" icon="send" label={t('Send')} inert={isEmpty()} onClick={send} />
      </div>
    </div>
  );
}
