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

/**
 * The record that wrote a line of the file as it is now, counted from 0. A file of another name counts as that one
 * renamed if half of its lines are the same, as it does for git.
 */
export async function recordThatWrote(
  blobs: Blobs,
  journal: Journal,
  { path, isRenamed }: { path: string; isRenamed: boolean },
  live: Text,
  line: number,
): Promise<ChangeRecord | undefined> {
  const weave = await weaveOf(blobs, journal, path);
  const last = weave.versions.findLast(({ kind }) => kind !== undefined) ?? weave.now;
  weave.stepTo(live);
  const lines = weave.linesOf(weave.now);
  if (isRenamed && 2 * lines.filter(last.has).length < Math.max(lines.length, last.size)) return undefined;
  const hunk = weave.addedBy[lines[line] ?? -1];
  const isUndone = hunk?.record && journal.verdictOn([hunk.record.id, hunk.key]) === 'undone';
  return isChats(hunk) && !isUndone ? hunk?.record : undefined;
}

async function weaveOf(blobs: Blobs, journal: Journal, path: string): Promise<Weave> {
  const records = journal.recordsAt(path).filter(({ isRemainder }) => !isRemainder);
  return (await historyOf(blobs, journal.withReversals(records))).weave;
}

function isChats(hunk: Hunk | undefined): boolean {
  return hunk?.record?.author === 'edit' || hunk?.record?.author === 'command';
}
