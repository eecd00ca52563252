import { randomUUID } from 'node:crypto';
import { recapOf } from '../../model/text/recap';
import type { Attachment } from '../../model/transcript/entries';
import { standing } from '../../model/transcript/rewound';
import type { Timeline } from '../timeline';

/** What was said before a message, for a session that has not heard it. */
export function earlierTurns(timeline: Timeline, promptId: string): Attachment[] {
  const { state } = timeline;
  const earlier = standing(state, state.range(0, state.rowOf(promptId)).entries).flatMap(
    ({ id }) => timeline.original(id) ?? [],
  );
  if (earlier.every(({ kind }) => ['user', 'notice', 'end'].includes(kind))) return [];
  const text = recapOf(earlier);
  return [{ id: randomUUID(), kind: 'text', label: 'Our conversation so far, from an earlier session', text }];
}
