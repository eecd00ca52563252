import type { Handler } from '../acp/connection';
import type { Failure } from './problems';
import type { SessionContext } from './session/context';
import type { ToolDialect } from './tool-calls/tool-dialect';

/** Where one agent departs from plain ACP. An agent that does not has the empty dialect. */
export interface Dialect extends ToolDialect {
  /** Sent as `clientCapabilities._meta`. */
  capabilities?: Record<string, unknown>;
  modelNote?: () => string;
  /** The mode in which a plan is built. */
  buildMode?: string;
  handlerFor?: (method: string, session: SessionContext) => Handler | undefined;
  /** Takes a `session/update` that is not part of ACP. */
  onUnknownUpdate?: (params: unknown, session: SessionContext) => void;
  /** The failure that a text stands for, if it is the last thing said in a turn or the reason of an error. */
  failureIn?: (text: string, source: 'chunk' | 'error') => Failure | undefined;
  /** Whether a refusal to open a session means either a passing fault or a bad credential. */
  mayBeBadCredential?: (reason: string) => boolean;
}
