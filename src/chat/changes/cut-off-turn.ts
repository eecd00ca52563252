// Records what a turn changed whose window went away before it ended.
import { isAbsolute } from 'node:path';
import { uncaptured } from '../../checkout/version';
import type { Activity, Finding, Party } from '../../review/attribution/activity';
import type { Attributor } from '../../review/attribution/attributor';
import type { Recorder } from '../../review/attribution/recorder';
import type { Journal, Turn } from '../../review/journal/journal';
import { changesOfTurn } from '../../review/pending/turn-changes';
import type { Timeline } from '../timeline';
import { filesOf } from './call-watch';

interface Parts {
  party: Party;
  timeline: Timeline;
  journal: Journal;
  attributor: Attributor;
  recorder: Recorder;
}

/** What no edit accounts for may be the user's, and has no known author. */
export async function recordCutOffTurn(turn: Turn, parts: Parts): Promise<void> {
  const { party, journal, attributor, recorder } = parts;
  const edits = unrecordedEdits(turn, parts);
  const { checkpoint, since } = turn.open ?? {};
  for (const { path, records } of changesOfTurn(journal, turn.id))
    for (const { from } of records) if (from !== undefined) attributor.repeatMove(from, path);
  const command: Activity = { party, turnId: turn.id, toolId: '', kind: 'command', files: new Map(), since: 0 };
  if (checkpoint) await attributor.recover(command, edits, checkpoint, (path) => since?.get(path));
  else await recorder.take(edits.filter(({ isCutOff }) => !isCutOff).flatMap(withoutCopies));
}

/** For an edit in a turn that has no snapshot. */
export function withoutCopies({ turnId, toolId, files }: Activity): Finding[] {
  return [...files].map(([path, diffs]) => {
    const version = uncaptured(isAbsolute(path) ? 'outside' : 'noSnapshot');
    return { turnId, path, before: version, after: version, author: 'edit', toolIds: toolId ? [toolId] : [], diffs };
  });
}

function unrecordedEdits({ id, promptId }: Turn, { party, timeline, journal, attributor }: Parts): Activity[] {
  const { folder } = attributor.checkout;
  const recorded = new Set(journal.paths.flatMap((path) => journal.recordsAt(path).flatMap(({ toolIds }) => toolIds)));
  return timeline.state.range(Math.max(0, timeline.state.rowOf(promptId))).entries.flatMap((call): Activity[] => {
    if (call.kind !== 'tool' || call.status !== 'completed' || recorded.has(call.id)) return [];
    // Without a diff, nothing tells its work from what the user has done to the file since.
    const isCutOff = call.diffs.length === 0;
    const files = filesOf(call, folder);
    return [{ party, turnId: id, toolId: call.id, kind: 'edit', files, since: 0, endedAt: 0, isCutOff }];
  });
}
