// The part of the set-up that is Cursor's alone.
import type { Event } from '../../base/emitter';
import type { BrokenConfig } from '../../files/config-file';
import type { Chat } from '../conversation';

export interface CursorSetup {
  readonly onStepReached: Event<'hasFoundCli' | 'hasSignedIn'>;
  /** Cursor notices this only when it restarts. Without `restart`, none is running. */
  readonly onMcpNews: Event<{ news: McpNews; restart?: () => Promise<void> }>;
  /** Fails unless the file answers as Cursor's CLI. */
  tryProgram(file: string): Promise<string>;
  /** `endpoint` and `rules` are as the user saw them, and must be the ones in question. */
  approveEndpoint(chat: Chat, endpoint: string): Promise<void>;
  judgeProjectRules(chat: Chat, rules: string[], accepted: boolean): Promise<void>;
  mcpFilesFor(chat: Chat): Promise<{ project?: McpFile; user: McpFile }>;
  savedRulesFor(chat: Chat): Promise<SavedRules>;
}

export type McpNews = { type: 'changed'; path: string } | { type: 'approved' | 'loggedIn'; name: string };

export type Approval = 'approved' | 'unapproved' | 'unknown';

export interface McpFile {
  path: string;
  servers: McpServer[] | BrokenConfig;
  /** Of a project's servers. Asking starts the CLI. */
  approvals?: () => Promise<(name: string) => Approval>;
}

export interface McpServer {
  name: string;
  transport: string;
  /** The command line that it runs, or its address, masked. */
  target: string;
  /** The names of the variables, headers and files that it sets or reads. */
  variables: string[];
  approve(): Promise<void>;
  logIn(): Promise<void>;
}

export interface SavedRules {
  global: RulesFile;
  project: RulesFile[];
  /** What the user said to the project's. */
  verdict?: { accepted: boolean; forget(): Promise<void> };
}

export interface RulesFile {
  path: string;
  rules: SavedRule[] | BrokenConfig;
}

export interface SavedRule {
  kind: 'allow' | 'deny';
  text: string;
  /** Resolves to whether a chat that is working still has it. */
  revoke(): Promise<boolean>;
}

export interface CursorPorts {
  credentials: {
    read(): Promise<{ apiKey?: string; authToken?: string }>;
    isApproved(endpoint: string): boolean;
    approve(endpoint: string): Promise<void>;
  };
  projectVerdicts: {
    get(folder: string): Verdict | undefined;
    set(folder: string, verdict: Verdict | undefined): Promise<void>;
  };
}

/** What the user said to a repository's allow rules. A file that cannot be read stands for its rules by its path. */
export interface Verdict {
  rules: string[];
  /** Losing one of these widens the allow rules too. */
  denies: string[];
  accepted: boolean;
}
