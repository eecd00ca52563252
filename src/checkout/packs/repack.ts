// Frees space in two steps, an hour apart. A pack is first retired, after what is needed of it has been copied. Another
// window may have come to rely on the rest a moment before, so that is looked at again before the pack is removed.
import { basename, dirname, join } from 'node:path';
import { inSlices } from '../../base/time-slices';
import { remove, renameFile } from '../../files/held-files';
import { isMissing, unlessMissing } from '../../files/paths';
import { Batch, hashOf } from './batch';
import { blocksIn, rowsOf, type Row } from './block';
import type { HashIndex } from './hash-index';
import { isReadFailure, type Block, type Pack, type PackStore } from './pack-store';

const SMALL_BYTES = 4 * 2 ** 20;
const MAX_SMALL_PACKS = 8;
/** A large pack is not rewritten for less waste than this, until it has been left alone for a week. */
const WASTE_SHARE = 0.1;
const WEEK_MS = 7 * 24 * 60 * 60_000;

export interface PruneLimits {
  /** What was written or retired since then stays. */
  beforeMs: number;
  /** So does all that was there before this, which a damaged record may need. */
  sparedUntilMs: number;
}

export async function retirePacks(store: PackStore, needed: HashIndex, limits: PruneLimits): Promise<void> {
  const idle = store.packs.filter(
    (pack) => !pack.isRetired && !isSpared(pack, limits) && writtenAt(pack) < limits.beforeMs,
  );
  const isSmall = ({ stats }: Pack): boolean => (stats?.size ?? 0) < SMALL_BYTES;
  const mergesSmall = idle.filter(isSmall).length > MAX_SMALL_PACKS;
  const chosen: Pack[] = [];
  for (const pack of idle) {
    const waste = await wasteIn(store, pack, needed).catch(unlessMissing);
    if (waste === undefined) continue;
    const isCheapOrOld = isSmall(pack) || writtenAt(pack) < limits.beforeMs - WEEK_MS;
    if (waste > (isCheapOrOld ? 0 : WASTE_SHARE) || (mergesSmall && isSmall(pack))) chosen.push(pack);
  }
  if (chosen.length === 0) return;
  store.endPack();
  // One at a time, so that a pack with nothing to copy can go even when the disk is full.
  await forEach(chosen, async (pack) => {
    await copyOut(store, pack, (key, block) => needed.find(key) !== undefined && store.holderOf(key) === block);
    await renameFile(pack.path, join(dirname(pack.path), `${basename(pack.path, '.pack')}.${Date.now()}.retired`));
  });
}

export async function removeRetiredPacks(store: PackStore, needed: HashIndex, limits: PruneLimits): Promise<void> {
  const retiredAt = ({ path }: Pack): number => Number(/\.(\d+)\.retired$/.exec(path)?.[1]);
  const due = store.packs.filter((pack) => retiredAt(pack) < limits.beforeMs && !isSpared(pack, limits));
  await forEach(due, async (pack) => {
    await copyOut(store, pack, (key) => needed.find(key) !== undefined && !store.holderOf(key));
    await remove(pack.path);
  });
}

/** Goes on after a failure, and then reports it. Another window's pruner may have been quicker, which is none. */
async function forEach(packs: Pack[], prune: (pack: Pack) => Promise<void>): Promise<void> {
  const failures: unknown[] = [];
  for (const pack of packs) await prune(pack).catch((error: unknown) => isMissing(error) || failures.push(error));
  if (failures.length > 0) throw failures[0];
}

/** The share of a pack's content that is not needed, is damaged or is also elsewhere. */
async function wasteIn(store: PackStore, pack: Pack, needed: HashIndex): Promise<number> {
  let [all, used] = [0, 0];
  await inSlices(pack.blocks, (block) => {
    for (const { key, length } of rowsIn(block)) {
      all += length + 1;
      if (needed.find(key) !== undefined && store.holderOf(key) === block) used += length + 1;
    }
  });
  return all === 0 ? 1 : 1 - used / all;
}

async function copyOut(store: PackStore, pack: Pack, isWanted: (key: Buffer, block: Block) => boolean): Promise<void> {
  const batch = new Batch(store);
  for (const block of pack.blocks) {
    if (!rowsIn(block).some(({ key }) => isWanted(key, block))) continue;
    const objects = await store.objectsIn(block).catch((error: unknown) => {
      // What cannot be decompressed is lost already.
      if (isReadFailure(error)) throw error;
      return [];
    });
    for (const [key, bytes] of objects)
      if (isWanted(Buffer.from(key, 'hex'), block)) batch.addCopy(hashOf(bytes), bytes);
    await batch.room();
  }
  await batch.commit();
  await store.sync();
}

function rowsIn({ pack, start, end }: Block): Row[] {
  return [...blocksIn(pack.path, start, end)].flatMap(({ head }) => rowsOf(head));
}

function writtenAt({ stats }: Pack): number {
  return stats?.mtimeMs ?? Infinity;
}

/** Where a file system keeps no time of birth, it is 0, and every pack is spared. */
function isSpared({ stats }: Pack, { sparedUntilMs }: PruneLimits): boolean {
  return (stats?.birthtimeMs ?? 0) < sparedUntilMs;
}
