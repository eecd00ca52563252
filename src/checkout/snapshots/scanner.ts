import type { Stats } from 'node:fs';
import { t } from '@vscode/l10n';
import { inSlices } from '../../base/time-slices';
import { lstatOrUndefined } from '../../files/paths';
import { MAX_FILE_BYTES } from '../../files/text-files';
import { isUnfinishedWrite } from '../../files/whole-file';
import { isUncaptured, readContent } from '../disk';
import { TIME_STEP_MS, type DiskClock } from '../disk-clock';
import type { Batch } from '../packs/batch';
import { BLOCK_BYTES } from '../packs/block';
import { isSameVersion, type Version } from '../version';
import { FileTable, inodeOf, stampOf, UNTRUSTED, type SnapshotFile } from './file-table';
import { MAX_OVERLAY, parentOf, type Snapshot } from './snapshot';
import { SurroundingsFinder } from './surroundings';

const MAX_FILES = 200_000;
const MAX_TOTAL_BYTES = 2 * 2 ** 30;

/** A folder as git sees it. */
export interface Listing {
  /** A path may come twice. */
  visit(each: (path: string) => unknown): Promise<void>;
  ignoredAmong(paths: string[]): Promise<Set<string>>;
  /** Returns a function that gives the disk's spelling of a path. */
  onDisk(): (path: string) => string;
}

/** `bytes` is the size of the files that need no reading. */
interface Work {
  unread: string[];
  unlisted: Set<string>;
  bytes: number;
  trustedBefore: number;
}

export interface DiskListing {
  snapshot: Snapshot;
  /** The files that have come or gone, or have a new version or stamp. */
  changed: string[];
}

export interface Reading {
  batch: Batch;
  /** Takes the share of the files that has been read. */
  onProgress?: (share: number) => void;
  /** Set if some of the earlier snapshot's copies may have been lost. */
  isStored?: (hash: string) => boolean;
}

/**
 * Takes snapshots of one folder, reading only what has changed since an earlier one. It works synchronously, in slices,
 * since a promise for each file costs several times the `lstat` of it.
 */
export class Scanner {
  private readonly surroundings: SurroundingsFinder;

  constructor(
    private readonly folder: string,
    private readonly listing: Listing,
    private readonly clock: DiskClock,
  ) {
    this.surroundings = new SurroundingsFinder(folder, (paths) => listing.ignoredAmong(paths));
  }

  async scanAll(previous: Snapshot, reading: Reading): Promise<DiskListing> {
    const trustedBefore = this.clock.now() - TIME_STEP_MS;
    const [{ added, unlisted }, { stale, bytes }] = await Promise.all([
      this.compareListing(previous),
      this.restat(previous, reading),
    ]);
    const unread = [...added, ...stale.filter((path) => !unlisted.has(path))];
    const { snapshot, changed } = await this.read(previous, { unread, unlisted, bytes, trustedBefore }, reading);
    return { snapshot: snapshot.with(new Map(), await this.surroundings.find(snapshot, trustedBefore)), changed };
  }

  /** Scans at some paths only, which is quick. Undefined if one of them has been renamed to another spelling. */
  async scanSome(previous: Snapshot, paths: string[], reading: Reading): Promise<DiskListing | undefined> {
    const spell = this.listing.onDisk();
    const isRespelled = (path: string): boolean => spell(path) !== path || isMoved(previous.versionOf(path));
    if (paths.some(isRespelled)) return undefined;
    const trustedBefore = this.clock.now() - TIME_STEP_MS;
    const created = paths.filter(
      (path) => this.scan(path)?.isDirectory() === false && previous.versionOf(path).is === 'absent',
    );
    const ignored = created.length > 0 ? await this.listing.ignoredAmong(created) : new Set();
    const unread = [...paths.filter((path) => previous.hasFile(path)), ...created.filter((path) => !ignored.has(path))];
    const { snapshot, changed } = await this.read(
      previous,
      { unread, unlisted: new Set(), bytes: 0, trustedBefore },
      reading,
    );

    const surroundings = created.length > 0 ? new Map(previous.surroundings) : undefined;
    for (const path of created) {
      // All else in a folder that was absent was absent too, and is found by the next scan of everything.
      for (let parent = parentOf(path); parent; parent = parentOf(parent)) surroundings?.set(parent, 'folder');
      if (ignored.has(path)) surroundings?.set(path, 'other');
      else surroundings?.delete(path);
    }
    return { snapshot: snapshot.with(new Map(), surroundings), changed };
  }

  /** Needed around a scan that does not follow on from the last one, or whose result is not kept. */
  forgetFolders(): void {
    this.surroundings.forgetAll();
  }

