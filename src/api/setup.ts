// Getting an agent to run.
import type { Chat } from './conversation';

export interface Setup {
  /** The command is missing from a configured one that is not valid. */
  agents(): { builtIn: readonly { name: string }[]; configured: { name: string; command?: string }[] };
  /** Tries each thing that a chat needs, and sends no prompt. */
  check(like: Chat, onFinding: (finding: Finding) => void, stop: AbortSignal): Promise<void>;
  /** Hides every secret that is known. */
  maskForSharing(text: string): string;
  signOut(chat: Chat): Promise<void>;
  /** Releases the chats that were waiting for it. */
  noteChange(change: SetupChange): Promise<void>;
}

/** `secrets` is any change in the secret storage, also another window's. */
export type SetupChange =
  'credentialStored' | 'credentialRemoved' | 'secrets' | 'launchSettings' | 'folders' | 'ignoredCopies';

export interface Finding {
  subject: string;
  ok: boolean;
  /** It works, but not as the user may think. */
  caution?: 'warning' | 'info';
  text: string;
  remedy?: 'install' | 'chat' | 'logs' | 'settings' | 'git' | 'mcp';
}
