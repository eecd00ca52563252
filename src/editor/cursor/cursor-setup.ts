import { isDeepStrictEqual } from 'node:util';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Verdicts } from '../../agent/cursor/config/project-rules';
import type { Chat } from '../../chat/chat';
import type { Core } from '../../core';
import { saveCliPath } from '../settings';
import type { BuiltInSetup, CredentialKind } from '../setup/built-in-setup';
import type { Setup } from '../setup/setup';
import { reachStep } from '../setup/walkthrough';
import { plain } from '../ui/plain';
import { trustedFolderOf } from '../workspace';
import type { Credentials } from './credentials';
import { McpServers } from './mcp-servers';
import { McpWatch } from './mcp-watch';
import { SavedPermissions } from './saved-permissions';

const INSTALL_GUIDE = 'https://cursor.com/docs/cli/installation';

/** What the editor offers for Cursor alone. */
export class CursorSetup implements BuiltInSetup, vscode.Disposable {
  private readonly cursor: Core['cursor'];
  private readonly mcpWatch: McpWatch;
  private readonly mcpServers: McpServers;
  private readonly savedPermissions: SavedPermissions;

  constructor(
    { chats, cursor, services }: Core,
    private readonly setup: Setup,
    private readonly credentials: Credentials,
    private readonly verdicts: Verdicts,
  ) {
    this.cursor = cursor;
    this.mcpWatch = new McpWatch(chats, cursor, services);
    this.mcpServers = new McpServers(cursor, this.mcpWatch, services);
    this.savedPermissions = new SavedPermissions(chats, cursor, verdicts);
    chats.onSessionOpen(({ link }) => {
      if (link.provider === cursor) ['hasFoundCli', 'hasSignedIn'].forEach(reachStep);
    });
    chats.onStatus(({ chat, change }) => {
      if (chat.link.provider === cursor && change.conversation?.blocker?.kind === 'signIn') reachStep('hasFoundCli');
    });
  }

  setCredential(kind: CredentialKind): Promise<boolean> {
    return this.setup.storeCredential(() => this.credentials.ask(kind));
  }

  async removeCredential(kind: CredentialKind): Promise<void> {
    await this.credentials.remove(kind);
    await this.setup.onCredentialRemoved();
  }

  async approveEndpoint({ conversation: { blocker }, timeline }: Chat, endpoint: string): Promise<void> {
    if (blocker?.kind !== 'endpoint' || timeline.mask.text(blocker.endpoint) !== endpoint) return;
    await this.credentials.approve(blocker.endpoint);
    this.setup.retryBlocked('endpoint');
  }

  async judgeProjectRules(
    { conversation: { blocker }, timeline }: Chat,
    rules: string[],
    accepted: boolean,
  ): Promise<void> {
    const { folder } = timeline.status.identity;
    if (blocker?.kind !== 'projectRules' || folder === null) return;
    if (!isDeepStrictEqual(timeline.mask.deep(blocker.rules), rules)) return;
    await this.verdicts.set(folder, { rules: blocker.rules, denies: blocker.denies, accepted });
    this.setup.retryBlocked('projectRules');
  }

  async locateCli(): Promise<boolean> {
    const picked = await vscode.window.showOpenDialog({
      title: t("Locate Cursor's CLI"),
      openLabel: t('Use This Program'),
    });
    const file = picked?.[0]?.fsPath;
    if (file === undefined) return false;
    const progress = { location: vscode.ProgressLocation.Notification, title: t('Trying {0}…', plain(file)) };
    await vscode.window.withProgress(progress, () => this.cursor.tryProgram(file));
    await saveCliPath(file);
    return true;
  }

  async openInstallGuide(): Promise<void> {
    await vscode.env.openExternal(vscode.Uri.parse(INSTALL_GUIDE));
  }

  showMcpServers(chat: Chat): Promise<void> {
    return this.mcpServers.show(trustedFolderOf(chat));
  }

  showSavedPermissions(chat: Chat): Promise<void> {
    return this.savedPermissions.show(chat);
  }

  dispose(): void {
    this.mcpWatch.dispose();
  }
}
