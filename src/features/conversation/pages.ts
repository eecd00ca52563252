import type { Conversations, PageFrame } from '../../api/conversation';
import type { Chat } from '../../chat/chat';
import { Chats } from '../../chat/chats';
import type { Surroundings } from '../../model/page/messages';
import { activityOf, titleOf } from '../../model/status/summary';
import type { Attachment } from '../../model/transcript/entries';
import { ChatPage, type PageHandlers } from './page';

/** The pages that are open, and what they show of the window around their chats. */
export class Pages {
  private readonly open = new Set<ChatPage>();
  private offer: Attachment | null = null;
  private surroundings: Partial<Surroundings> = {};

  constructor(
    private readonly chats: Chats,
    private readonly handlers: Pick<PageHandlers, 'log' | 'answer'>,
    /** The folder of the worktree that a file is in. */
    private readonly worktreeOf: (file: string | undefined) => string | undefined,
  ) {
    chats.isShown = (chat) => [...this.open].some((page) => page.chat === chat);
    chats.onChange(() => this.listChats());
    chats.onStatus(({ change }) => {
      if (change.identity ?? change.conversation ?? change.decisions ?? change.attention) this.listChats();
    });
  }

  add(chat: Chat, frame: PageFrame): ChatPage {
    const onDispose = (page: ChatPage): unknown => this.open.delete(page);
    const page = new ChatPage(chat, { ...this.handlers, chat: (id) => this.chats.get(id), onDispose }, frame);
    this.open.add(page);
    page.surround(this.surroundings);
    this.listChats();
    return page;
  }

  surround({ offer, ...rest }: Parameters<Conversations['surround']>[0]): void {
    const patch: Partial<Surroundings> = rest;
    if (offer !== undefined) {
      this.offer = offer;
      patch.offer = offer && {
        ...offer,
        ...(offer.kind === 'text' && { text: '' }),
        worktree: this.worktreeOf(offer.path),
      };
    }
    this.surroundings = { ...this.surroundings, ...patch };
    for (const page of this.open) page.surround(patch);
  }

  /** Nothing, if the user saw another offer than the present one. */
  offered(id: string | undefined): Attachment[] {
    return this.offer && this.offer.id === id ? [this.offer] : [];
  }

  private listChats(): void {
    const chats = this.chats.all.map(({ id, status }) => ({
      id,
      title: titleOf(status.identity),
      activity: activityOf(status),
    }));
    for (const page of this.open) if (page.frame.listsChats) page.surround({ chats });
  }
}
