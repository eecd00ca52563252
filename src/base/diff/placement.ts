// Where lines repeat, a run of changed lines can stand in several places. This chooses the one that git does.

const MAX_SHIFT = 100;
const MAX_INDENT = 200;
const MAX_BLANKS = 20;
const TAB = 8;
const BLANK = -1;
/** What counts against cutting a text at a place. These are the weights of git's indent heuristic. */
const WEIGHTS = { start: 1, end: 21, blank: -30, blankBelow: 6, indent: 60 };
const BY_NESTING = { deeper: -4, nextBlock: 24, endOfBlock: 23 };
const BY_NESTING_AT_BLANKS = { deeper: 10, nextBlock: 17, endOfBlock: 17 };

/** Moves the runs that are marked in `changed`. `other` has the marks of the other text. */
export function placeRuns(lines: readonly string[], changed: Uint8Array, other: Uint8Array): void {
  // A run is known by the number of unchanged lines above it, which both texts share.
  const otherRuns = new Set<number>();
  let above = 0;
  for (const mark of other) {
    if (mark) otherRuns.add(above);
    else above++;
  }

  let [start, end] = [0, 0];
  const up = (): boolean => {
    if (start === 0 || lines[start - 1] !== lines[end - 1]) return false;
    changed[--start] = 1;
    changed[--end] = 0;
    while (changed[start - 1]) start--;
    above--;
    return true;
  };
  const down = (): boolean => {
    if (end === lines.length || lines[start] !== lines[end]) return false;
    changed[start++] = 0;
    changed[end++] = 1;
    while (changed[end]) end++;
    above++;
    return true;
  };
  for (above = 0; start < lines.length; start = end + 1, above++) {
    for (end = start; changed[end];) end++;
    if (start === end) continue;
    let [size, highestEnd] = [0, end];
    let besideOther: number | undefined;
    // It joins the runs that it meets, and can then go further.
    while (size !== end - start) {
      size = end - start;
      while (up());
      [highestEnd, besideOther] = [end, undefined];
      do if (otherRuns.has(above)) besideOther = end;
      while (down());
    }
    const best = besideOther ?? bestEnd(lines, size, Math.max(highestEnd, end - size - 1, end - MAX_SHIFT), end);
    while (end > best) up();
  }
}

function bestEnd(lines: readonly string[], size: number, first: number, last: number): number {
  if (first === last) return last;
  let best = { end: first, indent: 0, penalty: Infinity };
  for (let end = first; end <= last; end++) {
    const [top, bottom] = [cutAt(lines, end - size), cutAt(lines, end)];
    const [indent, penalty] = [top.indent + bottom.indent, top.penalty + bottom.penalty];
    if (WEIGHTS.indent * Math.sign(indent - best.indent) + penalty <= best.penalty) best = { end, indent, penalty };
  }
  return best.end;
}

/** How bad a cut above a line is. */
function cutAt(lines: readonly string[], line: number): { indent: number; penalty: number } {
  const [above, below] = [nextText(lines, line - 1, -1), nextText(lines, line + 1, 1)];
  const own = indentOf(lines[line] ?? '');
  const indent = own === BLANK ? below.indent : own;
  const blanksBelow = own === BLANK ? 1 + below.blanks : 0;
  const blanks = above.blanks + blanksBelow;
  let penalty = WEIGHTS.blank * blanks + WEIGHTS.blankBelow * blanksBelow;
  if (line === 0) penalty += WEIGHTS.start;
  if (line === lines.length) penalty += WEIGHTS.end;
  if (indent !== BLANK && above.indent !== BLANK && indent !== above.indent) {
    const nesting = indent > above.indent ? 'deeper' : below.indent > indent ? 'nextBlock' : 'endOfBlock';
    penalty += (blanks > 0 ? BY_NESTING_AT_BLANKS : BY_NESTING)[nesting];
  }
  return { indent, penalty };
}

function nextText(lines: readonly string[], from: number, step: number): { indent: number; blanks: number } {
  for (let blanks = 0; blanks < MAX_BLANKS; blanks++) {
    const line = lines[from + blanks * step];
    if (line === undefined || indentOf(line) !== BLANK) return { indent: indentOf(line ?? ''), blanks };
  }
  return { indent: 0, blanks: MAX_BLANKS };
}

function indentOf(line: string): number {
  let indent = 0;
  for (const character of line) {
    if (character === ' ') indent++;
    else if (character === '\t') indent += TAB - (indent % TAB);
    else if (character !== '\r' && character !== '\n') return indent;
    if (indent >= MAX_INDENT) return MAX_INDENT;
  }
  return BLANK;
}
