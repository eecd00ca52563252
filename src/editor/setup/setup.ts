import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../chat/chat';
import type { Core } from '../../core';
import type { Blocker } from '../../model/blocker';
import { isBusy } from '../../model/status';
import { affectsLaunch } from '../settings';
import { plain } from '../ui/plain';
import type { AgentSecrets } from './agent-secrets';

/** What the user does to get an agent running. Each step then releases the chats that were waiting for it. */
export class Setup {
  constructor(
    private readonly core: Core,
    private readonly agentSecrets: AgentSecrets,
    private readonly builtInCredentials: { clear(): Promise<void> },
  ) {}

  watch(secrets: vscode.SecretStorage): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (affectsLaunch(event)) this.retryBlocked('cliMissing', 'endpoint', 'signIn');
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.retryBlocked('folderNotOpen')),
      // Also one that another window has stored.
      secrets.onDidChange(() => this.core.learnSecrets()),
    );
  }

  /** Resolves to whether the user gave one. */
  async setAgentSecret(agentName: string | undefined): Promise<boolean> {
    return agentName !== undefined && this.storeCredential(() => this.agentSecrets.ask(agentName));
  }

  /** `ask` resolves to whether the user gave one, and so does this. */
  async storeCredential(ask: () => Promise<boolean>): Promise<boolean> {
    if (!(await ask())) return false;
    await this.core.learnSecrets();
    vscode.window.setStatusBarMessage(t('Cursor ACP: credential saved'), 4000);
    this.retryBlocked('signIn');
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
    await chat.link.signOut();
    await this.core.chats.renewAgents(agentName);
    void vscode.window.showInformationMessage(t('Signed out of {0}.', plain(agentName)));
  }

  async clearCredentials(): Promise<void> {
    await Promise.all([this.builtInCredentials.clear(), this.agentSecrets.clear()]);
    await this.onCredentialRemoved();
    void vscode.window.showInformationMessage(
      t("The stored keys, tokens and agent secrets are gone. A login made with Cursor's CLI is not affected."),
    );
  }

  /** A running agent still has it in its environment. */
  async onCredentialRemoved(): Promise<void> {
    await Promise.all(this.core.chats.all.flatMap(({ link }) => (link.holdsSecrets ? [link.renew()] : [])));
    this.retryBlocked('signIn', 'endpoint');
  }

  retryBlocked(...kinds: Blocker['kind'][]): void {
    for (const chat of this.core.chats.all)
      if (kinds.some((kind) => kind === chat.conversation.blocker?.kind)) chat.retry();
  }
}
