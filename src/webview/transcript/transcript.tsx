import { useSignalEffect } from '@preact/signals';
import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { isRewound } from '../../model/status/status';
import { Card } from '../cards/card';
import { FoldCard } from '../cards/fold';
import { useChat } from '../chat-view';
import { IconButton } from '../controls/controls';
import { Activity } from './activity';
import { follow } from './follow';
import { hold } from './hold-in-view';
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

function Row({
  row,
  id,
  onFocus,
}: {
  row: number;
  id: string | undefined;
  onFocus: (row: number) => void;
}): VNode | null {
  const chat = useChat();
  useEffect(() => (id === undefined ? chat.requestRow(row) : undefined), [chat, row, id]);
  if (id === undefined) return <div class="row unloaded" />;
  const fold = chat.folds.at(row);
  if (typeof fold === 'number') return null;
  const kind = chat.kindOf(id);
  const isSetAside = isRewound(chat.status('rewound', 'runs'), row);
  // Not on a card's first line, whose click is about to choose, nor on a request, which is not what is being read.
  const take = ({ target, currentTarget }: Event): void => {
    if ((target as Element).closest('.headline, .asking')) chat.folds.keepOut(row);
    else hold(chat, currentTarget as HTMLElement);
  };
  return (
    <div
      class={`row${kind === 'tool' || kind === 'thought' ? ' step' : ''}${isSetAside ? ' set-aside' : ''}`}
      title={isSetAside ? t('Rewound: the agent no longer remembers this.') : undefined}
      data-row={row}
      onPointerDown={take}
      onFocusIn={(event) => {
        onFocus(row);
        take(event);
      }}
    >
      {fold ? <FoldCard fold={fold} /> : <Card id={id} />}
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
