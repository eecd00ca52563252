import type { Version } from '../../checkout/version';
import type { JournalLine, Loss, Stashed, Taken } from './lines';

/** The part of a journal that says what a chat's turns have destroyed, or may have. */
export class LossBook {
  /** By turn. */
  readonly lost = new Map<string, Loss[]>();
  /** By turn, what has yet to be judged. */
  readonly taken = new Map<string, Taken[]>();
  /** By turn, the hash of its list of ignored files, until that has been judged. */
  readonly ignoredLists = new Map<string, string>();
  /** What is safe only for as long as a stash stays. */
  stashed: Stashed[] = [];
  /** The files that came to be ignored in a turn. They are copied from then on, wherever they lie. */
  readonly hidden = new Set<string>();

  /** Those that must stay readable. */
  get versions(): Version[] {
    return [...this.lost.values(), ...this.taken.values(), this.stashed].flat().map(({ before }) => before);
  }

  fold(line: JournalLine): void {
    switch (line.is) {
      case 'ignored':
        this.ignoredLists.set(line.turnId, line.list);
        return;
      case 'taken':
        this.taken.set(line.turnId, [...(this.taken.get(line.turnId) ?? []), ...line.files]);
        for (const { path, after } of line.files) if (!after) this.hidden.add(path);
        return;
      case 'lost':
        if (line.files.length > 0) this.lost.set(line.turnId, [...(this.lost.get(line.turnId) ?? []), ...line.files]);
        this.taken.delete(line.turnId);
        this.ignoredLists.delete(line.turnId);
        return;
      case 'stashed':
        this.stashed = line.files;
        return;
      default:
    }
  }
}
