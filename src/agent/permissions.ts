import type { RequestPermissionResponse } from '@agentclientprotocol/sdk';
import type { PermissionRequest } from '../acp/updates';
import type { PermissionOption } from '../model/status';
import type { Dialect } from './dialect';
import type { Session } from './session';
import { textContentOf } from './tool-fields';

export async function askPermission(request: PermissionRequest, session: Session): Promise<RequestPermissionResponse> {
  const subject = session.tools.cardForPermission(request.toolCall, session.parentOf(request.sessionId));
  const chosen = await session.asker.permission({
    subject,
    reason: textContentOf(request.toolCall),
    options: toOptions(request, session.dialect),
  });
  session.tools.recordDecision(subject.id, chosen);
  return { outcome: chosen ? { outcome: 'selected', optionId: chosen.id } : { outcome: 'cancelled' } };
}

/** The agent's options in its order, except that allowing once comes first. */
function toOptions({ options }: PermissionRequest, dialect: Dialect): PermissionOption[] {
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
