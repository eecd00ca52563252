import type { RefObject } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { rescueFocus } from '../input/keyboard';

/** For a field that takes the place of the button that opened it, and hands the focus on when it goes. */
export function useCardField(): RefObject<HTMLTextAreaElement | null> {
  const field = useRef<HTMLTextAreaElement>(null);
  // Not when the row merely scrolls back into view while the user is writing elsewhere.
  useEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body) field.current?.focus();
  }, []);
  useLayoutEffect(() => () => rescueFocus(field.current), []);
  return field;
}
