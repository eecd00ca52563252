import { readdirSync } from '../../base/fs';
import { inSlices } from '../../base/time-slices';
import { lstatOrUndefined } from '../../files/paths';
import { stampOf } from './file-table';
import { parentOf, type Snapshot, type Surroundings } from './snapshot';

/** Past this, the folders that hold only ignored files are no longer entered. */
const MAX_ENTRIES = 200_000;

interface Unlisted {
  stamp: number;
  /** `isFresh` marks a file that has only just been written. */
  entries: { path: string; isFolder: boolean; isFresh?: boolean }[];
}

/** Finds what a folder holds besides the files that git lists, which is what proves that a path was absent. */
export class SurroundingsFinder {
  private parents?: Set<string>;
  private readonly unlisted = new Map<string, Unlisted>();
  /** An outdated answer costs a needless scan or a refused undo, and never a file. */
  private readonly isIgnored = new Map<string, boolean>();

  constructor(
    private readonly folder: string,
    private readonly ignoredAmong: (paths: string[]) => Promise<Set<string>>,
  ) {}

  /** A file has joined or left the listing, which it can do without its folder changing. */
  noteListingChange(path: string): void {
    this.unlisted.delete(parentOf(path));
    this.parents = undefined;
  }

  forgetAll(): void {
    this.unlisted.clear();
    this.parents = undefined;
  }

  /** Returns the snapshot's own if they are as they were. */
  async find(snapshot: Snapshot, trustedBefore: number): Promise<Surroundings> {
    const parents = (this.parents ??= await parentsIn(snapshot));
    const found = new Map<string, 'folder' | 'other'>();
    const newcomers: string[] = [];
    for (let level = [...parents]; level.length > 0;) {
      const folders: string[] = [];
      await inSlices(level, (parent) => {
        const entries = this.unlistedIn(parent, snapshot, trustedBefore);
        found.set(parent, entries ? 'folder' : 'other');
        for (const { path, isFolder, isFresh } of entries ?? []) {
          if (parents.has(path)) continue;
          found.set(path, 'other');
          if (isFresh && !snapshot.surroundings.has(path)) newcomers.push(path);
          if (isFolder && !isGitEntry(path) && found.size < MAX_ENTRIES) folders.push(path);
        }
      });
      level = await this.withoutIgnored(folders);
    }
    // What git neither listed nor ignores has come since the listing, and is the next scan's to find.
    const ignored = newcomers.length > 0 ? await this.ignoredAmong(newcomers) : undefined;
    for (const path of newcomers) if (!ignored?.has(path)) found.delete(path);
    const before = snapshot.surroundings;
    return found.size === before.size && [...found].every(([path, kind]) => before.get(path) === kind) ? before : found;
  }

  private async withoutIgnored(folders: string[]): Promise<string[]> {
    const unknown = folders.filter((path) => !this.isIgnored.has(path));
    const ignored = unknown.length > 0 ? await this.ignoredAmong(unknown) : undefined;
    for (const path of unknown) this.isIgnored.set(path, ignored?.has(path) ?? true);
    return folders.filter((path) => !this.isIgnored.get(path));
  }

  /** Undefined for anything but a folder that can be read. */
  private unlistedIn(parent: string, snapshot: Snapshot, trustedBefore: number): Unlisted['entries'] | undefined {
    const stats = lstatOrUndefined(`${this.folder}/${parent}`);
    if (!stats?.isDirectory()) return undefined;
    const stamp = stampOf(stats);
    const known = this.unlisted.get(parent);
    if (known?.stamp === stamp) return known.entries;
    try {
      const entries = readdirSync(`${this.folder}/${parent}`, { withFileTypes: true })
        .map((entry) => ({ path: parent ? `${parent}/${entry.name}` : entry.name, isFolder: entry.isDirectory() }))
        .filter(({ path }) => !snapshot.hasFile(path));
      if (stats.ctimeMs < trustedBefore) {
        this.unlisted.set(parent, { stamp, entries });
        return entries;
      }
      return entries.map((entry) => {
        const own =
          entry.isFolder || isGitEntry(entry.path) ? undefined : lstatOrUndefined(`${this.folder}/${entry.path}`);
        return { ...entry, isFresh: (own?.ctimeMs ?? 0) >= trustedBefore };
      });
    } catch {
      return undefined;
    }
  }
}

function isGitEntry(path: string): boolean {
  return /(^|\/)\.git$/.test(path);
}

async function parentsIn(snapshot: Snapshot): Promise<Set<string>> {
  const parents = new Set(['']);
  let prefix = '/';
  await inSlices(snapshot.paths(), (path) => {
    if (path.startsWith(prefix) && !path.includes('/', prefix.length)) return;
    prefix = `${parentOf(path)}/`;
    for (let parent = parentOf(path); !parents.has(parent); parent = parentOf(parent)) parents.add(parent);
  });
  return parents;
}
