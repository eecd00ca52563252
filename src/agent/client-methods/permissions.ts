import type { RequestPermissionResponse } from '@agentclientprotocol/sdk';
import type { PermissionRequest } from '../../acp/updates';
import type { PermissionOption } from '../../model/status/status';
import type { SessionContext } from '../session/context';
import { isBlindEdit, withProposedEdit } from '../tool-calls/proposed-edit';
import { requestedActionOf } from '../tool-calls/requested-action';
import { textContentOf } from '../tool-calls/results';
import type { ToolDialect } from '../tool-calls/tool-dialect';

export async function askPermission(
  request: PermissionRequest,
  session: SessionContext,
  withdrawn: AbortSignal,
): Promise<RequestPermissionResponse> {
  const asking = session.tools.beginRequest(request.toolCall, withdrawn, session.parentOf(request.sessionId));
  const { card, rawInput, dropped } = asking;
  const subject = isBlindEdit(card, rawInput)
    ? await withProposedEdit(card, rawInput, session.folder, (path) => session.savedText(path))
    : card;
  const reason = textContentOf(request.toolCall);
  // For an MCP tool, Cursor gives the arguments as the reason.
  const repeatsInput = reason?.replace(/```\w*|\s/g, '') === (subject.input ?? '{}').replace(/\s/g, '');
  const isRoutine = session.dialect.routineReason?.test(reason ?? '');
  const question = {
    subject,
    reason: repeatsInput ? undefined : reason,
    isRoutine,
    options: toOptions(request, session.dialect),
  };
  const requestedAction = requestedActionOf(subject, rawInput, session.folder, session.dialect);
  const chosen = await session.asker.permission(
    { ...question, requestedAction },
    AbortSignal.any([withdrawn, dropped]),
  );
  session.tools.endRequest(asking, chosen);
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
