import type { Handler } from '../acp/connection';
import type { Diff, ToolCall } from '../acp/updates';
import type { ToolEntry } from '../model/entries';
import type { Failure } from './problems';
import type { Session } from './session/session';

/** Where one agent departs from plain ACP. An agent that does not has the empty dialect. */
export interface Dialect {
  /** Sent as `clientCapabilities._meta`. */
  capabilities?: Record<string, unknown>;
  modelNote?: () => string;
  allowAlwaysNote?: () => string;
  /** A permission request may carry another id than the call that it is about. */
  permissionIdsDiffer?: boolean;
  handlerFor?: (method: string, session: Session) => Handler | undefined;
  /** Takes a `session/update` that is not part of ACP. */
  onUnknownUpdate?: (params: unknown, session: Session) => void;
  repairDiff?: (diff: Diff) => Diff;
  /** Adds what only this agent's way of reporting a call reveals. */
  refineTool?: (tool: ToolEntry, call: ToolCall) => ToolEntry;
  /** Whether a call that ended as "completed" without any result in fact never ran. */
  needsResult?: (tool: ToolEntry) => boolean;
  /** The failure that a text stands for, if it is the last thing said in a turn or the reason of an error. */
  failureIn?: (text: string, source: 'chunk' | 'error') => Failure | undefined;
  /** Whether a refusal to open a session means either a passing fault or a bad credential. */
  mayBeBadCredential?: (reason: string) => boolean;
}
