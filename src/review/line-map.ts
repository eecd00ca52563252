import { differences, lengthOf, type Difference } from '../base/diff/differences';

/** Where the lines of a text are in a later state of it. Lines count from 0. */
export class LineMap {
  readonly changes: Difference[];

  constructor(from: string[], to: string[]) {
    this.changes = differences(from, to);
  }

  /** Undefined for a line that has been changed or removed. */
  after(line: number): number | undefined {
    const last = this.changes.findLast(({ from }) => from.start <= line);
    if (!last) return line;
    return line < last.from.end ? undefined : line - last.from.end + last.to.end;
  }

  /** Whether a line of the later text is one that the earlier lacks. */
  isNew(line: number): boolean {
    return this.changes.some(({ to }) => to.start <= line && line < to.end);
  }

  /** What has become of some lines, with what has replaced them. Undefined if nothing is left. */
  span(first: number, last: number): [number, number] | undefined {
    const edge = (line: number, side: 'start' | 'end'): number => {
      const change = this.changes.find(({ from }) => from.start <= line && line < from.end);
      if (!change) return this.after(line) ?? line;
      const { from, to } = change;
      if (lengthOf(from) === lengthOf(to)) return line - from.start + to.start;
      return side === 'start' ? to.start : to.end - 1;
    };
    const [start, end] = [edge(first, 'start'), edge(last, 'end')];
    return start <= end ? [start, end] : undefined;
  }
}
