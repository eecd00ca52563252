import * as z from 'zod';
import type { ToolCall } from '../../acp/updates';
import { commandLine } from '../../base/text';
import type { FileDiff, ToolEntry } from '../../model/transcript/entries';
import { toFileDiff } from './diffs';
import { asJson } from './results';
import type { ToolDialect } from './tool-dialect';

const wordsSchema = z.array(z.string()).transform(commandLine);
const commandSchema = z.looseObject({ command: z.union([z.string(), wordsSchema]) });

/** Lays what an update says of the call itself over its card. An update carries only what changed. */
export function mergeCall(tool: ToolEntry, call: ToolCall): ToolEntry {
  const toolKind = call.kind ?? tool.toolKind;
  return {
    ...tool,
    toolKind,
    title: call.title ?? tool.title,
    ...argumentsOf(tool, call.rawInput, toolKind),
    locations: call.locations ?? tool.locations,
  };
}

/** Undefined if the update has none. */
export function diffsIn({ content }: ToolCall, toolKind: string, dialect: ToolDialect): FileDiff[] | undefined {
  const diffs = content?.filter((item) => item.type === 'diff') ?? [];
  return diffs.length > 0 ? diffs.map((diff) => toFileDiff(dialect.repairDiff?.(diff) ?? diff, toolKind)) : undefined;
}

/** Whatever comes with a command can change what it does, so all of it is shown. */
function argumentsOf(tool: ToolEntry, rawInput: unknown, toolKind: string): Pick<ToolEntry, 'command' | 'input'> {
  const run = Object.hasOwn(rawInput ?? {}, 'command') ? commandSchema.safeParse(rawInput).data : undefined;
  if (run) {
    const { command, ...rest } = run;
    const words = wordsSchema.safeParse(rest.args).data;
    if (words !== undefined) delete rest.args;
    if (toolKind === 'execute') delete rest.description;
    return { command: words ? `${command} ${words}` : command, input: asJson(rest) };
  }
  if (tool.command !== undefined) return { command: tool.command, input: tool.input };
  // Files have rows of their own on the card.
  const isAboutFiles = ['read', 'edit', 'delete'].includes(toolKind);
  return { command: undefined, input: isAboutFiles ? undefined : (asJson(rawInput) ?? tool.input) };
}
