import { extname } from 'node:path';
import { readFile } from '../../base/fs';
import type { Attachment } from '../../model/transcript/entries';
import type { Chat } from '../chat';
import type { ChatStore } from '../store/chat-store';

/** A picture is stored with its chat, so another chat needs a copy. */
export function copiedTo({ id }: Chat, attachments: readonly Attachment[], store: ChatStore): Promise<Attachment[]> {
  const copy = async (attachment: Attachment): Promise<Attachment> => {
    if (attachment.kind !== 'image') return attachment;
    const { path } = attachment;
    return { ...attachment, path: await store.saveImage(id, await readFile(path), extname(path).slice(1)) };
  };
  return Promise.all(attachments.map(copy));
}
