import type { ClientCapabilities } from '@agentclientprotocol/sdk';
import type { Handler } from '../../acp/connection';
import { withdrawnError } from '../../acp/errors';
import { parseParams } from '../../acp/lenient';
import { permissionRequestSchema } from '../../acp/updates';
import type { SessionContext } from '../session/context';
import { elicit } from './elicitation';
import type { FileRequests } from './file-requests';
import { askPermission } from './permissions';
import { kill, type Terminals } from './terminals';

export const CLIENT_CAPABILITIES: ClientCapabilities = {
  fs: { readTextFile: true, writeTextFile: true },
  terminal: true,
  elicitation: { form: {} },
  auth: { terminal: true },
  session: { configOptions: { boolean: {} } },
};

interface ServedSession extends SessionContext {
  readonly files: FileRequests;
  readonly terminals: Terminals;
  /** False once the user has stopped the last turn, and for an agent that is only to answer. */
  readonly mayAct: boolean;
}

const methods = new Map<string, (params: unknown, session: ServedSession, withdrawn: AbortSignal) => unknown>([
  [
    'session/request_permission',
    (params, session, withdrawn) => askPermission(parseParams(permissionRequestSchema, params), session, withdrawn),
  ],
  ['fs/read_text_file', (params, { files }, withdrawn) => files.read(params, withdrawn)],
  ['fs/write_text_file', (params, session, withdrawn) => ifItMayAct(session).files.write(params, withdrawn)],
  ['terminal/create', (params, session) => ifItMayAct(session).terminals.create(params)],
  ['terminal/output', (params, { terminals }) => terminals.named(params).output],
  ['terminal/wait_for_exit', (params, { terminals }, withdrawn) => terminals.waitForExit(params, withdrawn)],
  ['terminal/kill', (params, { terminals }) => kill(terminals.named(params))],
  ['terminal/release', (params, { terminals }) => terminals.release(params)],
  ['elicitation/create', elicit],
]);

/** ACP's requests to the client. One that is sent as a notification does nothing. */
export function clientMethod(name: string, session: ServedSession): Handler | undefined {
  const method = methods.get(name);
  return method && ((params, withdrawn) => withdrawn && method(params, session, withdrawn));
}

/** A command or a write that was already on its way must not happen after Stop. */
function ifItMayAct(session: ServedSession): ServedSession {
  if (!session.mayAct) throw withdrawnError();
  return session;
}
