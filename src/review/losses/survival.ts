import { countsOf } from '../../base/diff/differences';
import { hasWords } from '../../base/text';
import type { Content } from '../../checkout/version';
import { textLines, toLines, withLf } from '../lines';

const CONFLICT_MARKER = /^([<=>|])\1{6}( |$)/;

/** Lines without words come and go with anybody's work, so they and the order count only where nothing else has changed. */
const MEASURES = [
  (lines: string[]) => lines.filter(hasWords),
  (lines: string[]) => lines.map((line, index) => `${lines[index - 1]}\n${line}`),
];

/** Whether `now` still has what `work` changed in `base`: each line that it added, and none that it removed. */
export function survives(base: Content, work: Content, now: Content): boolean {
  if (!work || isSameText(work, base) || isSameText(work, now)) return true;
  if (!now || !toLines(work) || !toLines(now)) return false;
  for (const measure of MEASURES) {
    const [inBase, inWork, inNow] = [base, work, now].map((content) => countsOf(measure(textLines(content))));
    const change = (counts: typeof inBase, key: string): number =>
      Math.sign((counts?.get(key) ?? 0) - (inBase?.get(key) ?? 0));
    const changed = [...(inBase?.keys() ?? []), ...(inWork?.keys() ?? [])].filter((key) => change(inWork, key) !== 0);
    if (changed.length > 0) return changed.every((key) => change(inNow, key) === change(inWork, key));
  }
  return false;
}

/** Whether it has a line, or is no text and has bytes, that none of the others has. Git's conflict markers are no lines. */
export function hasMoreThan(work: Content, others: Content[]): boolean {
  if (!toLines(work)) return !others.some((other) => isSameText(work, other));
  const known = new Set(others.flatMap(textLines));
  return textLines(work).some((line) => !known.has(line) && !CONFLICT_MARKER.test(line));
}

function isSameText(a: Content, b: Content): boolean {
  return withLf(a) === withLf(b);
}
