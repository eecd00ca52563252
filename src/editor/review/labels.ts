import { basename, dirname } from 'node:path';
import { t } from '@vscode/l10n';
import type { Author } from '../../review/journal/lines';
import type { Part, PendingFile } from '../../review/pending/pending-file';

export function explainAuthor(author: Author): string | undefined {
  return {
    edit: undefined,
    command: t(
      'This changed while the command ran. A save from outside the editor at that moment would look the same.',
    ),
    mixed: t('The agent edited this while you, a command or another chat also changed it.'),
    unknown: t('This changed during a turn, and more than one author is possible. It may be your own work.'),
  }[author];
}

export function lineCounts(added: number, removed: number): string {
  return [added > 0 && `+${added}`, removed > 0 && `−${removed}`].filter(Boolean).join(' ');
}

/** "old → new" for a move, with as much of the old path as tells them apart. */
export function nameOf({ path, from }: PendingFile): string {
  if (from === undefined) return basename(path);
  return `${dirname(from) === dirname(path) ? basename(from) : from} → ${basename(path)}`;
}

/** "New +3", "+2 −1". A binary file, or a mode, has no lines to count. */
export function sizeOf({ kind, only, encodings }: PendingFile, { added, removed }: Part): string {
  const change = { created: t('New'), deleted: t('Deleted'), modified: '' }[kind];
  const recoded = encodings?.map((name) => name ?? t('another encoding')).join(' → ');
  const size = [change, recoded, lineCounts(added, removed)].filter(Boolean).join(' ');
  return size || (only ? { mode: t('Permissions changed'), name: t('Moved') }[only] : t('Modified'));
}
