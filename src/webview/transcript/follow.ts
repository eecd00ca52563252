import type { Signal } from '@preact/signals';

const AT_END_PIXELS = 2;
const GESTURE_MS = 500;
const ROOM_FOR_LABEL_PIXELS = 60;

/**
 * Keeps a scroller at its end while `following` is set. The user clears it, by scrolling or by staying in a card that
 * would leave the view. The list also moves by itself as rows are measured, so the distance from the end says nothing
 * of intent.
 */
export function follow(scroller: HTMLElement, content: HTMLElement, following: Signal<boolean>): () => void {
  const stopped = new AbortController();
  const options = { passive: true, signal: stopped.signal };
  let lastTop = scroller.scrollTop;
  let gestureEnd = 0;

  const atEnd = (): boolean => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight <= AT_END_PIXELS;
  const noteGesture = (): void => void (gestureEnd = performance.now() + GESTURE_MS);
  const pin = (): void => {
    if (scroller.scrollHeight <= scroller.clientHeight) following.value = true;
    if (following.peek()) {
      const room = roomAboveFocus(scroller);
      const isHeld = scroller.scrollTop + room < scroller.scrollHeight - scroller.clientHeight - AT_END_PIXELS;
      scroller.scrollTop = isHeld ? scroller.scrollTop + room : scroller.scrollHeight;
      if (isHeld) following.value = false;
    }
    lastTop = scroller.scrollTop;
  };
  const onWheel = ({ deltaY }: WheelEvent): void => {
    if (deltaY < 0 && scroller.scrollTop > 0) following.value = false;
    else if (deltaY > 0 && atEnd()) following.value = true;
  };
  const onScroll = (): void => {
    const moved = scroller.scrollTop - lastTop;
    lastTop = scroller.scrollTop;
    if (moved > 0 && atEnd()) following.value = true;
    else if (moved < 0 && !atEnd() && performance.now() < gestureEnd) following.value = false;
  };
  // The browser would animate these jumps, and rows that are measured on the way cut the animation short.
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== scroller || (event.key !== 'Home' && event.key !== 'End')) return;
    event.preventDefault();
    following.value = event.key === 'End';
    if (event.key === 'Home') scroller.scrollTop = 0;
  };

  scroller.addEventListener('keydown', onKeyDown, { signal: stopped.signal });
  scroller.addEventListener('wheel', onWheel, options);
  scroller.addEventListener('scroll', onScroll, options);
  scroller.addEventListener('pointerdown', () => (gestureEnd = Infinity), options);
  for (const type of ['keydown', 'touchmove', 'focusin']) scroller.addEventListener(type, noteGesture, options);
  // A click elsewhere, such as on Send, is no gesture, and the list may well move just after it.
  for (const type of ['pointerup', 'pointercancel'])
    window.addEventListener(type, () => gestureEnd === Infinity && noteGesture(), options);
  // Nor is one on a button, after which its card may shrink.
  scroller.addEventListener(
    'click',
    ({ target }) => target instanceof Element && target.closest('button') && (gestureEnd = 0),
    options,
  );
  const resizes = new ResizeObserver(pin);
  resizes.observe(scroller);
  resizes.observe(content);
  const unsubscribe = following.subscribe((value) => value && pin());

  return () => {
    stopped.abort();
    resizes.disconnect();
    unsubscribe();
  };
}

/** How far the view can move before it hides the place where the user is answering a request. */
function roomAboveFocus(scroller: HTMLElement): number {
  const top = scroller.querySelector('.asking :focus')?.getBoundingClientRect().top ?? Infinity;
  return Math.max(0, top - scroller.getBoundingClientRect().top - ROOM_FOR_LABEL_PIXELS);
}
