import type { Difference } from '../../checkout/differences';

/** Where the files of a checkout have gone, for a chat that was not there to hear of it. */
export class Moves {
  private readonly next = new Map<string, string>();

  note(differences: Difference[]): void {
    const gone = new Set(differences.flatMap(({ path, after }) => (after.is === 'absent' ? path : [])));
    for (const { path, cameFrom, before } of differences) {
      if (!gone.has(path)) this.next.delete(path);
      if (cameFrom !== undefined && gone.has(cameFrom) && before.is === 'absent') this.next.set(cameFrom, path);
    }
  }

  add(from: string, to: string): void {
    this.next.delete(to);
    this.next.set(from, to);
  }

  /** Undefined unless it has moved. */
  whereIs(path: string): string | undefined {
    const to = this.next.get(path);
    return to && (this.whereIs(to) ?? to);
  }
}
