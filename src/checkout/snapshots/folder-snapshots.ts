import { dirname } from 'node:path';
import * as z from 'zod';
import { Emitter } from '../../base/emitter';
import { mkdir } from '../../base/fs';
import { parseJson } from '../../base/json';
import { inSlices } from '../../base/time-slices';
import { lstatOrUndefined } from '../../files/paths';
import { FILE_MODE, FOLDER_MODE, readIfPresent } from '../../files/private-files';
import { writeWhole } from '../../files/whole-file';
import type { Blobs } from '../blobs';
import { CLOCK_LAG_MS, type DiskClock } from '../disk-clock';
import { hashSchema, isSameVersion } from '../version';
import { Scanner, type DiskListing, type Listing, type Reading } from './scanner';
import { parentOf, Snapshot } from './snapshot';
import { loadSnapshot, storeSnapshot, type StoredSnapshot } from './stored';

/** In a folder where files never stop moving, a scan has to do. */
const MAX_SCANS = 3;

/** The snapshot from which the next window starts. */
export const latestSchema = z.object({ folder: z.string(), snapshot: hashSchema, listedAt: z.number().catch(0) });

export interface Taken extends DiskListing {
  previous: Snapshot;
}

/** The snapshots of one folder. Each is stored, with its copies, before it is handed out. Take one at a time. */
export class FolderSnapshots {
  private readonly progressed = new Emitter<number>();
  /** The share of the changed files that has been read. */
  readonly onProgress = this.progressed.on;
  private readonly scanner: Scanner;
  private stored?: StoredSnapshot;
  /** That of the packs when every copy of the last snapshot was known to be there. */
  private checkedGeneration?: number;
  private listedAt = 0;

  constructor(
    readonly folder: string,
    private readonly latestPath: string,
    private readonly blobs: Blobs,
    private readonly clock: DiskClock,
    listing: Listing,
  ) {
    this.scanner = new Scanner(folder, listing, clock);
  }

  /** Of the whole folder, or after a first one, of some paths only. A copy that has been lost is stored again. */
  async take(only?: string[]): Promise<Taken & { id: string; isWhole: boolean; previousListedAt?: number }> {
    const { blobs, scanner } = this;
    const startedAt = this.clock.now();
    await blobs.packs.refresh();
    const { generation } = blobs.packs;
    const parent = this.stored ?? (await this.loadLatest());
    const previous = parent?.snapshot ?? new Snapshot();
    const previousListedAt = parent && this.listedAt;
    const isStored = generation === this.checkedGeneration ? undefined : (hash: string) => blobs.has(hash);
    const batch = blobs.batch();
    const reading = { batch, isStored, onProgress: (share: number) => this.progressed.fire(share) };
    try {
      const some = only && this.stored && !isStored ? await scanner.scanSome(previous, only, reading) : undefined;
      const isPartial = some !== undefined && this.endsOfMoves(previous, some).length === 0;
      const { snapshot, changed } = isPartial ? some : await this.scanAll(previous, reading);
      const since = parent && (!isStored || parent.objects.every(isStored)) ? { parent, changed } : undefined;
      const stored = since && snapshot === previous ? since.parent : await storeSnapshot(batch, snapshot, since);
      await batch.commit();
      if (!isPartial) this.listedAt = startedAt;
      if (stored !== parent) await this.saveLatest(stored.id);
      [this.stored, this.checkedGeneration] = [stored, generation];
      return { previous, snapshot: stored.snapshot, changed, id: stored.id, isWhole: !isPartial, previousListedAt };
    } catch (error) {
      scanner.forgetFolders();
      throw error;
    }
  }

  /** How the last snapshot differs from a stored one. */
  async since(id: string): Promise<Taken> {
    const { snapshot: previous } = await loadSnapshot(this.blobs, id);
    const snapshot = this.stored?.snapshot ?? previous;
    const changed = new Set<string>();
    for (const paths of [previous.paths(), snapshot.paths()]) {
      await inSlices(paths, (path) => {
        const [before, after] = [previous.fileAt(path), snapshot.fileAt(path)];
        if (!before || !after || !isSameVersion(before.version, after.version)) changed.add(path);
      });
    }
    return { previous, snapshot, changed: [...changed] };
  }

  /** A file that moves while the folder is scanned can be seen at both of its names, or at neither. */
  private async scanAll(previous: Snapshot, reading: Reading): Promise<DiskListing> {
    for (let count = 1; ; count++) {
      const startedAt = this.clock.now() - CLOCK_LAG_MS;
      const scan = await this.scanner.scanAll(previous, reading);
      const parents = new Set(this.stored ? this.endsOfMoves(previous, scan).map(parentOf) : []);
      const isStirring = [...parents].some(
        (parent) => (lstatOrUndefined(`${this.folder}/${parent}`)?.ctimeMs ?? 0) >= startedAt,
      );
      if (!isStirring || count === MAX_SCANS) return scan;
      this.scanner.forgetFolders();
    }
  }

  /** The files that have gone, or have come and are not new. Only a scan of everything finds their other ends. */
  private endsOfMoves(previous: Snapshot, { snapshot, changed }: DiskListing): string[] {
    return changed.filter((path) => {
      if (previous.hasFile(path)) return !snapshot.hasFile(path);
      const stats = lstatOrUndefined(`${this.folder}/${path}`);
      return !stats || (stats.birthtimeMs || stats.mtimeMs) < this.listedAt;
    });
  }

  private async loadLatest(): Promise<StoredSnapshot | undefined> {
    const latest = parseJson(latestSchema, await readIfPresent(this.latestPath));
    this.listedAt = latest?.listedAt ?? 0;
    return latest && loadSnapshot(this.blobs, latest.snapshot).catch(() => undefined);
  }

  private async saveLatest(snapshot: string): Promise<void> {
    await mkdir(dirname(this.latestPath), { recursive: true, mode: FOLDER_MODE });
    const json = JSON.stringify({ folder: this.folder, snapshot, listedAt: this.listedAt });
    await writeWhole(this.latestPath, json, { mode: FILE_MODE, durable: false });
  }
}
