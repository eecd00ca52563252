// Getting an agent to run.
import type { Chat } from './conversation';

export interface Setup {
  /** The command is missing from a configured one that is not valid. */
  agents(): { builtIn: readonly { name: string }[]; configured: { name: string; command?: string }[] };
  /** Looks for each on this machine, and starts none. */
  knownAgents(): Promise<KnownAgent[]>;
  /** Starts a command in the home folder, and fails with the reason unless it answers in ACP. */
  tryAgent(name: string, agent: AgentCommand, stop: AbortSignal): Promise<void>;
  /** The files that guide an agent in a chat's folder, and then those in the home folder. */
  instructions(chat: Chat): Promise<Instruction[]>;
  /** Resolves to its path. A file that is there already stays as it is. */
  createInstruction(chat: Chat, wanted: NewInstruction): Promise<string>;
  /** Tries each thing that a chat needs, and sends no prompt. */
  check(like: Chat, onFinding: (finding: Finding) => void, stop: AbortSignal): Promise<void>;
  /** Hides every secret that is known. */
  maskForSharing(text: string): string;
  signOut(chat: Chat): Promise<void>;
  /** Releases the chats that were waiting for it. */
  noteChange(change: SetupChange): Promise<void>;
}

export interface AgentCommand {
  command: string;
  args: string[];
}

export interface KnownAgent {
  name: string;
  /** Missing if it is not installed. */
  command?: string;
  args: string[];
  install: string;
  /** The variable in which it takes an API key. */
  secret?: string;
}

export interface NewInstruction {
  /** A guide is an `AGENTS.md`, or one agent's own file of that kind. */
  kind: 'guide' | 'rule' | 'command' | 'skill';
  scope: 'project' | 'home';
  name: string;
}

export interface Instruction extends NewInstruction {
  path: string;
  /** From the project or the home folder. */
  shortPath: string;
  description: string;
  /** Why the agent will not use it as its author may think. */
  caveat?: string;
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
