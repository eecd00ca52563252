import type { Providers } from '../agent/providers';
import type { AgentSession } from '../api/history';
import type { Redactor } from '../base/redactor';
import { titleOf } from '../model/status/summary';
import { toMarkdown } from '../model/text/markdown-export';
import { recapOf } from '../model/text/recap';
import { snippetIn } from '../model/text/search';
import type { ChatState } from '../model/transcript/chat-state';
import { standing } from '../model/transcript/rewound';
import type { Chat } from './chat';
import type { Chats } from './chats';
import { HiddenChats } from './hidden-chats';
import type { ChatStore, StoredChat } from './store/chat-store';
import { Timeline } from './timeline';

/** All chats, open or stored. Only `foreignSessions` and `delete` can start an agent. */
export class History {
  constructor(
    private readonly chats: Chats,
    private readonly store: ChatStore,
    private readonly redactor: Redactor,
    private readonly providers: Providers,
    private readonly hidden: HiddenChats,
  ) {}

  async list(): Promise<StoredChat[]> {
    await this.chats.flush();
    const { mask } = this.redactor;
    return (await this.store.list()).map((chat) => ({
      ...chat,
      title: chat.title && mask.shortened(chat.title),
      draft: mask.shortened(chat.draft),
    }));
  }

  /** The passage of a chat that holds a text, or else one of its words if the chat has them all. */
  async snippet(id: string, text: string): Promise<string | undefined> {
    if (!this.chats.get(id) && !(await this.store.mayHold(id, text.split(/\s+/)).catch(() => false))) return undefined;
    const state = await this.stateOf(id).catch(() => undefined);
    return state && snippetIn(state, text);
  }

  async foreignSessions(through: Chat, folders: string[]): Promise<AgentSession[]> {
    const { agentName } = through.status.identity;
    const listed = await Promise.all(
      folders.map(async (folder) =>
        (await through.link.listSessions(folder)).map((session) => ({ ...session, agentName, folder })),
      ),
    );
    const ours = [...(await this.store.list()), ...this.chats.all.map(({ status }) => status.connection)];
    const known = new Set(ours.flatMap(({ sessionId, formerSessionIds }) => [sessionId, ...formerSessionIds]));
    for (const { link } of this.chats.all) known.add(link.sessionId ?? null);
    return this.store.withoutDeleted(listed.flat().filter(({ sessionId }) => !known.has(sessionId)));
  }

  /** Its transcript comes from the agent, when the chat connects. */
  adopt({ sessionId, title, agentName, folder, updatedAt }: AgentSession): Chat {
    return this.chats.create({ sessionId, title: title ?? null, agentName, folder }, updatedAt);
  }

  async rename(id: string, title: string): Promise<void> {
    const chat = this.chats.get(id);
    if (chat && !chat.status.storage.elsewhere) chat.rename(title);
    else await this.store.rename(id, this.redactor.mask.text(title));
  }

  async delete(id: string): Promise<void> {
    const chat = this.chats.get(id);
    const state = await this.stateOf(id).catch(() => undefined);
    if (chat) await this.chats.close(chat);
    if (await this.store.has(id)) await this.store.delete(id);
    if (state) await this.hidden.deleteSessions(state.status);
  }

  async markdown(id: string): Promise<{ title: string; text: string }> {
    const state = await this.stateOf(id);
    const { identity } = state.status;
    await this.providers.named(identity.agentName).learnSecrets?.(identity.folder);
    const forSharing = this.redactor.forSharing.sparing(() => identity.folder);
    const title = forSharing.shortened(titleOf(identity));
    const entries = forSharing.deep(state.range().entries);
    return { title, text: `# ${title}\n\n${toMarkdown(entries)}\n` };
  }

  async recapOf(id: string): Promise<string> {
    const state = await this.stateOf(id);
    return recapOf(standing(state, state.range().entries));
  }

  async stateOf(id: string): Promise<ChatState> {
    const open = this.chats.get(id);
    if (open) return open.timeline.state;
    const { timeline } = Timeline.open((await this.store.read(id)).state, this.redactor.mask);
    timeline.maskAgain();
    return timeline.state;
  }
}
