// Records what a turn changed whose window went away before it ended.
import { isAbsolute, join } from 'node:path';
import { uncaptured } from '../../checkout/version';
import { look } from '../../files/paths';
import type { Activity, Finding } from '../../review/attribution/activity';
import type { Turn } from '../../review/journal/journal';
import { changesOfTurn } from '../../review/pending/turn-changes';
import { filesOf } from './call-files';
import type { MemberParts, Membership } from './membership';

/** What no edit accounts for may be the user's, and has no known author. */
export async function recordCutOffTurn(turn: Turn, party: Membership, parts: MemberParts): Promise<void> {
  const { attributor } = party;
  const edits = unrecordedEdits(turn, party, parts);
  const { checkpoint, since } = turn.open ?? {};
  // The other chats may not have stored the moves that this one has on record.
  for (const { path, records } of changesOfTurn(parts.journal, turn.id)) {
    for (const { from } of records) {
      if (from === undefined || look(join(attributor.checkout.folder, from))) continue;
      attributor.moves.add(from, path);
      attributor.announceMove(from, path, []);
    }
  }
  const command: Activity = {
    id: turn.id,
    party,
    turnId: turn.id,
    toolId: '',
    kind: 'command',
    files: new Map(),
    since: 0,
  };
  if (checkpoint) await attributor.recover(command, edits, checkpoint, (path) => since?.get(path));
  else await party.take(edits.filter(({ isCutOff }) => !isCutOff).flatMap(withoutCopies));
}

/** For an edit in a turn that has no snapshot. */
export function withoutCopies({ turnId, toolId, files }: Activity): Finding[] {
  return [...files].map(([path, diffs]) => {
    const version = uncaptured(isAbsolute(path) ? 'outside' : 'noSnapshot');
    return { turnId, path, before: version, after: version, author: 'edit', toolIds: toolId ? [toolId] : [], diffs };
  });
}

function unrecordedEdits({ id, promptId }: Turn, party: Membership, { timeline, journal }: MemberParts): Activity[] {
  const { folder } = party.attributor.checkout;
  const recorded = new Set(journal.paths.flatMap((path) => journal.recordsAt(path).flatMap(({ toolIds }) => toolIds)));
  return timeline.state.range(Math.max(0, timeline.state.rowOf(promptId))).entries.flatMap((call): Activity[] => {
    if (call.kind !== 'tool' || call.status !== 'completed' || recorded.has(call.id)) return [];
    // Without a diff, nothing tells its work from what the user has done to the file since.
    const isCutOff = call.diffs.length === 0;
    const files = filesOf(call, folder);
    return [{ id: call.id, party, turnId: id, toolId: call.id, kind: 'edit', files, since: 0, endedAt: 0, isCutOff }];
  });
}
