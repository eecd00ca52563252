import { randomUUID } from 'node:crypto';
import { ChatState } from '../model/chat-state';
import { Emitter } from '../model/emitter';
import { initialStatus, type ChatStatus } from '../model/status';
import { Chat, type ChatHost } from './chat';

export interface ChatsHost extends ChatHost {
  defaults(): { agentName: string; folder: string | null };
}

/** The window's chats, and which of them is active. */
export class Chats {
  private readonly activeChanged = new Emitter<Chat>();
  readonly onActiveChange = this.activeChanged.on;
  private readonly statusChanged = new Emitter<{ chat: Chat; patch: Partial<ChatStatus> }>();
  readonly onStatus = this.statusChanged.on;
  private readonly open = new Map<string, Chat>();
  private current?: Chat;

  constructor(private readonly host: ChatsHost) {}

  get active(): Chat {
    return this.current ?? this.create();
  }

  get all(): Chat[] {
    return [...this.open.values()];
  }

  get(id: string): Chat | undefined {
    return this.open.get(id);
  }

  create(): Chat {
    void this.dispose();
    const { agentName, folder } = this.host.defaults();
    const chat = new Chat(randomUUID(), new ChatState(initialStatus(agentName, folder)), this.host);
    chat.timeline.onEvent((event) => {
      if (event.type === 'status') this.statusChanged.fire({ chat, patch: event.patch });
    });
    this.open.set(chat.id, chat);
    this.current = chat;
    this.activeChanged.fire(chat);
    return chat;
  }

  async dispose(): Promise<void> {
    const closing = this.all.map((chat) => chat.dispose());
    this.open.clear();
    await Promise.all(closing);
  }
}
