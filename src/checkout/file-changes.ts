import { inSlices } from '../base/time-slices';
import { lstatOrUndefined } from '../files/paths';
import { fold } from '../files/spelling';
import { traceOf } from './disk';
import { CLOCK_LAG_MS } from './disk-clock';
import type { Taken } from './snapshots/folder-snapshots';
import { parentOf } from './snapshots/snapshot';
import type { Spellings } from './spellings';
import { isSameVersion, uncaptured, type Version } from './version';

/** What has become of one path between two snapshots. */
export interface FileChange {
  path: string;
  before: Version;
  after: Version;
  /** The latest that it can have happened, as far as the disk tells. */
  changedAt: number;
  /** The file that is here now was at that path, which has a difference of its own. */
  cameFrom?: string;
}

export interface FileChanges {
  differences: FileChange[];
  /** The files that are still there and have come to be ignored, as they were last seen. */
  hidden: Pick<FileChange, 'path' | 'before'>[];
}

/** `since` is when the earlier snapshot's listing was begun, so that a file which is older did not start its life here. */
export async function differencesIn(
  folder: string,
  taken: Taken,
  since: number,
  spellings: Spellings,
): Promise<FileChanges> {
  const { previous, snapshot, changed } = taken;
  const onDisk = spellings.onDisk();
  const bySpelling = new Map<string, string>();
  const [byInode, byHash] = [new Map<number, string>(), new Map<string, string[]>()];
  await inSlices(changed, (path) => {
    const [before, after] = [previous.fileAt(path), snapshot.fileAt(path)];
    if (before?.version.is !== 'present' || before.inode === after?.inode) return;
    byInode.set(before.inode, path);
    const { hash } = before.version;
    if (!after) bySpelling.set(fold(path), path);
    if (!after)
      byHash
        .set(hash, byHash.get(hash) ?? [])
        .get(hash)
        ?.push(path);
  });

  const found: FileChanges = { differences: [], hidden: [] };
  const sources = new Set<string>();
  await inSlices(changed, (path) => {
    const [earlier, now] = [previous.fileAt(path), snapshot.fileAt(path)];
    const stats = lstatOrUndefined(`${folder}/${path}`);
    let before = previous.versionOf(path);
    if (!now && stats && !stats.isDirectory() && onDisk(path) === path) {
      found.hidden.push({ path, before });
      return;
    }
    // It has only become readable.
    if (stats && before.is === 'uncaptured' && before.stamp === traceOf(stats)) return;
    const after = now?.version ?? { is: 'absent' };
    const changedAt = Math.max(
      now ? (stats?.ctimeMs ?? 0) : 0,
      earlier && now ? 0 : arrivalAt(folder, path, before, !now),
    );
    // Or it has only ceased to be ignored. The gap `moved` says instead that a file had this name in another case.
    const wasHidden = !earlier && before.is === 'uncaptured' && before.gap !== 'moved';
    if (isSameVersion(before, after) || (wasHidden && (stats?.ctimeMs ?? 0) < since)) return;

    // A new file soon gets the inode of a deleted one, but not its time of birth.
    const bornAt = stats?.birthtimeMs || (stats?.mtimeMs ?? Infinity);
    const isOld = now !== undefined && earlier?.inode !== now.inode && bornAt < since;
    const twins = after.is === 'present' && !earlier && stats?.size ? byHash.get(after.hash) : undefined;
    const cameFrom = [
      isOld ? byInode.get(now.inode) : undefined,
      ...(twins ?? []),
      earlier ? undefined : bySpelling.get(fold(path)),
    ].find((source) => source && !sources.has(source));
    if (cameFrom) sources.add(cameFrom);
    const isAccountedFor = cameFrom !== undefined || !spellings.mayFold;
    if (isAccountedFor && before.is === 'uncaptured' && before.gap === 'moved') before = { is: 'absent' };
    if (!cameFrom && isOld && bornAt < since - CLOCK_LAG_MS && before.is === 'absent') before = uncaptured('moved');
    found.differences.push({ path, before, after, changedAt, cameFrom });
  });
  return found;
}

/** A file that goes, or comes with its folder, leaves its time on the folders. */
function arrivalAt(folder: string, path: string, before: Version, isGone: boolean): number {
  if (!isGone)
    return before.is === 'absent' && before.folder ? (lstatOrUndefined(`${folder}/${before.folder}`)?.ctimeMs ?? 0) : 0;
  for (let parent = parentOf(path); ; parent = parentOf(parent)) {
    const stats = lstatOrUndefined(`${folder}/${parent}`);
    if (stats ?? !parent) return stats?.ctimeMs ?? Infinity;
  }
}
