import { basename, dirname } from 'node:path';
import { t } from '@vscode/l10n';
import type { FileSummary } from '../../api/review';
import type { Author } from '../../model/changes';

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

/** "old → new" for a move, with both paths in full. */
export function pathOf({ path, from }: FileSummary): string {
  return from === undefined ? path : `${from} → ${path}`;
}

/** "old → new" for a move, with the folders if they differ. */
export function nameOf({ path, from }: FileSummary): string {
  if (from === undefined) return basename(path);
  if (dirname(from) === dirname(path)) return `${basename(from)} → ${basename(path)}`;
  return `${from} → ${path}`;
}

export function recodingOf({ encodings }: FileSummary): string | undefined {
  return encodings?.map((name) => name ?? t('another encoding')).join(' → ');
}

/** "New +3", "+2 −1". A binary file, or a mode, has no lines to count. */
export function sizeOf(file: FileSummary): string {
  const { kind, only, added, removed } = file;
  const change = { created: t('New'), deleted: t('Deleted'), modified: '' }[kind];
  const size = [change, recodingOf(file), lineCounts(added, removed)].filter(Boolean).join(' ');
  return size || (only ? { mode: t('Permissions changed'), name: t('Moved') }[only] : t('Modified'));
}
