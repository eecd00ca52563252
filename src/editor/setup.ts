import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../chat/chat';
import type { Chats } from '../chat/chats';
import type { TerminalRunner } from '../chat/sign-in';
import type { Blocker } from '../model/status';
import type { Credentials } from './credentials';
import { affectsLaunch, saveCliPath } from './settings';

const INSTALL_GUIDE = 'https://cursor.com/docs/cli/installation';

/** What the user does to get an agent running. Each step then releases the chats that were waiting for it. */
export class Setup {
  constructor(
    private readonly chats: Chats,
    private readonly credentials: Credentials,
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

  async clearCredentials(): Promise<void> {
    await this.credentials.clear();
    // A running agent still has them in its environment; one that is in a turn is replaced after it.
    const idle = this.chats.all.filter(({ status }) => status.phase === 'idle' && !status.blocker);
    await Promise.all(idle.map(({ link }) => link.stop()));
    this.retryBlocked('signIn', 'endpoint');
    void vscode.window.showInformationMessage(
      t("The stored API key and auth token are gone. A login made with Cursor's CLI is not affected."),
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

/** The program is the terminal's own process, so no shell reads its path or arguments. */
export const runInTerminal: TerminalRunner = ({ command, args, env }, cancelled) => {
  const terminal = vscode.window.createTerminal({
    name: t('Cursor Sign-In'),
    shellPath: command,
    shellArgs: args,
    env,
    isTransient: true,
  });
  terminal.show();
  cancelled.addEventListener('abort', () => terminal.dispose());
  return new Promise((resolve) => {
    const listener = vscode.window.onDidCloseTerminal((closed) => {
      if (closed !== terminal) return;
      listener.dispose();
      resolve(closed.exitStatus?.reason === vscode.TerminalExitReason.Process ? closed.exitStatus.code : undefined);
    });
  });
};
