// All chats, open or stored.
import type { Chat } from './conversation';

export interface History {
  /** The newest first. */
  list(): Promise<ListedChat[]>;
  /** The passage of a chat that holds a text, or else one of its words if the chat has them all. */
  snippet(id: string, text: string): Promise<string | undefined>;
  /** The sessions that an agent has and we do not. Without `mayStart`, undefined unless an agent is running. */
  agentSessions(mayStart: boolean): Promise<AgentSession[]> | undefined;
  /** `match` is what of a search's text can be found in it. */
  open(chosen: ListedChat | AgentSession, searched: string): Promise<{ chat: Chat; match?: string }>;
  rename(id: string, title: string): Promise<void>;
  delete(id: string): Promise<void>;
  markdown(id: string): Promise<{ title: string; text: string }>;
}

export interface ListedChat {
  id: string;
  title: string | null;
  /** The start of the draft, for a chat that has no title yet. */
  draft: string;
  folder: string | null;
  projectRoot: string | null;
  updatedAt: string;
}

export interface AgentSession {
  sessionId: string;
  title?: string | null;
  updatedAt?: Date;
  agentName: string;
  folder: string;
}
