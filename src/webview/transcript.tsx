import { useSignalEffect } from '@preact/signals';
import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import type { Phase } from '../model/status';
import { Card } from './cards/card';
import { useChat } from './chat-view';
import { Icon, IconButton } from './controls';
import { follow } from './follow';
import { useKeptPlace } from './use-kept-place';
import { Welcome } from './welcome';

/** The list's own first guess is so low that it builds several screens of cards, only to drop them. */
const UNMEASURED_ROW_PIXELS = 100;

export function Transcript(): VNode {
  const chat = useChat();
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { rows } = chat;
  const heights = useKeptPlace(list);
  const [focusedRow, setFocusedRow] = useState(-1);
  // While the rows above it are being measured, the list would drop its end for a few frames.
  const kept = [...new Set([focusedRow, rows.length - 1])].filter((row) => row >= 0);

  useLayoutEffect(
    () => (scroller.current && content.current ? follow(scroller.current, content.current, chat.following) : undefined),
    [chat],
  );
  useSignalEffect(() => {
    const wanted = chat.wantedRow.value;
    if (!wanted) return;
    chat.following.value = !wanted.stay && wanted.row === chat.rowCount.peek() - 1;
    // A search places its match more exactly, once the row is in the page.
    if (wanted.stay && document.getElementById(chat.peekRow(wanted.row) ?? '')) return;
    if (!chat.following.peek()) list.current?.scrollToIndex(wanted.row, { align: 'start' });
  });

  return (
    <main class="transcript">
      <div class="scroller" ref={scroller} tabIndex={0} role="region" aria-label={t('Conversation')}>
        <div class="rows" ref={content}>
          <Virtualizer
            ref={list}
            scrollRef={scroller}
            data={{ length: rows.length }}
            bufferSize={600}
            itemSize={UNMEASURED_ROW_PIXELS}
            keepMounted={kept}
            cache={heights}
          >
            {(_, row) => <Row key={row} row={row} id={rows[row]} onFocus={setFocusedRow} />}
          </Virtualizer>
          <Activity />
        </div>
        {rows.length === 0 && <Welcome />}
      </div>
      <JumpButton />
    </main>
  );
}

function Row({ row, id, onFocus }: { row: number; id: string | undefined; onFocus: (row: number) => void }): VNode {
  const chat = useChat();
  useEffect(() => (id === undefined ? chat.requestRow(row) : undefined), [chat, row, id]);
  return (
    <div class={id === undefined ? 'row unloaded' : 'row'} onFocusIn={() => onFocus(row)}>
      {id !== undefined && <Card id={id} />}
    </div>
  );
}

function Activity(): VNode {
  const chat = useChat();
  const waiting = chat.status('decisions', 'pending').length > 0;
  // Text that grows shows the progress itself, and a spinner's frames would delay it.
  const isWriting = chat.status('conversation', 'phase') === 'running' && chat.lastKind === 'answer';
  const labels: Partial<Record<Phase, string>> = {
    preparing: t('Starting…'),
    running: t('Working…'),
    stopping: t('Stopping…'),
  };
  const text = waiting ? t('Waiting for your answer') : labels[chat.status('conversation', 'phase')];
  return (
    <div class="activity">
      {text && <Icon name={waiting ? 'bell-dot' : isWriting ? 'ellipsis' : 'loading'} spin={!waiting && !isWriting} />}
      {text}
    </div>
  );
}

function JumpButton(): VNode | null {
  const chat = useChat();
  if (chat.following.value) return null;
  return (
    <div class="jump">
      <IconButton icon="arrow-down" label={t('Scroll to the End')} onClick={() => (chat.following.value = true)} />
    </div>
  );
}
