import type { ContentBlock } from '../../acp/updates';
import { MAX_IMAGE_BYTES } from '../../model/message/limits';
import type { ImageEntry } from '../../model/transcript/entries';

const SHOWN_TYPES = /^image\/(png|jpe?g|gif|webp|avif|bmp|svg\+xml)$/i;

export function isMedia({ type, resource }: ContentBlock): boolean {
  return type === 'image' || type === 'audio' || resource?.blob !== undefined;
}

export function toMediaEntry(block: ContentBlock, place: { id: string; parentId?: string }): ImageEntry {
  const { uri = '', mimeType = '' } = block.resource ?? block;
  const data = block.resource?.blob ?? block.data ?? '';
  const bytes = Buffer.byteLength(data, 'base64');
  const isShown = SHOWN_TYPES.test(mimeType) && bytes > 0 && bytes <= MAX_IMAGE_BYTES;
  const sent = { type: block.type, mimeType, bytes, base64: isShown ? data : undefined };
  return { ...place, kind: 'image', description: uri.startsWith('data:') ? '' : uri, sent };
}
