import { LRUCache } from 'lru-cache';
import type { FileChange } from '../../checkout/file-changes';

const REMEMBERED = 10_000;

/** Where the files of a checkout have gone, for a chat that was not there to hear of it. */
export class Moves {
  private readonly next = new LRUCache<string, string>({ max: REMEMBERED });
  /** By the path of a file that has gone, those that came at the same time, by their hashes. */
  private readonly successors = new LRUCache<string, Map<string, string>>({ max: REMEMBERED });

  note(differences: FileChange[]): void {
    const gone = new Set(differences.flatMap(({ path, after }) => (after.is === 'absent' ? path : [])));
    const come = new Map<string, string>();
    for (const { path, cameFrom, before, after } of differences) {
      if (gone.has(path)) {
        this.successors.set(path, come);
        continue;
      }
      this.next.delete(path);
      this.successors.delete(path);
      if (cameFrom !== undefined && gone.has(cameFrom) && before.is === 'absent') this.next.set(cameFrom, path);
      else if (before.is !== 'present' && after.is === 'present') come.set(after.hash, path);
    }
  }

  add(from: string, to: string): void {
    this.next.delete(to);
    this.next.set(from, to);
  }

  /** Undefined unless it has moved. One that was rewritten and moved between two scans is known by its `hash`. */
  whereIs(path: string, hash = ''): string | undefined {
    const to = this.next.get(path) ?? this.successors.get(path)?.get(hash);
    return to && (this.whereIs(to) ?? to);
  }
}
