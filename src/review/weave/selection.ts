import type { Kind } from './text';

/** A line's identity in its weave. */
export type LineId = number;

/** One state of a file: which lines of its weave it has. Without a kind, there is no file. */
export class Selection {
  constructor(
    public kind?: Kind,
    private marks = new Uint8Array(),
    public size = 0,
  ) {}

  readonly has = (id: LineId): boolean => this.marks[id] === 1;

  copy(): Selection {
    return new Selection(this.kind, this.marks.slice(), this.size);
  }

  replace(taken: readonly LineId[], given: readonly LineId[]): this {
    for (const id of taken) this.mark(id, 0);
    for (const id of given) this.mark(id, 1);
    return this;
  }

  private mark(id: LineId, mark: 0 | 1): void {
    if (id >= this.marks.length) {
      const longer = new Uint8Array(id + (id >> 2) + 16);
      longer.set(this.marks);
      this.marks = longer;
    }
    this.size += mark - (this.marks[id] ?? 0);
    this.marks[id] = mark;
  }
}
