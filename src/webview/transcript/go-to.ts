import type { ChatView } from '../chat-view';

/** A row that is far away has to be fetched and drawn first. */
const MAX_FRAMES = 30;

/** Shows an entry. A request also gets the focus, at a place where no key answers it. */
export async function goTo(chat: ChatView, entryId: string): Promise<void> {
  await chat.reveal(entryId);
  for (let frame = 0; frame < MAX_FRAMES; frame++) {
    await new Promise(requestAnimationFrame);
    const entry = document.getElementById(entryId);
    if (!entry) continue;
    const request = entry.querySelector<HTMLElement>('.asking');
    if (!request) return;
    request.tabIndex = -1;
    if (document.hasFocus()) (request.querySelector<HTMLElement>('fieldset input') ?? request).focus();
    showFromItsStart(chat, request);
    return;
  }
}

/** Following the end would hide the start of a card that is higher than the view. */
export function showFromItsStart(chat: ChatView, card: HTMLElement): void {
  if (card.offsetHeight <= (card.closest('.scroller')?.clientHeight ?? Infinity)) return;
  chat.following.value = false;
  card.scrollIntoView({ block: 'start' });
}
