import * as z from 'zod';
import { maybe } from '../../acp/lenient';
import type { SessionContext } from '../session/context';

const subagentUpdateSchema = z.object({
  update: z.object({
    sessionUpdate: z.enum(['subagent_spawned', 'subagent_state_update']),
    subagentSessionId: z.string(),
    state: maybe(z.string()),
    _meta: z.object({ cursor: z.object({ toolCallId: z.string(), model: maybe(z.string()) }) }),
  }),
});

/** A subagent works in a session of its own, which these updates tie to the card of the call that started it. */
export function onSubagentUpdate(params: unknown, session: SessionContext): void {
  const update = subagentUpdateSchema.safeParse(params).data?.update;
  if (!update) return;
  const { toolCallId, model } = update._meta.cursor;
  const card = session.transcript.original(session.tools.entryIdOf(toolCallId) ?? '');
  if (card?.kind !== 'tool') return;
  session.nest(update.subagentSessionId, card.id);
  session.transcript.put({ ...card, subagent: { ...card.subagent, model: model ?? card.subagent?.model } });
  if (update.state === 'completed') session.tools.endSubagent(toolCallId);
  if (update.state === 'cancelled') session.tools.endSubagent(toolCallId, 'cancelled');
  if (update.state === 'failed' || update.state === 'disconnected') session.tools.endSubagent(toolCallId, 'failed');
}
