import { basename, dirname } from 'node:path';
import { t } from '@vscode/l10n';
import type { Journal } from '../../review/journal/journal';
import type { Author, ChangeRecord } from '../../review/journal/lines';
import { sourceOf, type Part, type PendingFile, type Source } from '../../review/pending/pending-file';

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

/** A file with only what one source did to it: of several, just one has created, deleted or moved it. */
export function shareOf(journal: Journal, file: PendingFile, source: Source): PendingFile {
  if (file.parts.length === 1) return file;
  const records = journal.recordsAt(file.path);
  const isOthers = (did: (record: ChangeRecord) => boolean): boolean => {
    const record = records.findLast(did);
    return record !== undefined && sourceOf(record) !== source;
  };
  const side = file.kind === 'created' ? 'before' : 'after';
  const from = isOthers((record) => record.from !== undefined) ? undefined : file.from;
  return {
    ...file,
    kind: isOthers((record) => record[side].is === 'absent') ? 'modified' : file.kind,
    from,
    only: file.only ?? (from === undefined ? undefined : 'name'),
  };
}

/** "old → new" for a move, with both paths in full. */
export function pathOf({ path, from }: PendingFile): string {
  return from === undefined ? path : `${from} → ${path}`;
}

/** "old → new" for a move, with the folders if they differ. */
export function nameOf({ path, from }: PendingFile): string {
  if (from === undefined) return basename(path);
  if (dirname(from) === dirname(path)) return `${basename(from)} → ${basename(path)}`;
  return `${from} → ${path}`;
}

export function recodingOf({ encodings }: PendingFile): string | undefined {
  return encodings?.map((name) => name ?? t('another encoding')).join(' → ');
}

/** "New +3", "+2 −1". A binary file, or a mode, has no lines to count. */
export function sizeOf(file: PendingFile, { added, removed }: Part): string {
  const { kind, only } = file;
  const change = { created: t('New'), deleted: t('Deleted'), modified: '' }[kind];
  const size = [change, recodingOf(file), lineCounts(added, removed)].filter(Boolean).join(' ');
  return size || (only ? { mode: t('Permissions changed'), name: t('Moved') }[only] : t('Modified'));
}
