// A record of format 1 or 2 does not hold its hunks, and its verdicts name those of this diff. It must never change.
import { diffArrays } from 'diff';
import type { Difference } from '../../base/diff/differences';

const MAX_EDIT_LENGTH = 1000;

export function hunksOfFormat2(from: string[], to: string[]): Difference[] {
  let start = 0;
  let [fromEnd, toEnd] = [from.length, to.length];
  while (start < fromEnd && start < toEnd && from[start] === to[start]) start++;
  while (start < fromEnd && start < toEnd && from[fromEnd - 1] === to[toEnd - 1])
    [fromEnd, toEnd] = [fromEnd - 1, toEnd - 1];
  if (start === fromEnd && start === toEnd) return [];
  const isPlain = start === fromEnd || start === toEnd;
  const parts = isPlain
    ? undefined
    : diffArrays(from.slice(start, fromEnd), to.slice(start, toEnd), { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [{ from: { start, end: fromEnd }, to: { start, end: toEnd } }];

  const found: Difference[] = [];
  let [fromAt, toAt] = [start, start];
  let open: Difference | undefined;
  for (const { added, removed, count } of parts) {
    if (!added && !removed) open = undefined;
    else if (!open) found.push((open = { from: { start: fromAt, end: fromAt }, to: { start: toAt, end: toAt } }));
    if (!added) fromAt += count;
    if (!removed) toAt += count;
    if (open) [open.from.end, open.to.end] = [fromAt, toAt];
  }
  return found;
}
