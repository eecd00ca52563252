import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { maybe } from '../../acp/lenient';
import type { ContentBlock, ToolCall } from '../../acp/updates';
import type { ToolEntry } from '../../model/entries';
import { toFileDiff } from './diffs';
import type { ToolDialect } from './tool-dialect';

const text = maybe(z.string());
const number = maybe(z.number());

const wordsSchema = z.array(z.string()).transform(commandLine);
const commandSchema = z.looseObject({ command: z.union([z.string(), wordsSchema]) });

/** ACP leaves `rawOutput` open; these are the fields that agents are seen to use. */
const resultSchema = z.object({
  exitCode: number,
  exit_code: number,
  metadata: maybe(z.object({ exit: number })),
  stdout: text,
  stderr: text,
  output: text,
  content: text,
  error: z.unknown().optional(),
  rejected: maybe(z.boolean()),
  success: maybe(z.boolean()),
});

export function textOf(block: ContentBlock): string {
  return block.text ?? block.resource?.text ?? block.uri ?? block.resource?.uri ?? '';
}

export function textContentOf(call: ToolCall): string | undefined {
  const texts = call.content?.flatMap((item) => (item.type === 'content' ? [textOf(item.content)] : []));
  return texts?.join('\n') || undefined;
}

function resultOf({ rawOutput }: ToolCall): z.infer<typeof resultSchema> | undefined {
  // Most updates have none, and a parse that fails is slow.
  return rawOutput === undefined ? undefined : resultSchema.safeParse(rawOutput).data;
}

/** What a call's result says of its outcome, whatever its status claims. */
export function verdictOf(call: ToolCall): 'rejected' | 'failed' | undefined {
  const result = resultOf(call);
  if (result?.rejected) return 'rejected';
  return result?.error || result?.success === false ? 'failed' : undefined;
}

/** Lays an update over a card. An update carries only what changed. */
export function mergeCall(tool: ToolEntry, call: ToolCall, dialect: ToolDialect): ToolEntry {
  const toolKind = call.kind ?? tool.toolKind;
  const result = resultOf(call);
  const output = textContentOf(call) ?? outputOf(call.rawOutput, result);
  const diffs = call.content
    ?.filter((item) => item.type === 'diff')
    .map((diff) => toFileDiff(dialect.repairDiff?.(diff) ?? diff, toolKind));
  const merged: ToolEntry = {
    ...tool,
    toolKind,
    title: call.title ?? tool.title,
    ...argumentsOf(tool, call.rawInput, toolKind),
    output: output === undefined ? tool.output : stripVTControlCharacters(output),
    exitCode: result?.exitCode ?? result?.exit_code ?? result?.metadata?.exit ?? tool.exitCode,
    diffs: diffs?.length ? diffs : tool.diffs,
    locations: call.locations ?? tool.locations,
  };
  return dialect.refineTool?.(merged, call) ?? merged;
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

function outputOf(raw: unknown, result: z.infer<typeof resultSchema> | undefined): string | undefined {
  if (typeof raw === 'string') return raw;
  if (!result) return asJson(raw);
  const error = typeof result.error === 'string' ? result.error : asJson(result.error);
  const parts = [result.stdout ?? result.output ?? result.content, result.stderr, error];
  if (parts.some((part) => part !== undefined)) {
    return parts.flatMap((part) => (part ? [part.replace(/\n$/, '')] : [])).join('\n');
  }
  return result.success === undefined && result.rejected === undefined ? asJson(raw) : undefined;
}

export function asJson(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) return undefined;
  return JSON.stringify(value, undefined, 2);
}

export function commandLine(words: string[]): string {
  return words.map(quoted).join(' ');
}

function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
