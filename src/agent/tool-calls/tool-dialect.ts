import type { Diff, ToolCall } from '../../acp/updates';
import type { ToolEntry } from '../../model/transcript/entries';

/** Where one agent's tool calls depart from plain ACP. */
export interface ToolDialect {
  allowAlwaysNote?: () => string;
  /** What it gives as the reason for a request when it has no particular one. */
  routineReason?: RegExp;
  /** A permission request may carry another id than the call that it is about. */
  permissionIdsDiffer?: boolean;
  /** The MCP tool that a call's arguments name. A title is no proof of one. */
  mcpCallIn?: (rawInput: unknown) => { server: string; tool: string } | undefined;
  repairDiff?: (diff: Diff) => Diff;
  /** Adds what only this agent's way of reporting a call reveals. */
  refineTool?: (tool: ToolEntry, call: ToolCall) => ToolEntry;
  /** Whether a call that ended as "completed" without any result in fact never ran. */
  needsResult?: (tool: ToolEntry) => boolean;
  /** Whether a `plan` update during this call only previews a plan that the user has yet to approve. */
  proposesPlan?: (tool: ToolEntry) => boolean;
}
