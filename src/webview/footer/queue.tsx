import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { oneLine } from '../../base/text';
import type { QueuedMessage } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { Icon, IconButton, Link } from '../controls/controls';
import { pageHeight } from '../host';
import { focusComposer } from '../input/keyboard';

/** Up to here the queue starts as one line, to leave the transcript its room. */
const LOW_PAGE_PIXELS = 420;

export function Queue(): VNode | null {
  const chat = useChat();
  const [next, paused] = [chat.status('queue', 'next'), chat.status('queue', 'paused')];
  if (next.length + paused.length === 0) return null;
  const resume = (): void => {
    chat.act({ type: 'resumeQueue' });
    focusComposer();
  };
  const choice = chat.remember<boolean | undefined>(chat.id, 'queueOpen', undefined);
  const open = choice.value ?? pageHeight.value > LOW_PAGE_PIXELS;
  const heading = (text: string): VNode => (
    <button class="headline" aria-expanded={open} onClick={() => (choice.value = !open)}>
      {text}
      <Icon name={open ? 'chevron-down' : 'chevron-right'} />
    </button>
  );
  return (
    <section class="queue" aria-label={t('Queued messages')}>
      {next.length > 0 && <div class="facts">{heading(t('Queued ({0})', next.length))}</div>}
      {open && <Messages messages={next} />}
      {paused.length > 0 && (
        <div class="facts">
          {heading(t('Queue paused ({0})', paused.length))}
          <Link onOpen={resume}>{t('Resume')}</Link>
        </div>
      )}
      {open && <Messages messages={paused} />}
    </section>
  );
}

function Messages({ messages }: { messages: readonly QueuedMessage[] }): VNode | null {
  if (messages.length === 0) return null;
  return (
    <ul>
      {messages.map((message, index) => (
        <Row key={message.id} message={message} isFirst={index === 0} isLast={index === messages.length - 1} />
      ))}
    </ul>
  );
}

function Row({ message, isFirst, isLast }: { message: QueuedMessage; isFirst: boolean; isLast: boolean }): VNode {
  const chat = useChat();
  const { id, text, attachments, masked } = message;
  const editingId = chat.status('queue', 'editingId');
  const move = (by: -1 | 1) => (): void => chat.act({ type: 'moveQueued', id, by });
  const inComposer = (type: 'editQueued' | 'sendQueuedNow' | 'removeQueued') => (): void => {
    chat.act({ type, id });
    focusComposer();
  };
  return (
    <li class={id === editingId ? 'editing' : undefined} aria-current={id === editingId}>
      {masked && (
        <span role="img" title={t('Edit it to put back a secret')} aria-label={t('Edit it to put back a secret')}>
          <Icon name="warning" />
        </span>
      )}
      <span class="title" title={text}>
        {oneLine(text, 200) || attachments[0]?.label}
      </span>
      {!(isFirst && isLast) && (
        <>
          <IconButton icon="chevron-up" label={t('Move Up')} inert={isFirst} onClick={move(-1)} />
          <IconButton icon="chevron-down" label={t('Move Down')} inert={isLast} onClick={move(1)} />
        </>
      )}
      <IconButton icon="edit" label={t('Edit')} inert={chat.isEditing} onClick={inComposer('editQueued')} />
      <IconButton
        icon="send"
        label={t('Send Now')}
        hint={chat.isBusy ? t('Stops the running turn.') : undefined}
        inert={id === editingId}
        onClick={inComposer('sendQueuedNow')}
      />
      <IconButton icon="close" label={t('Remove')} onClick={inComposer('removeQueued')} />
    </li>
  );
}
