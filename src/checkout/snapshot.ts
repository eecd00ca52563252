import * as z from 'zod';
import { inSlices } from '../base/time-slices';
import { uncaptured, versionSchema, isLink, type Version } from './version';

export interface SnapshotFile {
  version: Version;
  /** While this stays the same, so does the file. It ends in the inode, and is only that if it was read too soon after a change to be sure. */
  stamp: string;
  changedAt: number;
}

const lineSchema = z.union([
  z.tuple([z.literal('file'), z.string(), versionSchema, z.string(), z.number()]),
  z.tuple([z.enum(['folder', 'other']), z.string()]),
]);

/** A folder at one moment. Paths are relative, with forward slashes. */
export class Snapshot {
  readonly files = new Map<string, SnapshotFile>();
  /** The folders whose every entry is accounted for here. The root is the empty path. */
  readonly folders = new Set<string>();
  /** What was there and was not captured, such as an ignored file or folder. */
  readonly others = new Set<string>();
  private folded?: Set<string>;
  private inodes?: Set<string | undefined>;

  static async parse(bytes: Buffer): Promise<Snapshot> {
    const snapshot = new Snapshot();
    await inSlices(bytes.toString().split('\n').slice(0, -1), (text) => {
      const line = lineSchema.parse(JSON.parse(text));
      if (line[0] === 'file') snapshot.files.set(line[1], { version: line[2], stamp: line[3], changedAt: line[4] });
      else (line[0] === 'folder' ? snapshot.folders : snapshot.others).add(line[1]);
    });
    return snapshot;
  }

  async serialize(): Promise<Buffer> {
    const lines: Buffer[] = [];
    const write = (...line: z.infer<typeof lineSchema>): void =>
      void lines.push(Buffer.from(`${JSON.stringify(line)}\n`));
    await inSlices(this.files, ([path, { version, stamp, changedAt }]) =>
      write('file', path, version, stamp, changedAt),
    );
    await inSlices(this.folders, (path) => write('folder', path));
    await inSlices(this.others, (path) => write('other', path));
    return Buffer.concat(lines);
  }

  /** A path is absent only if the listing of one of its folders proves it. Ignore rules prove nothing: they change. */
  versionOf(path: string): Version {
    const known = this.files.get(path)?.version;
    if (known) return known;
    let prefix = '';
    for (const name of path.split('/')) {
      if (!this.folders.has(prefix)) return uncaptured('unreadable');
      prefix = prefix ? `${prefix}/${name}` : name;
      if (this.folders.has(prefix)) continue;
      const file = this.files.get(prefix)?.version;
      const isPlainFile = file?.is === 'present' && !isLink(file);
      if (!isPlainFile && this.hasLike(prefix))
        return uncaptured(file || this.others.has(prefix) ? 'ignored' : 'moved');
      return { is: 'absent', folder: prefix === path ? undefined : prefix };
    }
    return { is: 'absent' };
  }

  hasCopyOf(inode: number): boolean {
    this.inodes ??= new Set(
      [...this.files.values()].flatMap(({ version, stamp }) =>
        version.is === 'present' ? stamp.split(' ').at(-1) : [],
      ),
    );
    return this.inodes.has(String(inode));
  }

  /** Many file systems take names that differ in case or in Unicode form for the same. */
  private hasLike(path: string): boolean {
    const fold = (name: string): string => name.normalize().toLowerCase();
    this.folded ??= new Set([...this.files.keys(), ...this.folders, ...this.others].map(fold));
    return this.folded.has(fold(path));
  }
}
