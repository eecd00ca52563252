import type { Content } from '../../checkout/version';
import type { FileDiff } from '../../model/entries';
import { readable, toLines, type Lines } from '../lines';

/** Pairing fragments is cubic, and only a few lines of an edit can be fragments. */
const MAX_FRAGMENTS = 40;

/**
 * Whether the agent's diffs account for every line that a file has gained or lost. If not, someone else has had a
 * hand in it. Content that is not text gives no evidence.
 */
export function isExplainedBy(diffs: FileDiff[], before: Content, after: Content): boolean {
  const [from, to] = [before, after].map((content) =>
    content ? toLines(content) : { units: 'bytes' as const, lines: [] },
  );
  if (!from || !to || diffs.length === 0) return true;
  if (accountFor(diffs, from, to)) return true;
  // An agent that takes UTF-16 for UTF-8 reports the old lines as it has misread them.
  const misread = from.units === to.units ? undefined : before?.bytes.toString().split(/(?<=\n|\r(?!\n))/);
  return misread !== undefined && accountFor(diffs, { units: 'utf16le', lines: misread }, to);
}

function accountFor(diffs: FileDiff[], from: Lines, to: Lines): boolean {
  const balance = new Map<string, number>();
  for (const line of to.lines) balance.set(line, (balance.get(line) ?? 0) + 1);
  for (const line of from.lines) balance.set(line, (balance.get(line) ?? 0) - 1);
  const changed = [...balance].filter(([, count]) => count !== 0);

  // In an encoding that the agent may have misread, only the ASCII of a line can be compared.
  const isLegacy = changed.some(([line, count]) => readable(line, (count > 0 ? to : from).units) === undefined);
  const gist = (text: string): string => (isLegacy ? text.replace(/[^\0-~][@-~]?/g, '') : text).trim();
  const net = new Map<string, number>();
  for (const [line, count] of changed) {
    const text = gist(isLegacy ? line : (readable(line, (count > 0 ? to : from).units) ?? line));
    net.set(text, (net.get(text) ?? 0) + count);
  }
  const patchLines = diffs.flatMap(({ patch }) => patch.split('\n'));
  const reported = (sign: string): Set<string> =>
    new Set(patchLines.filter((line) => line.startsWith(sign)).flatMap((line) => line.slice(1).split('\r').map(gist)));
  const [plus, minus] = [reported('+'), reported('-')];
  const gained = [...net].flatMap(([text, count]) => (text && count > 0 && !plus.has(text) ? [text] : []));
  const lost = new Set([...net].flatMap(([text, count]) => (text && count < 0 && !minus.has(text) ? [text] : [])));
  if (gained.length + lost.size === 0) return true;
  if (Math.max(gained.length, plus.size, minus.size) > MAX_FRAGMENTS) return false;

  // Some agents report only the part of a line that they replaced.
  const isReplacement = (text: string): boolean =>
    [...plus].some(
      (put) => text.includes(put) && [...minus].some((taken) => lost.delete(text.replace(put, () => taken))),
    );
  return gained.every(isReplacement) && lost.size === 0;
}
