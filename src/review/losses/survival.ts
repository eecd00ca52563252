import { countsOf } from '../../base/diff/differences';
import { hasWords } from '../../base/text';
import type { Content } from '../../checkout/version';
import { textLines, toLines } from '../lines';

/** Whether `now` still has what `work` changed in `base`: each line that it added, and none that it removed. */
export function survives(base: Content, work: Content, now: Content): boolean {
  if (!work || isSameText(work, base) || isSameText(work, now)) return true;
  if (!now || !toLines(work) || !toLines(now)) return false;
  // Lines without words come and go with anybody's work, so they count only where nothing else has changed.
  for (const keysOf of [
    (lines: string[]) => lines.filter(hasWords).map((line) => line.trim()),
    (lines: string[]) => lines,
  ]) {
    const [inBase, inWork, inNow] = [base, work, now].map((content) => countsOf(keysOf(textLines(content))));
    const change = (counts: typeof inBase, line: string): number =>
      Math.sign((counts?.get(line) ?? 0) - (inBase?.get(line) ?? 0));
    const all = [...(inBase?.keys() ?? []), ...(inWork?.keys() ?? [])];
    const changed = all.filter((line) => change(inWork, line) !== 0);
    if (changed.length > 0) return changed.every((line) => change(inNow, line) === change(inWork, line));
  }
  // Only the order of its lines has changed.
  return !isSameText(now, base);
}

/** Git may store LF where the folder has CRLF. */
export function isSameText(a: Content, b: Content): boolean {
  const [first, second] = [a, b].map((content) => content?.bytes.toString('latin1').replaceAll('\r\n', '\n'));
  return first === second;
}
