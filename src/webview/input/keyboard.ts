export const COMPOSER_ID = 'composer';

/** Keeps the keys that drive an input method away from every field's handlers, and from VS Code's key bindings. */
export function guardComposition(): void {
  const guard = (event: KeyboardEvent): void => {
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- The key that ends a composition may show only here.
    if (event.isComposing || event.keyCode === 229) event.stopImmediatePropagation();
  };
  window.addEventListener('keydown', guard, { capture: true });
}

const isMac = navigator.userAgent.includes('Mac');
/** As long as VS Code waits for a chord's second key. */
const CHORD_MS = 5000;

/** VS Code hears a page's keys only after the page has had them, so a chord's second key would be typed as well. */
export function guardChords(): void {
  let startedAt = -Infinity;
  const guard = (event: KeyboardEvent): void => {
    if (['Shift', 'Control', 'Alt', 'Meta'].includes(event.key)) return;
    const isSecond = event.timeStamp - startedAt < CHORD_MS;
    const isK = /^[a-z]$/i.test(event.key) ? event.key.toLowerCase() === 'k' : event.code === 'KeyK';
    const isCommand = (isMac ? event.metaKey : event.ctrlKey) && !event.shiftKey && !event.altKey;
    const isFirst = !isSecond && isK && (isCommand || (event.shiftKey && event.altKey));
    startedAt = isFirst ? event.timeStamp : -Infinity;
    if (isFirst || isSecond) event.preventDefault();
  };
  window.addEventListener('keydown', guard, { capture: true });
  window.addEventListener('blur', () => (startedAt = -Infinity));
}

/** Takes Ctrl+F, or Cmd+F on a Mac, before VS Code opens the find widget of some editor. */
export function onFindKey(find: () => void): void {
  const listener = (event: KeyboardEvent): void => {
    if (event.defaultPrevented) return;
    if (event.key.toLowerCase() !== 'f' || !(isMac ? event.metaKey : event.ctrlKey) || event.shiftKey || event.altKey)
      return;
    event.preventDefault();
    event.stopImmediatePropagation();
    find();
  };
  window.addEventListener('keydown', listener, { capture: true });
}

export function isPlainEnter(event: KeyboardEvent): boolean {
  return event.key === 'Enter' && !event.shiftKey && !event.altKey && !event.defaultPrevented;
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
  const inOtherField =
    document.activeElement !== composer &&
    document.activeElement?.matches('input, textarea, .chat-list *, .menu *, .rule, .rule *');
  return document.hasFocus() && composer?.value === '' && !inOtherField;
}
