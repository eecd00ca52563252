import { basename, resolve } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { DiffRow, Side } from '../../api/review';
import type { Chat } from '../../chat/chat';
import { isUncaptured, readContent } from '../../checkout/disk';
import { hashOf } from '../../checkout/packs/batch';
import { changesOfTurn } from '../../review/pending/turn-changes';

export function diffOfPending({ changes }: Chat): DiffRow[] {
  const files = [...changes.pending.values()].sort((a, b) => a.path.localeCompare(b.path));
  return files.map(({ path, from = path, kind, toolIds, gap, added, removed }) => ({
    ...{ path, from, toolIds },
    hasCopy: !gap,
    hasLines: added + removed > 0,
    before: kind === 'created' ? undefined : { pending: path },
    after: kind === 'deleted' ? undefined : 'live',
  }));
}

/** The right side is the file itself for as long as it is as the turn left it. */
export async function diffOfTurn({ changes, status }: Chat, turn: string): Promise<DiffRow[]> {
  const rows: DiffRow[] = [];
  for (const { path, records, isCreated, after, gap } of changesOfTurn(changes.journal, turn)) {
    const hash = after.is === 'present' ? after.hash : undefined;
    const live = hash && changes.pending.has(path) ? readContent(resolve(status.identity.folder ?? '', path)) : null;
    const isCurrent = live && !isUncaptured(live) && hashOf(live.bytes) === hash;
    rows.push({
      path,
      from: records.find((record) => record.from !== undefined)?.from ?? path,
      toolIds: records.flatMap(({ toolIds }) => toolIds),
      hasCopy: !gap,
      hasLines: records.some(({ added, removed }) => added + removed > 0),
      before: isCreated ? undefined : { turn, path },
      after: isCurrent ? 'live' : hash ? { hash } : undefined,
    });
    await yieldToEventLoop();
  }
  return rows;
}

/** A side that names nothing is an empty file. */
export async function readSide({ changes, timeline }: Chat, side: Side): Promise<Buffer> {
  if (side.hash) return changes.blobs.read(side.hash);
  if (side.turn) return (await changes.turns.original(side.turn, side.path ?? '')) ?? Buffer.alloc(0);
  if (side.hunk !== undefined)
    return (await changes.hunksOf(side.path ?? '')).find(({ id }) => id === side.hunk)?.removed ?? Buffer.alloc(0);
  if (side.pending !== undefined) return (await changes.original(side.pending)) ?? Buffer.alloc(0);
  const diffs = (side.toolIds ?? [])
    .map((id) => timeline.state.get(id))
    .flatMap((entry) => (entry?.kind === 'tool' ? entry.diffs : []));
  const ofFile = diffs.filter(({ path }) => basename(path) === basename(side.path ?? ''));
  return Buffer.from(
    (ofFile.length > 0 ? ofFile : diffs).map(({ path, patch }) => `--- ${path}\n+++ ${path}\n${patch}\n`).join('\n'),
  );
}
