import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../api/conversation';
import type { CursorSetup } from '../../api/cursor/setup';
import type { Features } from '../../api/features';
import { saveSetting } from '../settings';
import type { BuiltInSetup, CredentialKind } from '../setup/built-in-setup';
import { SignInActions } from '../setup/sign-in-actions';
import { reachStep } from '../setup/walkthrough';
import { plain } from '../ui/plain';
import type { Credentials } from './credentials';
import { offerRestart, showMcpServers } from './mcp-servers';
import { showSavedPermissions } from './saved-permissions';

const INSTALL_GUIDE = 'https://cursor.com/docs/cli/installation';

/** What the editor offers for Cursor alone. */
export class CursorActions implements BuiltInSetup {
  constructor(
    private readonly features: Features,
    private readonly cursor: CursorSetup,
    private readonly signIn: SignInActions,
    private readonly credentials: Credentials,
  ) {
    cursor.onStepReached(reachStep);
    cursor.onMcpNews(({ news, restart }) => offerRestart(news, restart, features.log));
  }

  setCredential(kind: CredentialKind): Promise<boolean> {
    return this.signIn.storeCredential(() => this.credentials.ask(kind));
  }

  async removeCredential(kind: CredentialKind): Promise<void> {
    await this.credentials.remove(kind);
    await this.features.setup.noteChange('credentialRemoved');
  }

  approveEndpoint(chat: Chat, endpoint: string): Promise<void> {
    return this.cursor.approveEndpoint(chat, endpoint);
  }

  judgeProjectRules(chat: Chat, rules: string[], accepted: boolean): Promise<void> {
    return this.cursor.judgeProjectRules(chat, rules, accepted);
  }

  async locateCli(): Promise<boolean> {
    const picked = await vscode.window.showOpenDialog({
      title: t("Locate Cursor's CLI"),
      openLabel: t('Use This Program'),
    });
    const file = picked?.[0]?.fsPath;
    if (file === undefined) return false;
    const progress = { location: vscode.ProgressLocation.Notification, title: t('Trying {0}…', plain(file)) };
    await saveSetting('cliPath', await vscode.window.withProgress(progress, () => this.cursor.tryProgram(file)));
    return true;
  }

  async openInstallGuide(): Promise<void> {
    await vscode.env.openExternal(vscode.Uri.parse(INSTALL_GUIDE));
  }

  async showMcpServers(chat: Chat): Promise<void> {
    await showMcpServers(await this.cursor.mcpFilesFor(chat));
  }

  showSavedPermissions(chat: Chat): Promise<void> {
    return showSavedPermissions(this.features.conversations, this.cursor, chat);
  }
}
