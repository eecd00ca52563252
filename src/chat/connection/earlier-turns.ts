import { randomUUID } from 'node:crypto';
import type { Attachment } from '../../model/entries';
import { toMarkdown } from '../../model/text/markdown-export';
import type { Timeline } from '../timeline';

const MAX_CARRIED_CHARACTERS = 200_000;

/** What was said before a message, for a session that has not heard it. */
export function earlierTurns(timeline: Timeline, promptId: string): Attachment[] {
  const { state } = timeline;
  const earlier = state.range(0, state.rowOf(promptId)).entries.flatMap(({ id }) => timeline.original(id) ?? []);
  if (earlier.every(({ kind }) => ['user', 'notice', 'end'].includes(kind))) return [];
  const brief = earlier
    .filter(({ kind }) => !['thought', 'notice', 'end'].includes(kind))
    .map((entry) => (entry.kind === 'tool' ? { ...entry, output: undefined } : entry));
  const text = toMarkdown(brief).slice(-MAX_CARRIED_CHARACTERS);
  return [{ id: randomUUID(), kind: 'text', label: 'Our conversation so far, from an earlier session', text }];
}
