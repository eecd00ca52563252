import type { Chat } from '../../api/conversation';

export type CredentialKind = 'apiKey' | 'authToken';

/** The steps that blockers, notices and commands offer for the built-in agent. */
export interface BuiltInSetup {
  /** Resolves to whether the user gave one. */
  setCredential(kind: CredentialKind): Promise<boolean>;
  removeCredential(kind: CredentialKind): Promise<void>;
  /** `endpoint` and `rules` are as the user saw them, and must be the ones in question. */
  approveEndpoint(chat: Chat, endpoint: string): Promise<void>;
  judgeProjectRules(chat: Chat, rules: string[], accepted: boolean): Promise<void>;
  /** Resolves to whether the user chose a file. */
  locateCli(): Promise<boolean>;
  openInstallGuide(): Promise<void>;
  showMcpServers(chat: Chat): Promise<void>;
  showSavedPermissions(chat: Chat): Promise<void>;
}
