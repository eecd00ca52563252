import { randomUUID } from 'node:crypto';
import { isRewound } from '../../model/status/status';
import { briefMarkdown } from '../../model/text/markdown-export';
import type { Attachment } from '../../model/transcript/entries';
import type { Timeline } from '../timeline';

/** What was said before a message, for a session that has not heard it. */
export function earlierTurns(timeline: Timeline, promptId: string): Attachment[] {
  const { state } = timeline;
  const earlier = Array.from({ length: state.rowOf(promptId) }, (_, row) => row)
    .filter((row) => !isRewound(state.status.rewound.runs, row))
    .flatMap((row) => state.range(row, row + 1).entries)
    .flatMap(({ id }) => timeline.original(id) ?? []);
  if (earlier.every(({ kind }) => ['user', 'notice', 'end'].includes(kind))) return [];
  const text = briefMarkdown(earlier);
  return [{ id: randomUUID(), kind: 'text', label: 'Our conversation so far, from an earlier session', text }];
}
