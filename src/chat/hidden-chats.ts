import { randomUUID } from 'node:crypto';
import { initialStatus, type ChatStatus } from '../model/status/status';
import { ChatState } from '../model/transcript/chat-state';
import { Journal } from '../review/journal/journal';
import { Chat, type ChatHost } from './chat';
import { Timeline } from './timeline';

interface Place {
  agentName: string;
  folder: string | null;
}

/** Lends tasks a chat that is neither shown nor stored. */
export class HiddenChats {
  private readonly lent = new Set<Chat>();

  constructor(private readonly host: ChatHost) {}

  lend<T>(place: Place, task: (chat: Chat) => Promise<T>): Promise<T> {
    return this.run(this.host, place, task);
  }

  /** In a folder of our own making, for an agent that is only to answer: we write and run nothing for it. */
  lendMute<T>(place: Place, task: (chat: Chat) => Promise<T>): Promise<T> {
    const hasFolder = (folder: string): boolean => folder === place.folder;
    const host = {
      ...this.host,
      hasFolder,
      hasFolderNow: hasFolder,
      offersTools: () => false,
      openFolders: () => [],
      onlyAnswers: true,
    };
    return this.run(host, place, task);
  }

  /** Starts the agent of a deleted chat for as long as it takes to delete its sessions too. */
  async deleteSessions({ identity, connection }: ChatStatus): Promise<void> {
    const ids = [connection.sessionId ?? [], ...connection.formerSessionIds].flat();
    if (!connection.deletesSessions || ids.length === 0 || !this.host.hasFolderNow(identity.folder ?? '')) return;
    await this.lend(identity, async ({ link }) => {
      const agent = await link.started();
      await Promise.all(ids.map((id) => agent.deleteSession(id)));
    });
  }

  async dispose(): Promise<void> {
    await Promise.allSettled([...this.lent].map((chat) => chat.dispose()));
  }

  private async run<T>(host: ChatHost, { agentName, folder }: Place, task: (chat: Chat) => Promise<T>): Promise<T> {
    const state = new ChatState(initialStatus(agentName, folder));
    const { timeline, slices } = Timeline.open(state, host.services.redactor.mask);
    const journal = { journal: new Journal(), persist: () => Promise.resolve(), otherChats: () => Promise.resolve([]) };
    const chat = new Chat(randomUUID(), timeline, slices, journal, host);
    chat.decisions.refuseAll();
    this.lent.add(chat);
    try {
      return await task(chat);
    } finally {
      await chat.dispose();
      this.lent.delete(chat);
    }
  }
}
