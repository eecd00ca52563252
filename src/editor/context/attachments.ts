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
  const lines = first === last ? first : `${first}-${last}`;
  const [text, cell] = [document.getText(range), cellOf(document)];
  const uri = fileOf(document);
  const path = uri.scheme === 'file' ? uri.fsPath : undefined;
  // The lines of a cell are not those of the notebook's file.
  return cell
    ? { ...textAttachment(t('{0}, cell {1}:{2}', basename(uri.path), cell.index + 1, lines), text), path }
    : { ...textAttachment(`${basename(uri.path)}:${lines}`, text), path, line: first };
}

export function cellOf(document: vscode.TextDocument): vscode.NotebookCell | undefined {
  if (document.uri.scheme !== 'vscode-notebook-cell') return undefined;
  return vscode.workspace.notebookDocuments.flatMap((one) => one.getCells()).find((cell) => cell.document === document);
}

/** That of a cell is its notebook. */
export function fileOf(document: vscode.TextDocument): vscode.Uri {
  return (cellOf(document)?.notebook ?? document).uri;
}

export function wholeOf(document: vscode.TextDocument): vscode.Range {
  return document.validateRange(new vscode.Range(0, 0, document.lineCount, 0));
}

export function selectedCells(editor: vscode.NotebookEditor | undefined): vscode.TextDocument[] {
  return editor?.selections.flatMap((range) => editor.notebook.getCells(range)).map(({ document }) => document) ?? [];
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
