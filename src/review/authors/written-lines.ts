// Which lines of a file a chat has written: exactly, from its weave, and roughly, as hashes that are quick to search.
import { crc32 } from 'node:zlib';
import type { Blobs } from '../../checkout/blobs';
import type { Journal } from '../journal/journal';
import type { ChangeRecord } from '../journal/lines';
import { ENDING } from '../lines';
import { historyOf } from '../pending/history';
import type { Text } from '../weave/text';
import type { Hunk, Weave } from '../weave/weave';

export function hashOfLine(line: string): number {
  return crc32(line.replace(ENDING, ''));
}

export async function hashesWrittenIn(blobs: Blobs, journal: Journal, path: string): Promise<number[]> {
  const { texts, addedBy } = await weaveOf(blobs, journal, path);
  return [...new Set(texts.flatMap((line, id) => (isChats(addedBy[id]) ? hashOfLine(line) : [])))];
}

/** A line, counted from 0, and the text that it is in. */
export interface LineIn {
  text: Text;
  line: number;
}

/**
 * Follows a line back through a chat's work: to the record that wrote it, or to its place before the chat began. A file of
 * another name counts as this one renamed if half of its lines are the same, as it does for git.
 */
export async function traceLine(
  blobs: Blobs,
  journal: Journal,
  { path, isRenamed }: { path: string; isRenamed: boolean },
  { text, line }: LineIn,
): Promise<{ record?: ChangeRecord; earlier?: LineIn }> {
  const weave = await weaveOf(blobs, journal, path);
  const last = weave.versions.findLast(({ kind }) => kind !== undefined) ?? weave.now;
  const first = weave.before(journal.recordsAt(path)[0]);
  weave.stepTo(text);
  const lines = weave.linesOf(weave.now);
  if (isRenamed && 2 * lines.filter(last.has).length < Math.max(lines.length, last.size)) return {};
  const id = lines[line] ?? -1;
  const { record, key = '' } = weave.addedBy[id] ?? {};
  if (record && isChats(weave.addedBy[id])) return journal.verdictOn([record.id, key]) === 'undone' ? {} : { record };
  return first.has(id) ? { earlier: { text: weave.textOf(first), line: weave.linesOf(first).indexOf(id) } } : {};
}

async function weaveOf(blobs: Blobs, journal: Journal, path: string): Promise<Weave> {
  const records = journal.recordsAt(path).filter(({ isRemainder }) => !isRemainder);
  return (await historyOf(blobs, journal.withReversals(records))).weave;
}

function isChats(hunk: Hunk | undefined): boolean {
  return hunk?.record?.author === 'edit' || hunk?.record?.author === 'command';
}
