// What the chat says of the work that a turn has destroyed.
import { isDeepStrictEqual } from 'node:util';
import type { LossesEntry, LostFile, LostFiles } from '../../model/entries';
import type { Journal } from '../../review/journal/journal';
import type { Loss } from '../../review/journal/lines';
import type { Timeline } from '../timeline';

const MAX_ROWS = 200;

/** Those of a turn that have a copy and have not been brought back. */
export function restorableIn(journal: Journal, turnId: string): Loss[] {
  const writes = [...journal.undos.values()].flatMap((undo) => (undo.isDone ? undo.writes : []));
  const restored = new Set(writes.flatMap(({ path, restores }) => (restores === turnId ? path : [])));
  const all = journal.losses.lost.get(turnId) ?? [];
  return all.filter(({ path, before }) => before.is === 'present' && !restored.has(path));
}

/** Adds the card of each turn that has lost something, or brings it up to date. */
export function showLosses(timeline: Timeline, journal: Journal, turnIds: Iterable<string>): void {
  for (const turnId of turnIds) {
    const all = journal.losses.lost.get(turnId);
    if (!all) continue;
    const restorable = new Set(restorableIn(journal, turnId));
    const groupOf = (losses: Loss[]): LostFiles => ({
      rows: losses
        .toSorted((a, b) => a.path.split('/').length - b.path.split('/').length || (a.path < b.path ? -1 : 1))
        .slice(0, MAX_ROWS)
        .map((loss) => rowOf(loss, restorable.has(loss))),
      count: losses.length,
      restorable: losses.filter((loss) => restorable.has(loss)).length,
    });
    const entry: LossesEntry = {
      id: `${turnId}-losses`,
      kind: 'losses',
      work: groupOf(all.filter(({ isIgnored }) => !isIgnored)),
      ignored: groupOf(all.filter(({ isIgnored }) => isIgnored)),
    };
    if (!isDeepStrictEqual(entry, timeline.original(entry.id))) timeline.put(entry);
  }
}

export function turnOfCard(id: string): string {
  return id.replace(/-losses$/, '');
}

function rowOf({ path, before, after }: Loss, isRestorable: boolean): LostFile {
  return {
    path,
    change: after.is === 'absent' ? 'deleted' : path.endsWith('/') ? 'thinned' : 'rewritten',
    status: before.is !== 'present' ? 'uncopied' : isRestorable ? 'restorable' : 'restored',
  };
}