  private async compareListing(previous: Snapshot): Promise<{ added: string[]; unlisted: Set<string> }> {
    const { table, overlay } = previous;
    const isListed = new Uint8Array(table.paths.length);
    const unlisted = new Set([...overlay].flatMap(([path, file]) => (file ? [path] : [])));
    const added: string[] = [];
    let count = 0;
    await this.listing.visit((path) => {
      const changed = overlay.size > 0 ? overlay.get(path) : undefined;
      const row = changed === undefined ? table.rowOf(path) : -1;
      if (changed) unlisted.delete(path);
      else if (row >= 0) isListed[row] = 1;
      else if (count < MAX_FILES && !isUnfinishedWrite(path)) added.push(ownCopy(path));
      count++;
    });
    if (count > MAX_FILES)
      throw new Error(t('The folder has more than {0} files that are not ignored.', MAX_FILES.toLocaleString()));
    table.paths.forEach((path, row) => isListed[row] || overlay.has(path) || unlisted.add(path));
    return { added, unlisted };
  }

  private async restat(
    { table, overlay }: Snapshot,
    { isStored }: Reading,
  ): Promise<{ stale: string[]; bytes: number }> {
    const found = { stale: [] as string[], bytes: 0 };
    const check = (path: string, stamp: number | undefined, file: SnapshotFile | undefined): void => {
      const stats = this.scan(path);
      const isLost = file?.version.is === 'present' && isStored?.(file.version.hash) === false;
      if (!stats || isLost || stampOf(stats) !== stamp) found.stale.push(path);
      else if (stats.size <= MAX_FILE_BYTES) found.bytes += stats.size;
    };
    await inSlices(table.paths.keys(), (row) => {
      const path = table.paths[row] ?? '';
      if (!overlay.has(path)) check(path, table.stamps[row], isStored && table.at(row));
    });
    await inSlices(overlay, ([path, file]) => file && check(path, file.stamp, file));
    return found;
  }

  private async read(previous: Snapshot, work: Work, { batch, onProgress }: Reading): Promise<DiskListing> {
    const paths = work.unread.sort().filter((path, index, all) => path !== all[index - 1]);
    const { fresh, sizes } = await this.measure(paths, work);
    const changes = new Map<string, SnapshotFile | null>([...work.unlisted].map((path) => [path, null]));
    const changed = [...work.unlisted];
    for (const path of work.unlisted) this.surroundings.noteListingChange(path);

    let done = 0;
    const scratch = paths.length > 0 ? Buffer.allocUnsafe(BLOCK_BYTES) : undefined;
    const readRow = (row: number): void => {
      const path = paths[row] ?? '';
      const [mode = 0, inode = 0, stamp = UNTRUSTED] = [fresh.modes[row], fresh.inodes[row], fresh.stamps[row]];
      const found = mode ? readContent(`${this.folder}/${path}`, { mode, size: sizes[row] ?? 0 }, scratch) : null;
      const version =
        found && (isUncaptured(found) ? found : { is: 'present' as const, hash: batch.add(found.bytes), mode });
      // Whoever holds it may let go without a trace.
      const isHeld = version?.is === 'uncaptured' && version.gap === 'unreadable';
      const file = version && { version, inode, stamp: isHeld ? UNTRUSTED : stamp };
      const before = previous.fileAt(path) ?? null;
      done++;
      if (version?.is === 'present') fresh.setHash(row, version.hash);
      else fresh.modes[row] = 0;
      if (isSameFile(before, file)) return;
      changed.push(path);
      if (!before || !file) this.surroundings.noteListingChange(path);
      if (paths.length <= MAX_OVERLAY || version?.is !== 'present') changes.set(path, file);
    };
    await inSlices(paths.keys(), readRow, async () => {
      onProgress?.(done / paths.length);
      await batch.room();
    });
    const snapshot = previous.with(changes);
    return {
      snapshot: paths.length > MAX_OVERLAY && changed.length > 0 ? await snapshot.compacted(fresh) : snapshot,
      changed,
    };
  }

  /** Before anything is copied, so that a folder past the limit is refused quickly. */
  private async measure(
    paths: string[],
    { bytes, trustedBefore }: Work,
  ): Promise<{ fresh: FileTable; sizes: Float64Array }> {
    const [fresh, sizes] = [new FileTable(paths), new Float64Array(paths.length)];
    await inSlices(paths.keys(), (row) => {
      const stats = this.scan(paths[row] ?? '');
      if (!stats) return;
      fresh.modes[row] = stats.mode;
      fresh.inodes[row] = inodeOf(stats);
      fresh.stamps[row] = stats.ctimeMs < trustedBefore ? stampOf(stats) : UNTRUSTED;
      sizes[row] = stats.size;
    });
    if (sizes.reduce((total, size) => total + (size <= MAX_FILE_BYTES ? size : 0), bytes) > MAX_TOTAL_BYTES)
      throw new Error(t('The files that are not ignored take more than {0} GB.', MAX_TOTAL_BYTES / 2 ** 30));
    return { fresh, sizes };
  }

  private scan(path: string): Stats | undefined {
    return lstatOrUndefined(`${this.folder}/${path}`);
  }
}

function isMoved(version: Version): boolean {
  return version.is === 'uncaptured' && version.gap === 'moved';
}

function isSameFile(a: SnapshotFile | null, b: SnapshotFile | null): boolean {
  return a && b ? a.stamp === b.stamp && a.inode === b.inode && isSameVersion(a.version, b.version) : a === b;
}

/** A path that is a slice of git's output would keep all of that in memory. */
function ownCopy(path: string): string {
  return Buffer.from(path).toString();
}
