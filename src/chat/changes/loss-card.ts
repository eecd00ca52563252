// What the chat says of the work that a turn has destroyed.
import { isDeepStrictEqual } from 'node:util';
import type { Blobs } from '../../checkout/blobs';
import type { LossesEntry, LostFile, LostFiles } from '../../model/transcript/entries';
import type { Journal } from '../../review/journal/journal';
import type { Loss } from '../../review/journal/lines';
import type { Timeline } from '../timeline';

const MAX_ROWS = 200;

interface Standing {
  /** The turn's id, a space, and its place among that turn's losses. */
  id: string;
  loss: Loss;
  status: LostFile['status'];
}

/** A turn's losses, each with whether it can be or has been made good. */
export function lossesOf(journal: Journal, blobs: Blobs, turnId: string): Standing[] {
  const all = journal.losses.lost.get(turnId);
  if (!all) return [];
  const writes = [...journal.undos.values()].flatMap((undo) => (undo.isDone ? undo.writes : []));
  const restored = new Set(writes.map(({ restores }) => restores));
  // The copy of an ignored file can have been removed since.
  const hasCopy = ({ path, before, isIgnored }: Loss): boolean =>
    before.is === 'present' && (!isIgnored || journal.losses.hidden.has(path) || blobs.ignored.has(before.hash));
  return all.map((loss, nth) => {
    const id = `${turnId} ${nth}`;
    return { id, loss, status: restored.has(id) ? 'restored' : hasCopy(loss) ? 'restorable' : 'uncopied' };
  });
}

/** Adds the card of each turn that has lost something, or brings it up to date. */
export function showLosses(timeline: Timeline, journal: Journal, blobs: Blobs, turnIds: Iterable<string>): void {
  for (const turnId of turnIds) {
    const all = lossesOf(journal, blobs, turnId);
    const entry: LossesEntry = {
      id: `${turnId}-losses`,
      kind: 'losses',
      work: groupOf(all.filter(({ loss }) => !loss.isIgnored)),
      ignored: groupOf(all.filter(({ loss }) => loss.isIgnored)),
    };
    if (all.length > 0 && !isDeepStrictEqual(entry, timeline.original(entry.id))) timeline.put(entry);
  }
}

export function turnOfCard(id: string): string {
  return id.replace(/-losses$/, '');
}

/** Where not all have a row, those that cannot be brought back come first, since the row is all that there is of them. */
function groupOf(all: Standing[]): LostFiles {
  const rows = all
    .map(rowOf)
    .sort((a, b) => depthOf(a) - depthOf(b) || Number(a.path > b.path) - Number(a.path < b.path));
  if (rows.length > MAX_ROWS) rows.sort((a, b) => Number(b.status === 'uncopied') - Number(a.status === 'uncopied'));
  const restorable = rows.filter(({ status }) => status === 'restorable').length;
  return { rows: rows.slice(0, MAX_ROWS), count: rows.length, restorable };
}

function depthOf({ path }: LostFile): number {
  return path.split('/').length;
}

function rowOf({ id, status, loss: { path, after, wasStashed } }: Standing): LostFile {
  const change = after.is === 'absent' ? 'deleted' : path.endsWith('/') ? 'thinned' : 'rewritten';
  return { id, path, change: wasStashed ? 'unstashed' : change, status };
}
