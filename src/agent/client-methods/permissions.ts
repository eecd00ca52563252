import type { RequestPermissionResponse } from '@agentclientprotocol/sdk';
import type { PermissionRequest } from '../../acp/updates';
import type { PermissionOption } from '../../model/status';
import type { SessionContext } from '../session/context';
import type { ToolDialect } from '../tool-calls/tool-dialect';
import { textContentOf } from '../tool-calls/tool-fields';

export async function askPermission(
  request: PermissionRequest,
  session: SessionContext,
  withdrawn: AbortSignal,
): Promise<RequestPermissionResponse> {
  const subject = session.tools.cardForPermission(request.toolCall, session.parentOf(request.sessionId));
  const reason = textContentOf(request.toolCall);
  // For an MCP tool, Cursor gives the arguments as the reason.
  const repeatsInput = reason?.replace(/```\w*|\s/g, '') === (subject.input ?? '{}').replace(/\s/g, '');
  const question = { subject, reason: repeatsInput ? undefined : reason, options: toOptions(request, session.dialect) };
  const chosen = await session.asker.permission(question, withdrawn);
  session.tools.recordDecision(subject.id, chosen);
  return { outcome: chosen ? { outcome: 'selected', optionId: chosen.id } : { outcome: 'cancelled' } };
}

/** The agent's options in its order, except that allowing once comes first. */
function toOptions({ options }: PermissionRequest, dialect: ToolDialect): PermissionOption[] {
  return options
    .toSorted((a, b) => Number(b.kind === 'allow_once') - Number(a.kind === 'allow_once'))
    .map(({ optionId, name, kind }) => ({
      id: optionId,
      label: name || optionId,
      allows: !kind.startsWith('reject'),
      always: kind.endsWith('always'),
      note: kind === 'allow_always' ? dialect.allowAlwaysNote?.() : undefined,
    }));
}
