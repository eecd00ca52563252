import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../api/conversation';
import type { Setup } from '../../api/setup';
import { isBusy } from '../../model/status/status';
import { affectsLaunch, onSettingChange } from '../settings';
import { plain } from '../ui/plain';
import type { AgentSecrets } from './agent-secrets';

/** What the user does to get an agent running. Each step then releases the chats that were waiting for it. */
export class SignInActions {
  constructor(
    private readonly setup: Setup,
    private readonly agentSecrets: AgentSecrets,
    private readonly builtInCredentials: { clear(): Promise<void> },
  ) {}

  watch(secrets: vscode.SecretStorage): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (affectsLaunch(event)) void this.setup.noteChange('launchSettings');
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.setup.noteChange('folders')),
      // Also one that another window has stored.
      secrets.onDidChange(() => this.setup.noteChange('secrets')),
      onSettingChange('copyIgnoredFiles', () => void this.setup.noteChange('ignoredCopies')),
    );
  }

  /** Resolves to whether the user gave one. */
  async setAgentSecret(agentName: string | undefined): Promise<boolean> {
    if (agentName === undefined) return false;
    const known = (await this.setup.knownAgents()).find(({ name }) => name === agentName);
    return this.storeCredential(() => this.agentSecrets.ask(agentName, known?.secret));
  }

  /** `ask` resolves to whether the user gave one, and so does this. */
  async storeCredential(ask: () => Promise<boolean>): Promise<boolean> {
    if (!(await ask())) return false;
    await this.setup.noteChange('credentialStored');
    vscode.window.setStatusBarMessage(t('Cursor ACP: credential saved'), 4000);
    return true;
  }

  async signOut(chat: Chat): Promise<void> {
    const { agentName } = chat.status.identity;
    if (isBusy(chat.status.conversation))
      throw new Error(t('The agent is still working. Stop it, or wait for the turn to end.'));
    const detail = t(
      'This ends its login for every program on this machine. A stored key stays until you use Clear Credentials.',
    );
    const question = t('Sign out of {0}?', plain(agentName));
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, t('Sign Out')))) return;
    await this.setup.signOut(chat);
    void vscode.window.showInformationMessage(t('Signed out of {0}.', plain(agentName)));
  }

  async clearCredentials(): Promise<void> {
    await Promise.all([this.builtInCredentials.clear(), this.agentSecrets.clear()]);
    await this.setup.noteChange('credentialRemoved');
    void vscode.window.showInformationMessage(
      t("The stored keys, tokens and agent secrets are gone. A login made with Cursor's CLI is not affected."),
    );
  }
}
