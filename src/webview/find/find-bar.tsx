import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { AbridgedTool } from '../../model/page/abridge';
import type { Hits } from '../../model/text/search';
import { useChat, type ChatView } from '../chat-view';
import { IconButton, Link } from '../controls/controls';
import { focusComposer } from '../input/keyboard';
import { highlight, scrollToRange } from './highlight';

/** Rows are measured for a moment after a jump, which moves the match. */
const SETTLING_MS = 400;

let lastText = '';

interface Search {
  text: string;
  hits: Hits[];
  /** Counts over all occurrences, from 0. */
  position: number;
}

export function openFind(chat: ChatView, text = lastText): void {
  lastText = text;
  chat.findRequests.value++;
}

/** False if it was not open. */
export function closeFind(chat: ChatView): boolean {
  const wasOpen = chat.findRequests.peek() > 0;
  chat.findRequests.value = 0;
  return wasOpen;
}

/** The host does the searching, since the page has only a part of the chat. */
export function FindBar(): VNode | null {
  const count = useChat().findRequests;
  return count.value > 0 ? <OpenFindBar request={count.value} onClose={() => (count.value = 0)} /> : null;
}

function OpenFindBar({ request, onClose }: { request: number; onClose: () => void }): VNode {
  const chat = useChat();
  const input = useRef<HTMLInputElement>(null);
  const [search, setSearch] = useState<Search>({ text: '', hits: [], position: 0 });
  const total = totalOf(search.hits);
  const current = occurrenceAt(search);
  const isShown = useMatchInView(search);
  const entry = current && chat.entry(current.entryId);

  /** Searches again at each step, since the chat may have grown. A new text starts from the latest match. */
  const step = async (by: number): Promise<void> => {
    const text = input.current?.value ?? '';
    lastText = text;
    const hits = await chat.ask({ type: 'find', text });
    const count = Math.max(1, totalOf(hits));
    setSearch((last) => ({ text, hits, position: (count + (last.text === text ? last.position + by : -1)) % count }));
  };
  useLayoutEffect(() => {
    if (input.current) input.current.value = lastText;
    input.current?.focus();
    input.current?.select();
    void step(0);
  }, [request]);
  const close = (): void => {
    onClose();
    focusComposer();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') close();
    if (event.key !== 'Enter' && event.key !== 'F3') return;
    event.preventDefault();
    event.stopPropagation();
    void step(event.shiftKey ? -1 : 1);
  };
  return (
    <div class="find" role="search">
      <input
        ref={input}
        class="field"
        aria-label={t('Find')}
        placeholder={t('Find')}
        onInput={() => void step(0)}
        onKeyDown={onKeyDown}
      />
      <span class="facts" role="status">
        {total > 0 ? t('{0} of {1}', search.position + 1, total) : search.text && t('No results')}
      </span>
      <IconButton
        icon="arrow-up"
        label={t('Previous Match')}
        repeats
        inert={total === 0}
        onClick={() => void step(-1)}
      />
      <IconButton icon="arrow-down" label={t('Next Match')} repeats inert={total === 0} onClick={() => void step(1)} />
      <IconButton icon="close" label={t('Close Find')} onClick={close} />
      {current && entry?.kind === 'tool' && (entry as AbridgedTool).cut && !isShown && (
        <p class="facts">
          {t('This match is in the part that is cut off.')}{' '}
          <Link onOpen={() => chat.act({ type: 'openInFull', id: current.entryId })}>{t('Show in Full')}</Link>
        </p>
      )}
    </div>
  );
}

/** Brings the current match into view and keeps the marks true as rows come and go. False if the card lacks it. */
function useMatchInView(search: Search): boolean {
  const chat = useChat();
  const [isShown, setIsShown] = useState(true);
  useEffect(() => {
    const current = occurrenceAt(search);
    let frame = 0;
    let settled = Infinity;
    const update = (): void => {
      const range = highlight(search.text, current);
      setIsShown(range !== undefined);
      if (!range) return;
      settled = Math.min(settled, performance.now() + SETTLING_MS);
      if (performance.now() > settled) return;
      scrollToRange(range);
      soon();
    };
    const soon = (): void => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(update);
    };
    const changes = new MutationObserver(soon);
    changes.observe(document.querySelector('main') ?? document, {
      childList: true,
      characterData: true,
      subtree: true,
    });
    if (current) void chat.reveal(current.entryId, true);
    soon();
    return () => {
      changes.disconnect();
      cancelAnimationFrame(frame);
      highlight('');
    };
  }, [chat, search]);
  return isShown;
}

function totalOf(hits: Hits[]): number {
  return hits.reduce((sum, { count }) => sum + count, 0);
}

function occurrenceAt({ hits, position }: Search): { entryId: string; nth: number } | undefined {
  let nth = position;
  for (const { entryId, count } of hits) {
    if (nth < count) return { entryId, nth };
    nth -= count;
  }
  return undefined;
}
