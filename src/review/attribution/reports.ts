// Reads the diffs that agents report, and plays them forwards or backwards on a file's lines.
import type { Difference } from '../../base/diff/differences';
import type { FileDiff } from '../../model/transcript/entries';

const MAX_ARGUMENTS = 10_000;

/** Neighbouring lines that a report says were changed, with those that stood above and below. */
export interface Block {
  above: string[];
  removed: string[];
  added: string[];
  below: string[];
  /** Where it starts in the old text and in the new, counted from 0. */
  from: number;
  to: number;
}

/** `read` puts the reported text into the form in which the file's lines are compared. */
export function blocksOf({ patch }: FileDiff, read: (text: string) => string[]): Block[] {
  const blocks: Block[] = [];
  for (const hunk of patch.split(/^(?=@@ -\d)/m)) {
    const [header = '', ...rows] = `${hunk}\n`.replace(/\n\n$/, '\n').split(/(?<=\n)/);
    let [from = 0, to = 0] = [...header.matchAll(/[-+](\d+)/g)].map(([, line]) => Math.max(0, Number(line) - 1));
    let above: string[] = [];
    let block: Block | undefined;
    for (const [index, row] of rows.entries()) {
      const [sign] = row;
      const lines = read(rows[index + 1]?.startsWith('\\') ? row.slice(1, -1) : row.slice(1));
      if (sign === '-' || sign === '+') {
        if (!block || block.below.length > 0)
          blocks.push((block = { above, removed: [], added: [], below: (above = []), from, to }));
        block[sign === '-' ? 'removed' : 'added'].push(...lines);
      } else if (sign === ' ') {
        above.push(...lines);
      }
      if (sign === ' ' || sign === '-') from += lines.length;
      if (sign === ' ' || sign === '+') to += lines.length;
    }
  }
  return blocks;
}

export function reversed({ removed, added, from, to, ...context }: Block): Block {
  return { ...context, removed: added, added: removed, from: to, to: from };
}

/**
 * Makes a block's change at the nearest place where its lines stand, if need be with less of their context. Returns how
 * far that place is from what the report says, which is 0 if it is just as said, or undefined if there is none.
 */
export function applyBlock(
  lines: string[],
  { above, removed, added, below, to }: Block,
  isExact: boolean,
): number | undefined {
  const standsAt = (some: string[], start: number): boolean =>
    some.every((line, index) => lines[start + index] === line);
  const contexts = [
    [above, below],
    ...(isExact
      ? []
      : [
          [above, []],
          [[], below],
          [[], []],
        ]),
  ];
  for (const [nth, [before = [], after = []]] of contexts.entries()) {
    if (nth > 0 && before.length + removed.length + after.length === 0) continue;
    for (let shift = 0; shift <= (isExact ? 0 : Math.max(to, lines.length)); shift++) {
      const start = [to - shift, to + shift].find(
        (at) =>
          at >= 0 &&
          standsAt(removed, at) &&
          standsAt(before, at - before.length) &&
          standsAt(after, at + removed.length),
      );
      if (start === undefined) continue;
      // A call takes only so many arguments.
      for (let done = 0; done === 0 || done < added.length; done += MAX_ARGUMENTS)
        lines.splice(start + done, done === 0 ? removed.length : 0, ...added.slice(done, done + MAX_ARGUMENTS));
      return nth + Math.sign(shift);
    }
  }
  return undefined;
}

/** Some agents report only the part of a line that they replaced. This finds the whole lines among a file's changes. */
export function wholeLinesOf(fragments: Block[], found: Difference[], before: string[], after: string[]): Block[] {
  const bare = (lines: string[]): string => lines.join('').replace(/\n$/, '');
  let shift = 0;
  return found.flatMap(({ from, to }) => {
    const [removed, added] = [before.slice(from.start, from.end), after.slice(to.start, to.end)];
    const results = (['replace', 'replaceAll'] as const).map((replace) =>
      fragments.reduce(
        (text, one) => (bare(one.removed) ? text[replace](bare(one.removed), () => bare(one.added)) : text),
        removed.join(''),
      ),
    );
    if (!results.includes(added.join(''))) return [];
    const block = { above: [], removed, added, below: [], from: from.start, to: from.start + shift };
    shift += added.length - removed.length;
    return block;
  });
}
