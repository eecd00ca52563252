export const COMPOSER_ID = 'composer';

/** Keeps the keys that drive an input method away from every field's handlers, and from VS Code's key bindings. */
export function guardComposition(): void {
  const guard = (event: KeyboardEvent): void => {
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- The key that ends a composition may show only here.
    if (event.isComposing || event.keyCode === 229) event.stopImmediatePropagation();
  };
  window.addEventListener('keydown', guard, { capture: true });
}

/** Takes Ctrl+F, or Cmd+F on a Mac, before VS Code opens the find widget of some editor. */
export function onFindKey(find: () => void): void {
  const isMac = navigator.userAgent.includes('Mac');
  const listener = (event: KeyboardEvent): void => {
    if (event.key.toLowerCase() !== 'f' || !(isMac ? event.metaKey : event.ctrlKey) || event.shiftKey || event.altKey)
      return;
    event.preventDefault();
    event.stopImmediatePropagation();
    find();
  };
  window.addEventListener('keydown', listener, { capture: true });
}

export function isPlainEnter(event: KeyboardEvent): boolean {
  return event.key === 'Enter' && !event.shiftKey && !event.altKey;
}

export function focusComposer(): void {
  document.getElementById(COMPOSER_ID)?.focus();
}

/** For a field that is about to go, so that the next keys are not lost. */
export function rescueFocus(from: Element | null): void {
  if (document.hasFocus() && from?.contains(document.activeElement)) focusComposer();
}

/** Whether the page has the focus and no text is being written in it. */
export function hasFreeFocus(): boolean {
  const composer = document.querySelector<HTMLTextAreaElement>(`#${COMPOSER_ID}`);
  const inOtherField = document.activeElement !== composer && document.activeElement?.matches('input, textarea');
  return document.hasFocus() && composer?.value === '' && !inOtherField;
}
