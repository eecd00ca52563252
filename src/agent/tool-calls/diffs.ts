import { structuredPatch, type StructuredPatchHunk } from 'diff';
import type { Diff } from '../../acp/updates';
import type { FileDiff } from '../../model/entries';

/** Diffing is quadratic in the number of changed lines; past this the file is shown as replaced whole. */
const MAX_EDIT_LENGTH = 1000;
const CONTEXT = 3;

export function toFileDiff({ path, oldText = '', newText }: Diff, toolKind: string): FileDiff {
  const hunks = (oldText && newText ? hunksBetween(oldText, newText) : undefined) ?? [replacedWhole(oldText, newText)];
  const count = (sign: string): number => hunks.flatMap(({ lines }) => lines).filter((line) => line[0] === sign).length;
  return {
    path,
    change: toolKind === 'delete' && !newText ? 'deleted' : oldText ? 'modified' : 'created',
    added: count('+'),
    removed: count('-'),
    patch: hunks
      .flatMap((hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines])
      .join('\n'),
  };
}

/** Agents send the whole file for a change of one line, so what is the same at both ends is not given to the diff. */
function hunksBetween(oldText: string, newText: string): StructuredPatchHunk[] | undefined {
  const [from, to] = [oldText.split('\n'), newText.split('\n')];
  const shorter = Math.min(from.length, to.length);
  let [head, tail] = [0, 0];
  while (head < shorter - 1 && from[head] === to[head]) head++;
  while (tail < shorter - head && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  const [start, cut] = [Math.max(0, head - CONTEXT), Math.max(0, tail - CONTEXT - 1)];
  const middle = (lines: string[]): string => lines.slice(start, lines.length - cut).join('\n') + (cut > 0 ? '\n' : '');
  const options = { context: CONTEXT, maxEditLength: MAX_EDIT_LENGTH };
  return structuredPatch('', '', middle(from), middle(to), '', '', options)?.hunks.map((hunk) => ({
    ...hunk,
    oldStart: hunk.oldStart + start,
    newStart: hunk.newStart + start,
  }));
}

function replacedWhole(oldText: string, newText: string): StructuredPatchHunk {
  const signed = (text: string, sign: string): string[] =>
    (text ? text.replace(/\n$/, '').split('\n') : []).map((line) => sign + line);
  const [removed, added] = [signed(oldText, '-'), signed(newText, '+')];
  return {
    oldStart: Math.min(1, removed.length),
    oldLines: removed.length,
    newStart: Math.min(1, added.length),
    newLines: added.length,
    lines: [...removed, ...added],
  };
}
