import { dirname, join } from 'node:path';
import pMap from 'p-map';
import { readdir } from '../../base/fs';
import { errorMessage } from '../../base/text';
import type { Checkout } from '../../checkout/checkouts';
import { holds, moveFile, removeEmptyFolders, replaceContent } from '../../checkout/disk';
import { isSameContent, type Content } from '../../checkout/version';
import { remove } from '../../files/held-files';
import { foldersOf } from '../../files/paths';
import { isUnfinishedWrite } from '../../files/whole-file';
import type { Write } from '../journal/lines';

const WRITTEN_AT_ONCE = 16;

export type LoadedWrite = Omit<Write, 'before' | 'after'> & { before: Content; after: Content };

/** Makes the writes of an undo or a redo. Returns, for each that was not made, why. A group that fails is put back. */
export async function makeWrites(
  folder: string,
  writes: LoadedWrite[],
  onProgress?: (share: number) => void,
): Promise<Map<LoadedWrite, string>> {
  const failures = new Map<number, string>();
  const [written, moved] = [new Set<LoadedWrite>(), new Set<LoadedWrite>()];
  const attempt = async (write: LoadedWrite, made: Set<LoadedWrite>, task: () => Promise<void>): Promise<void> => {
    if (failures.has(write.group)) return;
    await task().then(
      () => made.add(write),
      (error: unknown) => failures.set(write.group, errorMessage(error)),
    );
    onProgress?.(written.size / writes.length);
  };
  const rewrite = async (some: LoadedWrite[]): Promise<void> => {
    const one = (write: LoadedWrite): Promise<void> =>
      attempt(write, written, async () => {
        if (!isSameContent(write.before, write.after))
          await replaceContent(folder, write.path, write.before, write.after);
      });
    await pMap(some, one, { concurrency: WRITTEN_AT_ONCE });
    for (const { path, after, emptiedFolder } of some)
      if (!after && emptiedFolder) await removeEmptyFolders(folder, path, emptiedFolder);
  };

  // Deletions make room for the rest. One that is tied waits until the other end is back, unless it is in the way.
  const sizes = new Map<number, number>();
  for (const { group } of writes) sizes.set(group, (sizes.get(group) ?? 0) + 1);
  const [sources, targets] = [
    new Set(writes.flatMap(({ path, to }) => (to === undefined ? [] : path))),
    new Set(writes.map(({ to }) => to)),
  ];
  const filled = new Set(writes.flatMap(({ path, to, after }) => (after && to === undefined ? path : [])));
  const needed = new Set([...filled].flatMap(foldersOf));
  const isInTheWay = (path: string): boolean =>
    targets.has(path) || needed.has(path) || foldersOf(path).some((one) => filled.has(one));
  const isLast = ({ path, to, after, group }: LoadedWrite): boolean =>
    after ? to === undefined && sources.has(path) : sizes.get(group) !== 1 && !isInTheWay(path);
  await rewrite(writes.filter((write) => !write.after && !isLast(write)));
  await rewrite(writes.filter((write) => write.after && !isLast(write)));
  // A file that was moved and then deleted has nothing left to move.
  for (const write of inMovingOrder(writes.filter(({ after }) => after))) {
    await attempt(write, moved, () => moveFile(folder, write.path, write.to ?? '', write.after));
    if (moved.has(write) && write.emptiedFolder) await removeEmptyFolders(folder, write.path, write.emptiedFolder);
  }
  await rewrite(writes.filter(isLast));

  const failed = writes.filter(({ group }) => failures.has(group));
  const ignore = (): undefined => undefined;
  // New files go first, since one can stand where an old one has to come back.
  for (const write of failed.toSorted((a, b) => Number(!!a.before) - Number(!!b.before))) {
    if (moved.has(write)) await moveFile(folder, write.to ?? '', write.path, write.after).catch(ignore);
    if (written.has(write) && !isSameContent(write.before, write.after))
      await replaceContent(folder, write.path, write.after, write.before).catch(ignore);
    if (!write.before && write.emptiedFolder) await removeEmptyFolders(folder, write.path, write.emptiedFolder);
  }
  return new Map(failed.map((write) => [write, failures.get(write.group) ?? '']));
}

/** After a crash: finishes the groups that were begun, and returns the writes that were not made. */
export async function finishWrites({ folder, blobs }: Checkout, writes: Write[]): Promise<Set<Write>> {
  for (const parent of new Set(writes.map(({ path }) => dirname(join(folder, path)))))
    for (const name of (await readdir(parent).catch(() => [])).filter(isUnfinishedWrite))
      await remove(join(parent, name));

  const has = (path: string, content: Content): boolean => holds(join(folder, path), content);
  const arrivals = new Map<string, Content>();
  const loaded = new Map<Write, LoadedWrite>();
  for (const write of writes) {
    const one = { ...write, before: await blobs.load(write.before), after: await blobs.load(write.after) };
    loaded.set(write, one);
    if (write.to !== undefined) arrivals.set(write.to, one.after);
  }
  const begun = new Set<number>();
  const left = new Map<LoadedWrite, Write>();
  for (const [write, one] of loaded) {
    const { path, to, before, after, group } = one;
    const hasMadeWay = !after && arrivals.has(path) && has(path, arrivals.get(path) ?? null);
    const isMade = to === undefined ? has(path, after) || hasMadeWay : has(to, after) && !has(path, before);
    const isHalfMade = to !== undefined && !isMade && !isSameContent(before, after) && has(path, after);
    if (isMade || isHalfMade) begun.add(group);
    if (!isMade) left.set(isHalfMade ? { ...one, before: after } : one, write);
  }
  const rest = [...left.keys()].filter(({ group }) => begun.has(group));
  const failed = await makeWrites(folder, rest);
  return new Set([...left].flatMap(([one, write]) => (!begun.has(one.group) || failed.has(one) ? write : [])));
}

/** A file leaves a name before another takes it. Files that have swapped names find it taken, and fail. */
function inMovingOrder(writes: LoadedWrite[]): LoadedWrite[] {
  const leaving = new Map(writes.flatMap((write) => (write.to === undefined ? [] : [[write.path, write] as const])));
  const ordered = new Set<LoadedWrite>();
  for (const first of leaving.values()) {
    const chain = new Set<LoadedWrite>();
    for (
      let next: LoadedWrite | undefined = first;
      next && !chain.has(next) && !ordered.has(next);
      next = leaving.get(next.to ?? '')
    )
      chain.add(next);
    for (const write of [...chain].reverse()) ordered.add(write);
  }
  return [...ordered];
}
