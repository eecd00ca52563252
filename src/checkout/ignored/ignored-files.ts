import type { Dirent, Stats } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { readdirSync } from '../../base/fs';
import { inSlices } from '../../base/time-slices';
import { lstatOrUndefined } from '../../files/paths';
import { isUnfinishedWrite } from '../../files/whole-file';
import type { Blobs } from '../blobs';
import { isUncaptured, readContent, traceOf } from '../disk';
import { TIME_STEP_MS, type DiskClock } from '../disk-clock';
import { hashOf } from '../packs/batch';
import type { Snapshot } from '../snapshots/snapshot';
import { isSameVersion, uncaptured, versionSchema, type Uncaptured, type Version } from '../version';

const MAX_COPY_BYTES = 2 ** 20;
const MAX_TOTAL_BYTES = 50 * 2 ** 20;
export const MAX_COPIES = 2000;
const MAX_NAMED = 20_000;
/** So many of the entries in a wholly ignored folder are watched for deletion. */
const NAMES_IN_FOLDER = 100;

/**
 * What a folder holds that git ignores. The path of a wholly ignored folder ends in a slash, and nothing in it is copied.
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
  async list(snapshot: Snapshot, others: Iterable<string>): Promise<IgnoredList> {
    const outside = [...snapshot.surroundings].flatMap(([path, kind]) => (kind === 'other' ? path : []));
    const paths = [...new Set([...outside, ...others])].filter(
      (path) => path !== '' && path !== '.git' && !isUnfinishedWrite(path) && !snapshot.hasFile(path),
    );
    // Where not all fit, a project's own settings come before what its builds leave deep in the tree.
    const found: { path: string; stats: Stats }[] = [];
    await inSlices(paths.sort((a, b) => depthOf(a) - depthOf(b)).slice(0, MAX_NAMED), (path) => {
      const stats = lstatOrUndefined(join(this.folder, path));
      if (stats) found.push({ path, stats });
    });
    found.sort((a, b) => depthOf(a.path) - depthOf(b.path) || a.stats.size - b.stats.size);

    const list = new Map<string, Version>();
    const room = { bytes: MAX_TOTAL_BYTES, files: MAX_COPIES };
    for (const { path, stats } of found) {
      if (stats.isDirectory()) {
        list.set(`${path}/`, await this.copy(`${path}/`));
      } else if (stats.isFile() || stats.isSymbolicLink()) {
        const fits = stats.size <= Math.min(MAX_COPY_BYTES, room.bytes) && room.files > 0;
        list.set(path, fits ? await this.copy(path) : withoutCopy(stats));
        if (fits) [room.bytes, room.files] = [room.bytes - stats.size, room.files - 1];
      }
    }
    this.known = new Map([...this.known].filter(([path]) => list.has(path)));
    return list;
  }

  /** A file as it is now, with a copy if there can be one. */
  async copy(path: string): Promise<Version> {
    const stats = lstatOrUndefined(join(this.folder, path));
    if (!stats) return { is: 'absent' };
    if (path.endsWith('/')) return uncaptured('ignored', stampOfFolder(join(this.folder, path)));
    const [trace, known] = [traceOf(stats), this.known.get(path)];
    const copies = this.blobs.ignored;
    if (known?.trace === trace && known.version.is === 'present' && copies.renew(known.version.hash))
      return known.version;
    const content = stats.size <= MAX_COPY_BYTES ? readContent(join(this.folder, path)) : null;
    const hash = content && !isUncaptured(content) ? await copies.add(content.bytes) : undefined;
    const version: Version = hash ? { is: 'present', hash, mode: stats.mode } : withoutCopy(stats);
    if (stats.ctimeMs < this.clock.now() - TIME_STEP_MS) this.known.set(path, { trace, version });
    return version;
  }

  /** What is at a path, if that has lost something of how it was listed. Nothing is copied. */
  changeOf(path: string, before: Version): Version | undefined {
    const absolute = join(this.folder, path);
    const stats = lstatOrUndefined(absolute);
    if (!stats || stats.isDirectory() !== path.endsWith('/')) return { is: 'absent' };
    if (before.is === 'uncaptured') {
      const isKept = stats.isDirectory() ? hasAllOf(absolute, before.stamp) : before.stamp === withoutCopy(stats).stamp;
      return isKept ? undefined : uncaptured('ignored');
    }
    const known = this.known.get(path);
    if (known?.trace === traceOf(stats) && isSameVersion(known.version, before)) return undefined;
    const content = readContent(absolute);
    if (!content || isUncaptured(content)) return content ?? { is: 'absent' };
    const hash = hashOf(content.bytes);
    return before.is === 'present' && before.hash === hash ? undefined : { is: 'present', hash, mode: content.mode };
  }

  /** Resolves to the hash to load it by. */
  async store(list: IgnoredList): Promise<string> {
    const batch = this.blobs.batch();
    const hash = batch.add(Buffer.from(JSON.stringify([...list])));
    await batch.commit();
    return hash;
  }
}

export async function loadIgnoredList(blobs: Blobs, hash: string): Promise<IgnoredList> {
  return new Map(listSchema.parse(JSON.parse((await blobs.read(hash)).toString())));
}

function depthOf(path: string): number {
  return path.split('/').length;
}

/** A change of mode leaves its stamp as it is. */
function withoutCopy({ size, mtimeMs }: Stats): Uncaptured {
  return uncaptured('ignored', `${size} ${mtimeMs}`);
}

/** The number of entries at a folder's top, and the first of those at any depth. A repository changes its own as it likes. */
function stampOfFolder(folder: string): string {
  if (basename(folder) === '.git') return '0';
  const top = entriesOf(folder);
  const found = top.slice(0, NAMES_IN_FOLDER).map((entry) => ({ entry, path: entry.name }));
  for (const { entry, path } of found) {
    const inside = entry.isDirectory() && found.length < NAMES_IN_FOLDER ? entriesOf(join(folder, path)) : [];
    for (const one of inside.slice(0, NAMES_IN_FOLDER - found.length))
      found.push({ entry: one, path: `${path}/${one.name}` });
  }
  return [top.length, ...found.map(({ path }) => path)].join('\0');
}

function hasAllOf(folder: string, stamp = ''): boolean {
  const [count, ...names] = stamp.split('\0');
  return entriesOf(folder).length >= Number(count) && names.every((name) => lstatOrUndefined(join(folder, name)));
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
