import { structuredPatch, type StructuredPatchHunk } from 'diff';
import type { Diff } from '../../acp/updates';
import type { FileDiff } from '../../model/entries';

/** Diffing is quadratic in the number of changed lines; past this the file is shown as replaced whole. */
const MAX_EDIT_LENGTH = 1000;

export function toFileDiff({ path, oldText = '', newText }: Diff, toolKind: string): FileDiff {
  const options = { context: 3, maxEditLength: MAX_EDIT_LENGTH };
  const patch = oldText && newText ? structuredPatch('', '', oldText, newText, '', '', options) : undefined;
  const hunks = patch?.hunks ?? [replacedWhole(oldText, newText)];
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
