import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import { readFile } from '../../base/fs';
import type { Chat } from '../../chat/chat';
import { ChatStore } from '../../chat/store/chat-store';
import { statOrUndefined } from '../../files/paths';
import { linkAttachment } from '../../model/message/attached';
import { IMAGE_NAME, imageTooLarge, MAX_IMAGE_BYTES } from '../../model/message/limits';
import type { Attachment } from '../../model/transcript/entries';

/** The types that models take, by their first bytes in hex. A file's name proves nothing. */
const IMAGE_TYPES = Object.entries({
  png: /^89504e47/,
  jpeg: /^ffd8ff/,
  gif: /^47494638/,
  webp: /^52494646.{8}57454250/,
});

export async function fileAttachment(store: ChatStore, chat: Chat, path: string): Promise<Attachment> {
  const stats = await statOrUndefined(path);
  if (!stats) throw new Error(t('{0} is not a file that the agent can read.', path));
  if (stats.isDirectory()) return linkAttachment('folder', path);
  if (!IMAGE_NAME.test(path) || !stats.isFile()) return linkAttachment('file', path);
  if (stats.size > MAX_IMAGE_BYTES) throw new Error(imageTooLarge(basename(path)));
  return imageAttachment(store, chat, basename(path), await readFile(path));
}

/** The picture is copied, so that the chat keeps it. */
export async function imageAttachment(store: ChatStore, chat: Chat, label: string, bytes: Buffer): Promise<Attachment> {
  const [type] = IMAGE_TYPES.find(([, start]) => start.test(bytes.toString('hex', 0, 12))) ?? [];
  if (bytes.length > MAX_IMAGE_BYTES) throw new Error(imageTooLarge(label));
  if (!type) throw new Error(t('{0} is not a PNG, JPEG, GIF or WebP image.', label));
  chat.draft.assertTakesImages();
  const path = await store.saveImage(chat.id, bytes, type);
  return { id: randomUUID(), kind: 'image', label, path, mimeType: `image/${type}` };
}
