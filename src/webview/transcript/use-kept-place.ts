import { useSignalEffect } from '@preact/signals';
import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { CacheSnapshot, VirtualizerHandle } from 'virtua';
import { useChat } from '../chat-view';

interface Place {
  row: number;
  offset: number;
  heights: CacheSnapshot;
}

/** Goes back to where the user was reading when another chat took this one's place. Returns the rows' heights then. */
export function useKeptPlace(list: RefObject<VirtualizerHandle | null>): CacheSnapshot | undefined {
  const chat = useChat();
  const kept = chat.remember<Place | undefined>(chat.id, 'place', undefined);
  const wanted = useRef(kept.peek());
  const place = wanted.current;
  const isLoaded = place !== undefined && chat.rows[place.row] !== undefined;

  useLayoutEffect(() => {
    if (!place) return;
    chat.following.value = false;
    list.current?.scrollToIndex(place.row, { align: 'start', offset: isLoaded ? place.offset : 0 });
  }, [isLoaded]);
  // The user may go elsewhere before the row has loaded.
  useSignalEffect(() => {
    if (chat.following.value || chat.wantedRow.value) wanted.current = undefined;
  });
  useLayoutEffect(
    () => () => {
      const rows = chat.following.peek() ? null : list.current;
      const row = rows?.findItemIndex(rows.scrollOffset) ?? 0;
      kept.value = rows ? { row, offset: rows.scrollOffset - rows.getItemOffset(row), heights: rows.cache } : undefined;
    },
    [],
  );
  return place?.heights;
}
