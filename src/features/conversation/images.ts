import { extname } from 'node:path';
import { t } from '@vscode/l10n';
import { readFile, stat } from '../../base/fs';
import type { Replies } from '../../model/page/messages';

const MAX_SHOWN_BYTES = 20 * 2 ** 20;
const MIME_TYPES = new Map([
  ['.png', 'image/png'],
  ['.jpg', 'image/jpeg'],
  ['.jpeg', 'image/jpeg'],
  ['.gif', 'image/gif'],
  ['.webp', 'image/webp'],
  ['.svg', 'image/svg+xml'],
]);

/** Pictures travel as data URLs, so the page needs no access to the disk. */
export async function loadImage(path: string): Promise<Replies['image']> {
  const stats = await stat(path).catch(() => undefined);
  const mimeType = MIME_TYPES.get(extname(path).toLowerCase());
  if (!stats?.isFile()) return { problem: t('The image file is missing: {0}', path) };
  if (!mimeType || stats.size > MAX_SHOWN_BYTES) return { problem: t('This image cannot be shown here: {0}', path) };
  return readFile(path, 'base64').then(
    (data) => ({ url: `data:${mimeType};base64,${data}` }),
    () => ({ problem: t('This image cannot be shown here: {0}', path) }),
  );
}
