import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useChat } from '../chat-view';
import { IconButton } from '../controls';
import { COMPOSER_ID, focusComposer, isPlainEnter } from '../keyboard';
import { Pickers } from './pickers';

export function Composer(): VNode {
  const chat = useChat();
  const text = chat.draft.value;
  const busy = chat.status('phase') !== 'idle';
  const isEmpty = !text.trim() && chat.status('attachments').length === 0;

  const send = (): void => {
    chat.act({ type: 'send', text: chat.draft.value });
    chat.draft.value = '';
    chat.following.value = true;
    focusComposer();
  };
  const stop = (): void => {
    chat.act({ type: 'stop' });
    focusComposer();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // Escape also puts off a permission pick, and a second press must not end the turn.
    if (event.key === 'Escape' && busy && !event.repeat && chat.status('decisions').length === 0) stop();
    if (!isPlainEnter(event)) return;
    event.preventDefault();
    if (chat.draft.value.trim() || !isEmpty) send();
  };

  return (
    <div class="composer">
      <textarea
        id={COMPOSER_ID}
        aria-label={t('Message')}
        placeholder={busy ? t('Queue a message') : t('Ask, plan or build')}
        rows={1}
        value={text}
        onInput={(event) => chat.setDraft(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="toolbar">
        <Pickers />
        {busy && <IconButton icon="stop-circle" label={t('Stop')} onClick={stop} />}
        <IconButton key="send" icon="send" label={t('Send')} inert={isEmpty} onClick={send} />
      </div>
    </div>
  );
}
