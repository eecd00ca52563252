import type { Diff } from '../../acp/updates';
import { differences, sizeOf, type Difference } from '../../base/diff/differences';
import type { FileDiff } from '../../model/transcript/entries';

/** Of the old and the new text together. Comparing more would hold up the extension host. */
const MAX_CHARACTERS = 4 * 2 ** 20;
const CONTEXT = 3;

export function toFileDiff({ path, oldText = '', newText }: Diff, toolKind: string): FileDiff {
  const change = toolKind === 'delete' && !newText ? 'deleted' : oldText ? 'modified' : 'created';
  if (oldText.length + newText.length > MAX_CHARACTERS)
    return { path, change, added: 0, removed: 0, patch: '', isTooLarge: true };
  // Cursor's text of a new file lacks its last line break, so a missing one says nothing there.
  const linesOf = (text: string): string[] =>
    (oldText && newText ? text : text.replace(/(?<=[^\n])$/, '\n')).match(/[^\n]*\n|[^\n]+/g) ?? [];
  const [from, to] = [linesOf(oldText), linesOf(newText)];
  const found = differences(from, to);
  const hunks: Difference[][] = [];
  for (const one of found) {
    const hunk = hunks.at(-1);
    if (hunk && one.from.start - (hunk.at(-1)?.from.end ?? 0) <= 2 * CONTEXT) hunk.push(one);
    else hunks.push([one]);
  }
  const patch = hunks.map((hunk) => printed(hunk, from, to)).join('');
  return { path, change, ...sizeOf(found), patch: patch.replace(/\n$/, '') };
}

function printed(hunk: Difference[], from: string[], to: string[]): string {
  const signed = (sign: string, lines: string[]): string =>
    lines.map((line) => sign + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`)).join('');
  const { added, removed } = sizeOf(hunk);
  const start = Math.max(0, (hunk[0]?.from.start ?? 0) - CONTEXT);
  const end = Math.min(from.length, (hunk.at(-1)?.from.end ?? 0) + CONTEXT);
  const range = (first: number, length: number): string => `${length > 0 ? first + 1 : first},${length}`;
  const shift = (hunk[0]?.to.start ?? 0) - (hunk[0]?.from.start ?? 0);
  let [text, done] = [
    `@@ -${range(start, end - start)} +${range(start + shift, end - start + added - removed)} @@\n`,
    start,
  ];
  for (const one of hunk) {
    text += signed(' ', from.slice(done, one.from.start));
    text += signed('-', from.slice(one.from.start, one.from.end)) + signed('+', to.slice(one.to.start, one.to.end));
    done = one.from.end;
  }
  return text + signed(' ', from.slice(done, end));
}
