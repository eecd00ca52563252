import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import { textAttachment } from '../../model/message/attached';
import type { Attachment } from '../../model/transcript/entries';

/** Takes the text from the editor, saved or not. */
export function rangeAttachment(document: vscode.TextDocument, range: vscode.Range): Attachment & { kind: 'text' } {
  const first = range.start.line + 1;
  const last = Math.max(first, range.end.line + (range.end.character > 0 ? 1 : 0));
  const label = `${basename(document.uri.path)}:${first === last ? first : `${first}-${last}`}`;
  const path = document.uri.scheme === 'file' ? document.uri.fsPath : undefined;
  return { ...textAttachment(label, document.getText(range)), path, line: first };
}

export function attachUris(conversations: Conversations, chat: Chat, uris: readonly vscode.Uri[]): Promise<void> {
  return conversations.attach(chat, ...uris.map((uri) => () => pathOf(uri)));
}

/** Resolves to whether the user chose any. */
export async function pickAttachments(conversations: Conversations, chat: Chat): Promise<boolean> {
  const { folder } = chat.status.identity;
  const uris = await vscode.window.showOpenDialog({
    title: t('Attach Files or Images'),
    openLabel: t('Attach'),
    canSelectMany: true,
    defaultUri: folder === null ? undefined : vscode.Uri.file(folder),
  });
  if (uris) await attachUris(conversations, chat, uris);
  return uris !== undefined;
}

function pathOf(uri: vscode.Uri): string {
  // The page sees the files of a remote workspace under their remote address.
  if (uri.scheme === 'vscode-remote') return vscode.Uri.file(uri.path).fsPath;
  if (uri.scheme !== 'file') throw new Error(t('{0} is not a file that the agent can read.', uri.toString(true)));
  return uri.fsPath;
}
