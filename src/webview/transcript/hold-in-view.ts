import type { ChatView } from '../chat-view';

/** Keeps the steps on screen as they are, so that they neither fold nor close under a reader's eyes. */
export function holdInView(chat: ChatView): void {
  const view = document.querySelector('.scroller')?.getBoundingClientRect();
  if (!view) return;
  for (const row of document.querySelectorAll<HTMLElement>('.row.step')) {
    const { top, bottom } = row.getBoundingClientRect();
    if (bottom > view.top && top < view.bottom) hold(chat, row);
  }
}

export function hold(chat: ChatView, row: HTMLElement): void {
  chat.folds.keepOut(Number(row.dataset.row));
  for (const card of row.querySelectorAll('.entry:has(> .tool.running > [aria-expanded="true"])'))
    chat.openChoice(card.id).value = true;
}
