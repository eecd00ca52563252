import type { ClientCapabilities } from '@agentclientprotocol/sdk';
import type { Handler } from '../../acp/connection';
import { withdrawnError } from '../../acp/errors';
import { parseParams } from '../../acp/lenient';
import { permissionRequestSchema } from '../../acp/updates';
import type { Session } from '../session/session';
import { elicit } from './elicitation';
import { askPermission } from './permissions';
import { kill } from './terminals';

export const CLIENT_CAPABILITIES: ClientCapabilities = {
  fs: { readTextFile: true, writeTextFile: true },
  terminal: true,
  elicitation: { form: {} },
  auth: { terminal: true },
};

const methods = new Map<string, (params: unknown, session: Session, withdrawn: AbortSignal) => unknown>([
  [
    'session/request_permission',
    (params, session, withdrawn) => askPermission(parseParams(permissionRequestSchema, params), session, withdrawn),
  ],
  ['fs/read_text_file', (params, { files }, withdrawn) => files.read(params, withdrawn)],
  ['fs/write_text_file', (params, session, withdrawn) => unlessStopped(session).files.write(params, withdrawn)],
  ['terminal/create', (params, session) => unlessStopped(session).terminals.create(params)],
  ['terminal/output', (params, { terminals }) => terminals.named(params).output],
  ['terminal/wait_for_exit', (params, { terminals }, withdrawn) => terminals.waitForExit(params, withdrawn)],
  ['terminal/kill', (params, { terminals }) => kill(terminals.named(params))],
  ['terminal/release', (params, { terminals }) => terminals.release(params)],
  ['elicitation/create', elicit],
]);

/** ACP's requests to the client. One that is sent as a notification does nothing. */
export function clientMethod(name: string, session: Session): Handler | undefined {
  const method = methods.get(name);
  return method && ((params, withdrawn) => withdrawn && method(params, session, withdrawn));
}

/** A command or a write that was already on its way must not happen after Stop. */
function unlessStopped(session: Session): Session {
  if (session.stopped) throw withdrawnError();
  return session;
}
