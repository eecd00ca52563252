import { inSlices } from '../../base/time-slices';
import { fold } from '../../files/spelling';
import { isLink, uncaptured, type Version } from '../version';
import { FileTable, type SnapshotFile } from './file-table';

/**
 * What is there besides the files. Every entry of a `folder` is accounted for, the root's too, whose path is empty. An
 * `other` was not captured, such as an ignored file or folder.
 */
export type Surroundings = ReadonlyMap<string, 'folder' | 'other'>;
/** Null for a file that has gone. */
export type TableChanges = ReadonlyMap<string, SnapshotFile | null>;

/** Past this many changes a snapshot gets a table of its own, which bounds the cost of copying its overlay. */
export const MAX_OVERLAY = 5000;

/** A folder at one moment. Paths are relative, with forward slashes. It shares its table with those before it. */
export class Snapshot {
  private readonly foldedNames = new Map<string, Set<string>>();

  constructor(
    readonly table = new FileTable([]),
    /** Where it differs from the table. */
    readonly overlay: TableChanges = new Map(),
    readonly surroundings: Surroundings = new Map(),
  ) {}

  with(changes: TableChanges, surroundings = this.surroundings): Snapshot {
    if (changes.size === 0 && surroundings === this.surroundings) return this;
    const overlay = this.overlay.size === 0 ? changes : new Map([...this.overlay, ...changes]);
    return new Snapshot(this.table, overlay, surroundings);
  }

  hasFile(path: string): boolean {
    const changed = this.overlay.get(path);
    return changed === undefined ? this.table.rowOf(path) >= 0 : changed !== null;
  }

  fileAt(path: string): SnapshotFile | undefined {
    const changed = this.overlay.get(path);
    if (changed !== undefined) return changed ?? undefined;
    const row = this.table.rowOf(path);
    return row < 0 ? undefined : this.table.at(row);
  }

  /** The same files with `fresh` ones in place of theirs, and all in the table that can be. A mode of 0 marks no file. */
  async compacted(fresh = new FileTable([])): Promise<Snapshot> {
    const uncaptured = new Map(
      [...this.overlay].filter(([path, file]) => file?.version.is === 'uncaptured' && !fresh.modes[fresh.rowOf(path)]),
    );
    if (this.table.paths.length + this.overlay.size === 0 && !fresh.modes.includes(0))
      return new Snapshot(fresh, uncaptured, this.surroundings);
    const paths = fresh.paths.filter((_, row) => fresh.modes[row]);
    await inSlices(this.paths(), (path) => uncaptured.has(path) || fresh.modes[fresh.rowOf(path)] || paths.push(path));
    const table = new FileTable(paths.sort());
    await inSlices(paths.entries(), ([row, path]) => {
      const [from, changed] = [fresh.rowOf(path), this.overlay.get(path)];
      if (fresh.modes[from]) table.copyRow(row, fresh, from);
      else if (changed) table.set(row, changed);
      else table.copyRow(row, this.table, this.table.rowOf(path));
    });
    return new Snapshot(table, uncaptured, this.surroundings);
  }

  *paths(): Generator<string> {
    for (const path of this.table.paths) if (!this.overlay.has(path)) yield path;
    for (const [path, file] of this.overlay) if (file) yield path;
  }

  /** A path is absent only if the listing of one of its folders proves it. Ignore rules prove nothing: they change. */
  versionOf(path: string): Version {
    const known = this.fileAt(path)?.version;
    if (known) return known;
    let parent = '';
    for (const name of path.split('/')) {
      if (this.surroundings.get(parent) !== 'folder') return uncaptured('unreadable');
      const prefix = parent ? `${parent}/${name}` : name;
      if (this.surroundings.get(prefix) !== 'folder') {
        const file = this.fileAt(prefix)?.version;
        const isPlainFile = file?.is === 'present' && !isLink(file);
        if (!isPlainFile && (file || this.surroundings.has(prefix))) return uncaptured('ignored');
        if (!isPlainFile && this.foldedNamesIn(parent).has(fold(name))) return uncaptured('moved');
        return { is: 'absent', folder: prefix === path ? undefined : prefix };
      }
      parent = prefix;
    }
    return { is: 'absent' };
  }

  /** The file that a volume which folds names takes the path for. */
  fileSpelledLike(path: string): string | undefined {
    const folded = fold(path);
    for (const other of this.paths()) if (fold(other) === folded) return other;
    return undefined;
  }

  /** Many file systems take names that differ in case or in Unicode form for the same. */
  private foldedNamesIn(folder: string): Set<string> {
    const known = this.foldedNames.get(folder);
    if (known) return known;
    const prefix = folder && `${folder}/`;
    const { paths } = this.table;
    const inTable = folder
      ? paths.slice(this.table.firstRowFrom(prefix), this.table.firstRowFrom(`${folder}0`))
      : paths;
    const isInside = (path: string): boolean => path.startsWith(prefix) && !path.includes('/', prefix.length);
    const files = [...inTable, ...this.overlay.keys()].filter((path) => isInside(path) && this.hasFile(path));
    const all = [...files, ...[...this.surroundings.keys()].filter(isInside)];
    const names = new Set(all.map((path) => fold(path.slice(prefix.length))));
    this.foldedNames.set(folder, names);
    return names;
  }
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}
