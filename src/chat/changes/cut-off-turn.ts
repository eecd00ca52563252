// Records what a turn changed whose window went away before it ended.
import { isAbsolute, join } from 'node:path';
import { uncaptured } from '../../checkout/version';
import { lstatOrUndefined } from '../../files/paths';
import type { NewRecord, ToolActivity } from '../../review/attribution/activity';
import type { Turn } from '../../review/journal/journal';
import { changesOfTurn } from '../../review/pending/turn-changes';
import { filesOf } from './call-files';
import type { ChatSubscriber, SubscriberParts } from './chat-subscriber';

/** What no edit accounts for may be the user's, and has no known author. */
export async function recordCutOffTurn(turn: Turn, subscriber: ChatSubscriber, parts: SubscriberParts): Promise<void> {
  const { attributor } = subscriber;
  const edits = unrecordedEdits(turn, subscriber, parts);
  const { checkpoint, since } = turn.open ?? {};
  // The other chats may not have stored the moves that this one has on record.
  for (const { path, records } of changesOfTurn(parts.journal, turn.id)) {
    for (const { from } of records) {
      if (from === undefined || lstatOrUndefined(join(attributor.checkout.folder, from))) continue;
      attributor.moves.add(from, path);
      attributor.announceMove(from, path, []);
    }
  }
  const command: ToolActivity = {
    id: turn.id,
    subscriber,
    turnId: turn.id,
    toolId: '',
    kind: 'command',
    files: new Map(),
    since: 0,
  };
  if (checkpoint) await attributor.recover(command, edits, checkpoint, (path) => since?.get(path));
  else await subscriber.take(edits.filter(({ isCutOff }) => !isCutOff).flatMap(withoutCopies));
}

/** For an edit in a turn that has no snapshot. */
export function withoutCopies({ turnId, toolId, files }: ToolActivity): NewRecord[] {
  return [...files].map(([path, diffs]) => {
    const version = uncaptured(isAbsolute(path) ? 'outside' : 'noSnapshot');
    return { turnId, path, before: version, after: version, author: 'edit', toolIds: toolId ? [toolId] : [], diffs };
  });
}

function unrecordedEdits(
  { id, promptId }: Turn,
  subscriber: ChatSubscriber,
  { timeline, journal }: SubscriberParts,
): ToolActivity[] {
  const { folder } = subscriber.attributor.checkout;
  const recorded = new Set(journal.paths.flatMap((path) => journal.recordsAt(path).flatMap(({ toolIds }) => toolIds)));
  return timeline.state.range(Math.max(0, timeline.state.rowOf(promptId))).entries.flatMap((call): ToolActivity[] => {
    if (call.kind !== 'tool' || call.status !== 'completed' || recorded.has(call.id)) return [];
    // Without a diff, nothing tells its work from what the user has done to the file since.
    const isCutOff = call.diffs.length === 0;
    const files = filesOf(call, folder);
    return [
      { id: call.id, subscriber, turnId: id, toolId: call.id, kind: 'edit', files, since: 0, endedAt: 0, isCutOff },
    ];
  });
}
