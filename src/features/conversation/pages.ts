import type { Conversations, PageFrame } from '../../api/conversation';
import type { Chat } from '../../chat/chat';
import { Chats } from '../../chat/chats';
import type { Surroundings } from '../../model/page/messages';
import { activityOf, stepOf, titleOf, type ChatSummary } from '../../model/status/summary';
import type { Attachment } from '../../model/transcript/entries';
import { ChatPage, type PageHandlers } from './page';

const SETTLE_MS = 100;

/** The pages that are open, and what they show of the window around their chats. */
export class Pages {
  private readonly open = new Set<ChatPage>();
  private offer: Attachment | null = null;
  private timer?: NodeJS.Timeout;
  private surroundings: Partial<Surroundings> = {};

  constructor(
    private readonly chats: Chats,
    private readonly handlers: Pick<PageHandlers, 'log' | 'answer'>,
    /** The folder of the worktree that a file is in. */
    private readonly worktreeOf: (file: string | undefined) => string | undefined,
  ) {
    chats.isShown = (chat) => [...this.open].some((page) => page.chat === chat);
    chats.onChange(() => this.listChats());
    const listSoon = (): unknown => (this.timer ??= setTimeout(() => this.listChats(), SETTLE_MS).unref());
    chats.onStatus(({ change }) => {
      if (change.identity ?? change.conversation ?? change.decisions ?? change.attention ?? change.todos) listSoon();
    });
    chats.onEntry(listSoon);
    chats.onPendingChange(listSoon);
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
    clearTimeout(this.timer);
    this.timer = undefined;
    const all = this.chats.listed.map(summaryOf);
    for (const page of this.open)
      page.surround({ chats: page.frame.listsChats ? all : all.filter(({ id }) => id === page.chat.id) });
  }
}

function summaryOf({ id, status, timeline, changes }: Chat): ChatSummary {
  const { identity } = status;
  const files = [...changes.pending.values()];
  const sum = (name: 'added' | 'removed'): number => files.reduce((total, file) => total + file[name], 0);
  return {
    id,
    title: titleOf(identity),
    activity: activityOf(status),
    step: stepOf(timeline.state),
    unreviewed: { files: files.length, added: sum('added'), removed: sum('removed') },
    canCommit: changes.list.hasUncommittedWork,
    worktree: identity.projectRoot === null ? undefined : (identity.folder ?? undefined),
  };
}
