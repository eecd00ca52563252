/** Moves the focus among the items of a list or a menu. */
export function moveFocus(event: KeyboardEvent, itemSelector: string): void {
  const items = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>(itemSelector)];
  const at = items.findIndex((item) => item.closest('li')?.contains(document.activeElement));
  const wanted = { ArrowDown: (at + 1) % items.length, ArrowUp: Math.max(at, 0) - 1, Home: 0, End: -1 }[event.key];
  if (wanted === undefined) return;
  event.preventDefault();
  items.at(wanted)?.focus();
}
