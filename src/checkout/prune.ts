import { join } from 'node:path';
import { readdir, stat } from '../base/fs';
import { parseJson } from '../base/json';
import { inSlices } from '../base/time-slices';
import { remove } from '../files/held-files';
import { lstatOrUndefined, resolveLinks, unlessMissing } from '../files/paths';
import { readIfPresent } from '../files/private-files';
import { MissingCopy, type Blobs } from './blobs';
import { loadIgnoredList } from './ignored/ignored-files';
import { HashIndex, keyOf } from './packs/hash-index';
import { removeRetiredPacks, retirePacks, type PruneLimits } from './packs/repack';
import { latestSchema } from './snapshots/folder-snapshots';
import { loadSnapshot } from './snapshots/stored';

/** What the chats still need. */
export interface Needs {
  blobs: string[];
  snapshots: string[];
  /** The lists of ignored files of the turns that are open. */
  ignoredLists: string[];
  /** Their last snapshots spare the next window the slow first one. */
  folders: string[];
  /** The last time at which a record was found damaged; 0 if none is. */
  damagedAtMs: number;
}

/** Removes the copies that nothing needs. `findNeeds` gives undefined if they cannot be known. */
export async function prune(
  blobs: Blobs,
  latestFolder: string,
  findNeeds: () => Promise<Needs | undefined>,
  beforeMs: number,
): Promise<void> {
  const survey = async (): Promise<{ needs: Needs; needed: HashIndex; limits: PruneLimits } | undefined> => {
    await blobs.packs.refresh();
    const needs = await findNeeds();
    if (!needs) return undefined;
    const needed = new HashIndex();
    const snapshots = [...needs.snapshots, ...(await pruneLatest(latestFolder, needs.folders, beforeMs))];
    await visitNeeded(blobs, { ...needs, snapshots }, (hash) => needed.find(keyOf(hash)) ?? needed.add(keyOf(hash), 0));
    return { needs, needed, limits: { beforeMs, sparedUntilMs: needs.damagedAtMs } };
  };
  const first = await survey();
  if (!first) return;
  await blobs.ignored.prune(await ignoredNeeds(blobs, first.needs), beforeMs);
  try {
    await retirePacks(blobs.packs, first.needed, first.limits);
  } finally {
    // Also when the disk is full, since this is what frees it.
    const second = await survey();
    if (second) await removeRetiredPacks(blobs.packs, second.needed, second.limits);
  }
  await packLooseCopies(blobs, first.needs);
}

/** Returns the snapshots of the folders that stay. */
async function pruneLatest(latestFolder: string, folders: string[], beforeMs: number): Promise<string[]> {
  const inUse = new Set([...new Set(folders)].map((folder) => resolveLinks(folder)));
  const kept: string[] = [];
  for (const name of (await readdir(latestFolder).catch(unlessMissing)) ?? []) {
    const path = join(latestFolder, name);
    const latest = parseJson(latestSchema, await readIfPresent(path));
    const isFresh = await isWrittenSince(path, beforeMs);
    if (latest && (isFresh || inUse.has(latest.folder))) kept.push(latest.snapshot);
    else if (!isFresh) await remove(path);
  }
  return kept;
}

async function ignoredNeeds(blobs: Blobs, needs: Needs): Promise<Set<string>> {
  const needed = new Set(needs.blobs);
  for (const hash of needs.ignoredLists)
    for (const [, version] of (await loadIgnoredList(blobs, hash).catch(unlessMissingCopy)) ?? [])
      if (version.is === 'present') needed.add(version.hash);
  return needed;
}

function unlessMissingCopy(error: unknown): undefined {
  if (!(error instanceof MissingCopy)) throw error;
}

async function visitNeeded(blobs: Blobs, needs: Needs, visit: (hash: string) => unknown): Promise<void> {
  await inSlices([...needs.blobs, ...needs.ignoredLists], visit);
  for (const id of new Set(needs.snapshots)) {
    const stored = await loadSnapshot(blobs, id).catch(unlessMissingCopy);
    visit(id);
    if (!stored) continue;
    await inSlices(stored.objects, visit);
    await inSlices(stored.snapshot.paths(), (path) => {
      const version = stored.snapshot.fileAt(path)?.version;
      if (version?.is === 'present') visit(version.hash);
    });
  }
}

/** The copies of format 1 go once all that is needed of them is safely in packs. Until then they are read in place. */
async function packLooseCopies(blobs: Blobs, needs: Needs): Promise<void> {
  if (!lstatOrUndefined(blobs.looseRoot) || needs.damagedAtMs > 0) return;
  await blobs.packs.refresh();
  const unpacked = new Set<string>();
  await visitNeeded(blobs, needs, (hash) => blobs.has(hash) || blobs.ignored.has(hash) || unpacked.add(hash));
  const batch = blobs.batch();
  let isComplete = true;
  for (const hash of unpacked) {
    const bytes = await blobs.readLoose(hash);
    if (bytes) batch.add(bytes);
    else isComplete = false;
    await batch.room();
  }
  await batch.commit();
  await blobs.packs.sync();
  // A copy that is not found may be there after all, and its hash have a wrong character.
  if (isComplete) await remove(blobs.looseRoot, { recursive: true });
}

async function isWrittenSince(path: string, ms: number): Promise<boolean> {
  return ((await stat(path).catch(unlessMissing))?.mtimeMs ?? 0) >= ms;
}
