// Which lines two texts do not share, by Myers' algorithm in linear space. Equal lines have equal numbers.

/** A search that has made so many edits from both ends settles for its best place, which keeps the time linear. */
const MAX_COST = 256;
/** The time grows with the lines times that cost, so a very long text gets a lower one. */
const MAX_WORK = 2 ** 24;
const MAX_RARE_COUNT = 1024;
const NEARBY_LINES = 100;
/** Beyond any line. */
const FAR = 2 ** 30;

/** What is left to compare: `a` from `left` up to `right`, and `b` from `top` up to `bottom`. */
type Box = [left: number, right: number, top: number, bottom: number];

/** For each text, 1 at the lines that the other lacks. */
export function markEdits(a: number[], b: number[]): [Uint8Array, Uint8Array] {
  const [left, right, top, bottom] = shrunk(a, b, [0, a.length, 0, b.length]);
  const [inA, inB] = [worthMatching(a, left, right, b), worthMatching(b, top, bottom, a)];
  const [x, y] = [inA.map((line) => a[line] ?? 0), inB.map((line) => b[line] ?? 0)];
  const removed = new Uint8Array(a.length).fill(1, left, right);
  const added = new Uint8Array(b.length).fill(1, top, bottom);
  for (const line of inA) removed[line] = 0;
  for (const line of inB) added[line] = 0;

  const boxes: Box[] = [[0, x.length, 0, y.length]];
  for (let next; (next = boxes.pop());) {
    const box = shrunk(x, y, next);
    if (box[0] === box[1] || box[2] === box[3]) {
      for (const line of inA.slice(box[0], box[1])) removed[line] = 1;
      for (const line of inB.slice(box[2], box[3])) added[line] = 1;
    } else {
      const [column, row] = middleOf(x, y, box);
      boxes.push([box[0], column, box[2], row], [column, box[1], row, box[3]]);
    }
  }
  return [removed, added];
}

function shrunk(a: number[], b: number[], [left, right, top, bottom]: Box): Box {
  for (; left < right && top < bottom && a[left] === b[top]; left++) top++;
  for (; left < right && top < bottom && a[right - 1] === b[bottom - 1]; right--) bottom--;
  return [left, right, top, bottom];
}

/** Leaves out the lines that the other text lacks, and a common one, such as a blank, in the midst of those. */
function worthMatching(lines: number[], start: number, end: number, other: number[]): number[] {
  const counts = new Uint32Array(lines.length + other.length);
  for (const line of other) counts[line] = (counts[line] ?? 0) + 1;
  const common = Math.min(MAX_RARE_COUNT, 2 ** Math.ceil((32 - Math.clz32(lines.length)) / 2));
  const countAt = (index: number): number => counts[lines[index] ?? 0] ?? 0;
  const unmatchedAbove = new Uint32Array(end + 1);
  for (let index = start; index < end; index++)
    unmatchedAbove[index + 1] = (unmatchedAbove[index] ?? 0) + Number(countAt(index) === 0);
  const unmatchedIn = (from: number, to: number): number => (unmatchedAbove[to] ?? 0) - (unmatchedAbove[from] ?? 0);
  const isRare = (index: number): boolean => countAt(index) > 0 && countAt(index) < common;

  const kept: number[] = [];
  // The stretch of unmatched and common lines that a line lies in.
  let [first, last] = [start, start];
  for (let index = start; index < end; index++) {
    if (isRare(index)) {
      kept.push(index);
      first = index + 1;
    } else if (countAt(index) > 0) {
      for (last = Math.max(last, index); last < end && !isRare(last);) last++;
      const [top, bottom] = [Math.max(first, index - NEARBY_LINES), Math.min(last, index + 1 + NEARBY_LINES)];
      const [above, below] = [unmatchedIn(top, index), unmatchedIn(index, bottom)];
      if (above === 0 || below === 0 || (above + below) / (bottom - top + 1) <= 3 / 4) kept.push(index);
    }
  }
  return kept;
}

/** A point on a shortest way through a box, searched from both corners. A diagonal is a column minus a row. */
function middleOf(a: number[], b: number[], [left, right, top, bottom]: Box): [column: number, row: number] {
  const [lowest, highest] = [left - bottom, right - top];
  const [first, last] = [left - top, right - bottom];
  const maxCost = Math.min(MAX_COST, Math.ceil(MAX_WORK / (a.length + b.length)));
  const reach = Math.min(maxCost, highest - lowest) + 1;
  // By diagonal, the furthest column that each search has reached.
  const ahead = new Int32Array(2 * reach + 1).fill(-FAR);
  const behind = new Int32Array(2 * reach + 1).fill(FAR);
  const forward = (diagonal: number): number => ahead[diagonal - first + reach] ?? -FAR;
  const backward = (diagonal: number): number => behind[diagonal - last + reach] ?? FAR;
  const highestAt = (start: number, cost: number): number =>
    Math.min(start + cost, highest - ((start + cost - highest) & 1));
  const isOdd = ((first - last) & 1) === 1;
  ahead[reach] = left;
  behind[reach] = right;

  for (let cost = 1; cost <= maxCost; cost++) {
    for (let diagonal = highestAt(first, cost); diagonal >= Math.max(lowest, first - cost); diagonal -= 2) {
      let column = Math.max(forward(diagonal - 1) + 1, forward(diagonal + 1));
      while (column < right && column - diagonal < bottom && a[column] === b[column - diagonal]) column++;
      ahead[diagonal - first + reach] = column;
      if (isOdd && backward(diagonal) <= column) return [column, column - diagonal];
    }
    for (let diagonal = highestAt(last, cost); diagonal >= Math.max(lowest, last - cost); diagonal -= 2) {
      let column = Math.min(backward(diagonal - 1), backward(diagonal + 1) - 1);
      while (column > left && column - diagonal > top && a[column - 1] === b[column - diagonal - 1]) column--;
      behind[diagonal - last + reach] = column;
      if (!isOdd && column <= forward(diagonal)) return [column, column - diagonal];
    }
  }

  let best = { progress: -1, column: left, row: top };
  const consider = (column: number, diagonal: number, progress: number): void => {
    if (progress > best.progress) best = { progress, column, row: column - diagonal };
  };
  for (let diagonal = highestAt(last, maxCost); diagonal >= Math.max(lowest, last - maxCost); diagonal -= 2) {
    const column = Math.max(backward(diagonal), left, top + diagonal);
    consider(column, diagonal, right + bottom - 2 * column + diagonal);
  }
  for (let diagonal = highestAt(first, maxCost); diagonal >= Math.max(lowest, first - maxCost); diagonal -= 2) {
    const column = Math.min(forward(diagonal), right, bottom + diagonal);
    consider(column, diagonal, 2 * column - diagonal - left - top);
  }
  return [best.column, best.row];
}
