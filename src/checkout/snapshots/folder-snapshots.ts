import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as z from 'zod';
import { Emitter } from '../../base/emitter';
import { parseJson } from '../../base/json';
import { inSlices } from '../../base/time-slices';
import { FILE_MODE, FOLDER_MODE, readIfPresent } from '../../files/private-files';
import { writeWhole } from '../../files/whole-file';
import type { Blobs } from '../blobs';
import { look } from '../disk';
import { hashSchema, isSameVersion } from '../version';
import { Scanner, type Listing, type Scan } from './scanner';
import { Snapshot } from './snapshot';
import { loadSnapshot, storeSnapshot, type StoredSnapshot } from './stored';

/** The snapshot from which the next window starts. */
export const latestSchema = z.object({ folder: z.string(), snapshot: hashSchema });

export interface Taken extends Scan {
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
    listing: Listing,
  ) {
    this.scanner = new Scanner(folder, listing);
  }

  /** Of the whole folder, or after a first one, of some paths only. A copy that has been lost is stored again. */
  async take(only?: string[]): Promise<Taken & { id: string; isWhole: boolean }> {
    const { blobs, scanner } = this;
    const startedAt = Date.now();
    await blobs.packs.refresh();
    const { generation } = blobs.packs;
    const parent = this.stored ?? (await this.loadLatest());
    const previous = parent?.snapshot ?? new Snapshot();
    const isStored = generation === this.checkedGeneration ? undefined : (hash: string) => blobs.has(hash);
    const batch = blobs.batch();
    const reading = { batch, isStored, onProgress: (share: number) => this.progressed.fire(share) };
    try {
      const isPartial = only && this.stored && !isStored && !only.some((path) => this.mayHaveMoved(path));
      const { snapshot, changed } = await (isPartial
        ? scanner.scanSome(previous, only, reading)
        : scanner.scanAll(previous, reading));
      const since = parent && (!isStored || parent.objects.every(isStored)) ? { parent, changed } : undefined;
      const stored = since && snapshot === previous ? since.parent : await storeSnapshot(batch, snapshot, since);
      await batch.commit();
      if (!isPartial) this.listedAt = startedAt;
      if (stored !== parent) await this.saveLatest(stored.id);
      [this.stored, this.checkedGeneration] = [stored, generation];
      return { previous, snapshot: stored.snapshot, changed, id: stored.id, isWhole: !isPartial };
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

  /** Only a look at everything can tell where such a file has come from. */
  private mayHaveMoved(path: string): boolean {
    const stats = look(`${this.folder}/${path}`);
    if (!stats || stats.isDirectory() || this.stored?.snapshot.versionOf(path).is !== 'absent') return false;
    return (stats.birthtimeMs || stats.mtimeMs) < this.listedAt;
  }

  private async loadLatest(): Promise<StoredSnapshot | undefined> {
    const latest = parseJson(latestSchema, await readIfPresent(this.latestPath));
    return latest && loadSnapshot(this.blobs, latest.snapshot).catch(() => undefined);
  }

  private async saveLatest(snapshot: string): Promise<void> {
    await mkdir(dirname(this.latestPath), { recursive: true, mode: FOLDER_MODE });
    const json = JSON.stringify({ folder: this.folder, snapshot });
    await writeWhole(this.latestPath, json, { mode: FILE_MODE, durable: false });
  }
}
