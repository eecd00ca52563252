import { differences } from './differences';

/** Gives a new text the line endings of the old: a kept line has its own, and a new line the commoner kind. */
export function withEndingsOf(oldText: string, newText: string): string {
  const normalizeEol = (text: string): string[] => text.replaceAll('\r\n', '\n').split(/(?<=\n)/);
  const old = oldText.split(/(?<=\n)/);
  const count = (ending: RegExp): number => oldText.match(ending)?.length ?? 0;
  const [windows, all] = [count(/\r\n/g), count(/\n/g)];
  if (all === 0) return newText;
  const lines = normalizeEol(newText);
  const ended = (some: string[]): string => some.join('').replaceAll('\n', 2 * windows > all ? '\r\n' : '\n');
  if (windows === 0 || windows === all) return ended(lines);
  let [result, done] = ['', 0];
  for (const { from, to } of differences(normalizeEol(oldText), lines)) {
    result += old.slice(done, from.start).join('') + ended(lines.slice(to.start, to.end));
    done = from.end;
  }
  return result + old.slice(done).join('');
}
