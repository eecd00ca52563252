import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import pMap from 'p-map';
import { inSlices } from '../base/time-slices';
import type { Blobs } from './blobs';
import { isUncaptured, readContent, stampOf } from './disk';
import { Snapshot } from './snapshot';
import { MAX_FILE_BYTES } from './version';

const MAX_FILES = 200_000;
const MAX_TOTAL_BYTES = 2 * 2 ** 30;
/** File systems keep times in steps of up to two seconds, and a second change within a step leaves no trace. */
const TIME_STEP_MS = 2000;
const READ_AT_ONCE = 8;

/**
 * Takes snapshots of one folder, reading only what has changed since the last. It looks at files synchronously, in
 * slices, since a promise for each costs several times the look.
 */
export class Scanner {
  private readonly entries = new Map<string, { stamp: string; names: string[] }>();

  constructor(
    private readonly folder: string,
    private readonly blobs: Blobs,
    private readonly list: () => Promise<string[]>,
  ) {}

  async scan(previous: Snapshot, onProgress: (share: number) => void): Promise<Snapshot> {
    const trustedBefore = Date.now() - TIME_STEP_MS;
    const sizes = new Map<string, number>();
    const findUnchanged = inSlices(previous.files, ([path, { stamp }]) => {
      const stats = this.look(path);
      if (stats && stampOf(stats) === stamp) sizes.set(path, stats.size);
    });
    const [paths] = await Promise.all([this.list(), findUnchanged]);
    if (paths.length > MAX_FILES)
      throw new Error(t('The folder has more than {0} files that are not ignored.', MAX_FILES.toLocaleString()));

    const snapshot = new Snapshot();
    const changed: { path: string; stats: Stats }[] = [];
    let totalBytes = 0;
    await inSlices(paths, (path) => {
      const known = sizes.has(path) ? previous.files.get(path) : undefined;
      const stats = known ? undefined : this.look(path);
      if (known) snapshot.files.set(path, known);
      else if (stats) changed.push({ path, stats });
      const size = stats?.size ?? sizes.get(path) ?? 0;
      if (size <= MAX_FILE_BYTES) totalBytes += size;
    });
    if (totalBytes > MAX_TOTAL_BYTES)
      throw new Error(t('The files that are not ignored take more than {0} GB.', MAX_TOTAL_BYTES / 2 ** 30));

    let done = 0;
    const read = async ({ path, stats }: { path: string; stats: Stats }): Promise<void> => {
      const found = await readContent(join(this.folder, path));
      const changedAt = Math.max(stats.mtimeMs, stats.ctimeMs);
      const stamp = stats.ctimeMs < trustedBefore ? stampOf(stats) : String(stats.ino);
      const version = isUncaptured(found) ? found : await this.blobs.store(found);
      if (found) snapshot.files.set(path, { version, stamp, changedAt });
      onProgress(++done / changed.length);
    };
    await pMap(changed, read, { concurrency: READ_AT_ONCE });
    await this.noteWhatElseExists(snapshot, trustedBefore);
    return snapshot;
  }

  private async noteWhatElseExists(snapshot: Snapshot, trustedBefore: number): Promise<void> {
    const parents = new Set(['']);
    await inSlices(snapshot.files.keys(), (path) => {
      for (let parent = parentOf(path); !parents.has(parent); parent = parentOf(parent)) parents.add(parent);
    });
    await inSlices(parents, (parent) => {
      const names = this.namesIn(parent, trustedBefore);
      (names ? snapshot.folders : snapshot.others).add(parent);
      for (const name of names ?? []) {
        const path = parent ? `${parent}/${name}` : name;
        if (snapshot.files.has(path) || parents.has(path)) continue;
        (this.namesIn(path, trustedBefore)?.length === 0 ? snapshot.folders : snapshot.others).add(path);
      }
    });
  }

  /** Undefined for anything but a folder that can be read. */
  private namesIn(path: string, trustedBefore: number): string[] | undefined {
    const stats = this.look(path);
    if (!stats?.isDirectory()) return undefined;
    const stamp = stampOf(stats);
    const known = this.entries.get(path);
    if (known?.stamp === stamp) return known.names;
    try {
      const names = readdirSync(join(this.folder, path));
      if (stats.ctimeMs < trustedBefore) this.entries.set(path, { stamp, names });
      return names;
    } catch {
      return undefined;
    }
  }

  private look(path: string): Stats | undefined {
    try {
      return lstatSync(`${this.folder}/${path}`, { throwIfNoEntry: false });
    } catch {
      return undefined;
    }
  }
}

function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}
