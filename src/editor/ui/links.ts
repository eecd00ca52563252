import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import { resolvePath, statOrUndefined } from '../../files/paths';
import { linkKind, type FileTarget } from '../../model/text/links';
import { plain } from './plain';

interface Found {
  uri: vscode.Uri;
  line?: number;
  column?: number;
  isFolder: boolean;
}

async function findFile(folder: string | null, targets: FileTarget[]): Promise<Found | undefined> {
  for (const { path, ...place } of targets) {
    const file = resolvePath(folder, path);
    const stats = await statOrUndefined(file);
    if (stats) return { uri: vscode.Uri.file(file), ...place, isFolder: stats.isDirectory() };
  }
  return undefined;
}

export async function openLink(conversations: Conversations, chat: Chat, href: string): Promise<void> {
  const kind = linkKind(href);
  if (kind === 'web') await vscode.env.openExternal(vscode.Uri.parse(href));
  if (kind === 'file') await openFile(chat.status.identity.folder, await conversations.targetsOf(chat, href));
}

/** Opens the first of the targets that exists. */
export async function openFile(folder: string | null, targets: FileTarget[]): Promise<void> {
  const found = await findFile(folder, targets);
  if (!found) {
    void vscode.window.showWarningMessage(t('{0} does not exist.', plain(targets[0]?.path ?? '')));
  } else if (found.isFolder) {
    await vscode.commands.executeCommand('revealInExplorer', found.uri);
  } else {
    const place = new vscode.Position(Math.max(1, found.line ?? 1) - 1, Math.max(1, found.column ?? 1) - 1);
    const selection = found.line === undefined ? undefined : new vscode.Range(place, place);
    await vscode.commands.executeCommand('vscode.open', found.uri, { selection });
  }
}
