import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { readFile, stat } from '../../base/fs';
import type { Chat } from '../../chat/chat';
import type { ChatStore } from '../../chat/store/chat-store';
import type { Attachment } from '../../model/entries';
import { imageTooLarge, MAX_IMAGE_BYTES } from '../../model/limits';
import { IMAGE_NAME } from '../ui/images';

/** The types that models take, by their first bytes in hex. A file's name proves nothing. */
const IMAGE_TYPES = Object.entries({
  png: /^89504e47/,
  jpeg: /^ffd8ff/,
  gif: /^47494638/,
  webp: /^52494646.{8}57454250/,
});

export function textAttachment(label: string, text: string): Attachment & { kind: 'text' } {
  return { id: randomUUID(), kind: 'text', label, text };
}

export function linkAttachment(kind: 'file' | 'folder', path: string): Attachment {
  return { id: randomUUID(), kind, label: basename(path), path };
}

/** Takes the text from the editor, saved or not. */
export function rangeAttachment(document: vscode.TextDocument, range: vscode.Range): Attachment & { kind: 'text' } {
  const first = range.start.line + 1;
  const last = Math.max(first, range.end.line + (range.end.character > 0 ? 1 : 0));
  const label = `${basename(document.uri.path)}:${first === last ? first : `${first}-${last}`}`;
  const path = document.uri.scheme === 'file' ? document.uri.fsPath : undefined;
  return { ...textAttachment(label, document.getText(range)), path, line: first };
}

/** Attaches files and pictures to a chat's draft. A picture is copied, so that the chat keeps it. */
export class FileAttacher {
  constructor(private readonly store: ChatStore) {}

  attachImage(chat: Chat, name: string, bytes: Buffer): Promise<boolean> {
    return chat.draft.attach(() => this.image(chat, name, bytes));
  }

  attachUris(chat: Chat, uris: readonly vscode.Uri[]): Promise<boolean> {
    return chat.draft.attach(...uris.map((uri) => () => this.file(chat, uri)));
  }

  /** Resolves to whether the user chose any. */
  async pick(chat: Chat): Promise<boolean> {
    const { folder } = chat.status.identity;
    const uris = await vscode.window.showOpenDialog({
      title: t('Attach Files or Images'),
      openLabel: t('Attach'),
      canSelectMany: true,
      defaultUri: folder === null ? undefined : vscode.Uri.file(folder),
    });
    if (uris) await this.attachUris(chat, uris);
    return uris !== undefined;
  }

  private async file(chat: Chat, uri: vscode.Uri): Promise<Attachment> {
    // The page sees the files of a remote workspace under their remote address.
    const path = uri.scheme === 'vscode-remote' ? vscode.Uri.file(uri.path).fsPath : uri.fsPath;
    const stats = ['file', 'vscode-remote'].includes(uri.scheme) && (await stat(path).catch(() => undefined));
    if (!stats) throw new Error(t('{0} is not a file that the agent can read.', uri.toString(true)));
    if (stats.isDirectory()) return linkAttachment('folder', path);
    if (!IMAGE_NAME.test(path) || !stats.isFile()) return linkAttachment('file', path);
    if (stats.size > MAX_IMAGE_BYTES) throw new Error(imageTooLarge(basename(path)));
    return this.image(chat, basename(path), await readFile(path));
  }

  private async image(chat: Chat, label: string, bytes: Buffer): Promise<Attachment> {
    const [type] = IMAGE_TYPES.find(([, start]) => start.test(bytes.toString('hex', 0, 12))) ?? [];
    if (bytes.length > MAX_IMAGE_BYTES) throw new Error(imageTooLarge(label));
    if (!type) throw new Error(t('{0} is not a PNG, JPEG, GIF or WebP image.', label));
    chat.draft.assertTakesImages();
    const path = await this.store.saveImage(chat.id, bytes, type);
    return { id: randomUUID(), kind: 'image', label, path, mimeType: `image/${type}` };
  }
}
