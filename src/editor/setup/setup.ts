import { isDeepStrictEqual } from 'node:util';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Verdicts } from '../../agent/cursor/config/project-rules';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import type { Blocker } from '../../model/status';
import type { Credentials } from '../cursor/credentials';
import { affectsLaunch, saveCliPath } from '../settings';
import { plain } from '../ui/plain';
import type { AgentSecrets } from './agent-secrets';

export const INSTALL_GUIDE = 'https://cursor.com/docs/cli/installation';

/** What the user does to get an agent running. Each step then releases the chats that were waiting for it. */
export class Setup {
  constructor(
    private readonly chats: Chats,
    private readonly credentials: Credentials,
    private readonly agentSecrets: AgentSecrets,
    private readonly verdicts: Verdicts,
  ) {}

  watchSettings(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (affectsLaunch(event)) this.retryBlocked('cliMissing', 'endpoint', 'signIn');
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.retryBlocked('folderNotOpen')),
    );
  }

  /** Resolves to whether the user gave one. */
  async setCredential(kind: 'apiKey' | 'authToken'): Promise<boolean> {
    if (!(await this.credentials.ask(kind))) return false;
    vscode.window.setStatusBarMessage(t('Cursor ACP: credential saved'), 4000);
    this.retryBlocked('signIn');
    return true;
  }

  /** Resolves to whether the user gave one. */
  async setAgentSecret(agentName: string | undefined): Promise<boolean> {
    if (agentName === undefined || !(await this.agentSecrets.ask(agentName))) return false;
    vscode.window.setStatusBarMessage(t('Cursor ACP: credential saved'), 4000);
    this.retryBlocked('signIn');
    return true;
  }

  async signOut(chat: Chat): Promise<void> {
    const { agentName, phase } = chat.status;
    if (phase !== 'idle') throw new Error(t('The agent is still working. Stop it, or wait for the turn to end.'));
    const detail = t(
      'This ends its login for every program on this machine. A stored key stays until you use Clear Credentials.',
    );
    const question = t('Sign out of {0}?', plain(agentName));
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, t('Sign Out')))) return;
    await chat.link.signOut();
    await this.chats.renewAgents(agentName);
    void vscode.window.showInformationMessage(t('Signed out of {0}.', plain(agentName)));
  }

  /** `rules` are those that the user saw, which must be the ones in question. */
  async judgeProjectRules({ status: { blocker, folder } }: Chat, rules: string[], accepted: boolean): Promise<void> {
    if (blocker?.kind !== 'projectRules' || folder === null || !isDeepStrictEqual(blocker.rules, rules)) return;
    await this.verdicts.set(folder, { rules, denies: blocker.denies, accepted });
    this.retryBlocked('projectRules');
  }

  async clearCredentials(): Promise<void> {
    await Promise.all([this.credentials.clear(), this.agentSecrets.clear()]);
    // A running agent still has them in its environment.
    await Promise.all(this.chats.all.flatMap(({ link }) => (link.holdsSecrets ? [link.renew()] : [])));
    this.retryBlocked('signIn', 'endpoint');
    void vscode.window.showInformationMessage(
      t("The stored keys, tokens and agent secrets are gone. A login made with Cursor's CLI is not affected."),
    );
  }

  async approveEndpoint({ status: { blocker } }: Chat, endpoint: string): Promise<void> {
    if (blocker?.kind !== 'endpoint' || blocker.endpoint !== endpoint) return;
    await this.credentials.approve(endpoint);
    this.retryBlocked('endpoint');
  }

  /** Resolves to whether the user chose a file. */
  async locateCli(): Promise<boolean> {
    const picked = await vscode.window.showOpenDialog({
      title: t("Locate Cursor's CLI"),
      openLabel: t('Use This Program'),
    });
    if (picked?.[0]) await saveCliPath(picked[0].fsPath);
    return picked !== undefined;
  }

  async openInstallGuide(): Promise<void> {
    await vscode.env.openExternal(vscode.Uri.parse(INSTALL_GUIDE));
  }

  private retryBlocked(...kinds: Blocker['kind'][]): void {
    for (const chat of this.chats.all) if (kinds.some((kind) => kind === chat.status.blocker?.kind)) chat.retry();
  }
}
