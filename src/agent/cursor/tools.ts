import * as z from 'zod';
import { maybe } from '../../acp/lenient';
import type { Diff, ToolCall } from '../../acp/updates';
import { IMAGE_NAME } from '../../model/message/limits';
import type { ToolEntry } from '../../model/transcript/entries';
import { asJson } from '../tool-calls/results';

const inputSchema = z.object({
  _toolName: maybe(z.string()),
  prompt: maybe(z.string()),
  providerIdentifier: maybe(z.string()),
  toolName: maybe(z.string()),
  args: z.unknown().optional(),
});
const taskResultSchema = z.object({ durationMs: maybe(z.number()), isBackground: maybe(z.boolean()) });

/** The header of a unified diff leaks into Cursor's texts, one line into each side. */
export function repairDiff(diff: Diff): Diff {
  const { oldText = '', newText } = diff;
  if (!/^-- (\/dev\/null$|a\/)/.test(oldText) || !/^\+\+ (\/dev\/null$|b\/)/.test(newText)) return diff;
  const afterHeader = (text: string): string => text.replace(/^.*\n?/, '');
  return { ...diff, oldText: afterHeader(oldText), newText: afterHeader(newText) };
}

export function mcpCallIn(rawInput: unknown): { server: string; tool: string } | undefined {
  const { providerIdentifier: server, toolName: tool } = inputSchema.safeParse(rawInput).data ?? {};
  return server && tool ? { server, tool } : undefined;
}

export function refineTool(tool: ToolEntry, call: ToolCall): ToolEntry {
  const input = inputSchema.safeParse(call.rawInput ?? {}).data;
  if (input?._toolName === 'task') return { ...tool, input: input.prompt, subagent: tool.subagent ?? {} };
  // The todos and the plan are shown in their own right.
  if (input?._toolName) return { ...tool, input: undefined };
  if (input?.providerIdentifier) {
    const mcp = `${input.providerIdentifier}: ${input.toolName ?? ''}`;
    return { ...tool, mcp, title: mcp, input: asJson(input.args) };
  }
  // The title of its permission request runs the server's name into the tool's.
  if (tool.mcp) return { ...tool, title: tool.mcp };
  if (tool.subagent) {
    const result = taskResultSchema.safeParse(call.rawOutput).data;
    if (result?.durationMs === undefined && result?.isBackground === undefined) return tool;
    const subagent = { ...tool.subagent, durationMs: result.durationMs, background: result.isBackground };
    return { ...tool, output: undefined, subagent };
  }
  // A permission request has no arguments, and older builds send none at all; the title is the command.
  const titled = tool.toolKind === 'execute' ? /^`(.+)`$/s.exec(tool.title)?.[1] : undefined;
  return { ...tool, command: tool.command ?? titled };
}

/** A call that one of Cursor's rules blocks ends as a bare "completed". So does the read of a picture. */
export function needsResult({ toolKind, mcp, title, locations }: ToolEntry): boolean {
  if (toolKind === 'read' && IMAGE_NAME.test(locations[0]?.path ?? title)) return false;
  return mcp !== undefined || ['execute', 'read', 'edit', 'delete', 'fetch'].includes(toolKind);
}
