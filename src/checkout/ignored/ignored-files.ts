import { readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { inSlices } from '../../base/time-slices';
import { look } from '../../files/paths';
import { isUnfinishedWrite } from '../../files/whole-file';
import type { Blobs } from '../blobs';
import { isUncaptured, readContent, traceOf } from '../disk';
import { TIME_STEP_MS, type DiskClock } from '../disk-clock';
import { hashOf } from '../packs/batch';
import type { Snapshot } from '../snapshots/snapshot';
import { isSameVersion, uncaptured, versionSchema, type Version } from '../version';

const MAX_COPY_BYTES = 2 ** 20;
const MAX_TOTAL_BYTES = 50 * 2 ** 20;
export const MAX_COPIES = 2000;
const MAX_NAMED = 20_000;

/**
 * What a folder holds that git ignores. A wholly ignored folder is not entered: its path ends in a slash, and its stamp
 * is the number of its entries.
 */
export type IgnoredList = ReadonlyMap<string, Version>;
const listSchema = z.array(z.tuple([z.string(), versionSchema]));

/** Copies the small ignored files of one folder, and tells what has become of all of them. */
export class IgnoredFiles {
  /** While a file's trace stays the same, so does its version. */
  private known = new Map<string, { trace: string; version: Version }>();

  constructor(
    private readonly folder: string,
    private readonly blobs: Blobs,
    private readonly clock: DiskClock,
  ) {}

  /** `others` are files to be copied although they lie in an ignored folder. */
  async list({ surroundings }: Snapshot, others: Iterable<string>): Promise<IgnoredList> {
    const outside = [...surroundings].flatMap(([path, kind]) => (kind === 'other' ? path : []));
    const paths = [...new Set([...outside, ...others])].filter(
      (path) => path !== '' && path !== '.git' && !isUnfinishedWrite(path),
    );
    // Where not all fit, a project's own settings come before what its builds leave deep in the tree.
    const found: { path: string; stats: Stats }[] = [];
    await inSlices(paths.sort((a, b) => depthOf(a) - depthOf(b)).slice(0, MAX_NAMED), (path) => {
      const stats = look(join(this.folder, path));
      if (stats) found.push({ path, stats });
    });
    found.sort((a, b) => depthOf(a.path) - depthOf(b.path) || a.stats.size - b.stats.size);

    const list = new Map<string, Version>();
    const room = { bytes: MAX_TOTAL_BYTES, files: MAX_COPIES };
    for (const { path, stats } of found) {
      if (stats.isDirectory()) {
        list.set(`${path}/`, this.versionNow(`${path}/`));
      } else if (stats.isFile() || stats.isSymbolicLink()) {
        const fits = stats.size <= Math.min(MAX_COPY_BYTES, room.bytes) && room.files > 0;
        list.set(path, fits ? await this.copy(path) : uncaptured('ignored', traceOf(stats)));
        if (fits) [room.bytes, room.files] = [room.bytes - stats.size, room.files - 1];
      }
    }
    this.known = new Map([...this.known].filter(([path]) => list.has(path)));
    return list;
  }

  /** A file as it is now, with a copy if there can be one. */
  async copy(path: string): Promise<Version> {
    const stats = look(join(this.folder, path));
    if (!stats || path.endsWith('/')) return this.versionNow(path);
    const [trace, known] = [traceOf(stats), this.known.get(path)];
    const copies = this.blobs.ignored;
    if (known?.trace === trace && known.version.is === 'present' && copies.has(known.version.hash))
      return known.version;
    const content = stats.size <= MAX_COPY_BYTES ? readContent(join(this.folder, path)) : null;
    const hash = content && !isUncaptured(content) ? await copies.add(content.bytes) : undefined;
    const version: Version = hash ? { is: 'present', hash, mode: stats.mode } : uncaptured('ignored', trace);
    if (stats.ctimeMs < this.clock.now() - TIME_STEP_MS) this.known.set(path, { trace, version });
    return version;
  }

  /** What is at a path, if that has lost something of how it was listed. Nothing is copied. */
  changeOf(path: string, before: Version): Version | undefined {
    const stats = look(join(this.folder, path));
    const trace = stats && traceOf(stats);
    const known = this.known.get(path);
    if (known && known.trace === trace && isSameVersion(known.version, before)) return undefined;
    const isFolder = path.endsWith('/');
    if (before.is === 'uncaptured' && !isFolder && before.stamp === trace) return undefined;
    const now = this.versionNow(path);
    const countOf = (version: Version): number => (version.is === 'uncaptured' ? Number(version.stamp) : 0);
    const isSameBytes = before.is === 'present' && now.is === 'present' && before.hash === now.hash;
    return (isFolder ? countOf(now) >= countOf(before) : isSameBytes) ? undefined : now;
  }

  /** Resolves to the hash to load it by. */
  async store(list: IgnoredList): Promise<string> {
    const batch = this.blobs.batch();
    const hash = batch.add(Buffer.from(JSON.stringify([...list])));
    await batch.commit();
    return hash;
  }

  private versionNow(path: string): Version {
    const absolute = join(this.folder, path);
    if (path.endsWith('/'))
      return look(absolute)?.isDirectory() ? uncaptured('ignored', String(countEntries(absolute))) : { is: 'absent' };
    const content = readContent(absolute);
    if (!content) return { is: 'absent' };
    return isUncaptured(content) ? content : { is: 'present', hash: hashOf(content.bytes), mode: content.mode };
  }
}

export async function loadIgnoredList(blobs: Blobs, hash: string): Promise<IgnoredList> {
  return new Map(listSchema.parse(JSON.parse((await blobs.read(hash)).toString())));
}

function depthOf(path: string): number {
  return path.split('/').length;
}

function countEntries(folder: string): number {
  try {
    return readdirSync(folder).length;
  } catch {
    return 0;
  }
}
