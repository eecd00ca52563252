// ACP leaves the result of a call open. These are the forms that agents are seen to use.
import * as z from 'zod';
import { maybe } from '../../acp/lenient';
import type { ContentBlock, ToolCall } from '../../acp/updates';
import { parseJson } from '../../base/json';
import { isMedia } from './media';

const text = maybe(z.string());
const number = maybe(z.number());
const flag = maybe(z.boolean());
const blocksSchema = z
  .array(z.object({ type: z.literal('text'), text: z.string() }))
  .transform((blocks) => blocks.map((block) => block.text).join('\n'));

const fieldsSchema = z.object({
  exitCode: number,
  exit_code: number,
  metadata: maybe(z.object({ exit: number, exit_code: number })),
  stdout: text,
  stderr: text,
  aggregated_output: text,
  output: text,
  content: maybe(z.union([z.string(), blocksSchema])),
  error: z.unknown().optional(),
  rejected: flag,
  success: flag,
  aborted: flag,
  interrupted: flag,
});
type Fields = z.infer<typeof fieldsSchema>;

const FENCED = /^(`{3,})[\w-]*\n(?:([^]*)\n)?\1\s*$/;
/** What Gemini CLI, Qwen Code and opencode put in the output of a command that they have ended. */
const ABORTED = /^Command (?:was )?cancelled by user|_metadata>\n(?:.*\n)*User aborted the command\n/;

export interface Result {
  /** From the call's list of content, which a later list replaces. */
  shown?: string;
  returned?: string;
  exitCode?: number;
  /** What it says of its outcome, whatever its status claims. */
  verdict?: 'rejected' | 'failed' | 'stopped';
}

export function resultOf(call: ToolCall, isCommand: boolean): Result {
  const { rawOutput } = call;
  const content = textContentOf(call);
  // Most updates have none, and a parse that fails is slow.
  if (rawOutput === undefined && content === undefined) return {};
  const given = typeof rawOutput === 'string' ? rawOutput : blocksSchema.safeParse(rawOutput).data;
  const own = fieldsSchema.safeParse(rawOutput).data;
  // A command can print a fence or JSON itself. Then it is in a field of the result too.
  const isVerbatim = !isCommand || (content !== undefined && content.trim() === outputIn(own)?.trim());
  const [shown, returned] = [content, given].map((one) => (isVerbatim || !one ? { text: one } : unwrapped(one)));
  const fields = { ...shown?.fields, ...returned?.fields, ...withoutAbsent(own) };
  const result = {
    shown: shown?.text,
    returned:
      returned?.text ??
      outputIn(own) ??
      ((own?.success ?? own?.rejected) === undefined ? asJson(rawOutput) : undefined),
    exitCode: exitCodeIn(fields),
  };
  const saysAborted = result.exitCode === undefined && ABORTED.test(result.shown ?? result.returned ?? '');
  if (fields.rejected) return { ...result, verdict: 'rejected' };
  if (fields.aborted || fields.interrupted || (isCommand && saysAborted)) return { ...result, verdict: 'stopped' };
  return fields.error || fields.success === false ? { ...result, verdict: 'failed' } : result;
}

export function textOf(block: ContentBlock): string {
  return block.text ?? block.resource?.text ?? block.uri ?? block.resource?.uri ?? '';
}

export function textContentOf(call: ToolCall): string | undefined {
  const texts = call.content?.flatMap((item) =>
    item.type === 'content' && !isMedia(item.content) ? [textOf(item.content)] : [],
  );
  return texts?.join('\n') || undefined;
}

export function asJson(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null || Object.keys(value).length === 0) return undefined;
  return JSON.stringify(value, undefined, 2);
}

function unwrapped(wrapped: string): { text?: string; fields?: Fields } {
  const [, fence, inner = ''] = FENCED.exec(wrapped) ?? [];
  const text = fence === undefined ? wrapped : inner;
  const fields = text.startsWith('{') ? parseJson(fieldsSchema, text) : undefined;
  const output = outputIn(fields);
  return fields && exitCodeIn(fields) !== undefined && output !== undefined ? { text: output, fields } : { text };
}

function exitCodeIn({ exitCode, exit_code: code, metadata }: Fields): number | undefined {
  return exitCode ?? code ?? metadata?.exit ?? metadata?.exit_code;
}

function outputIn(fields: Fields | undefined): string | undefined {
  if (!fields) return undefined;
  const { aggregated_output: both, stdout, stderr, output, content, error } = fields;
  const streams = both === undefined ? [stdout ?? output ?? content, stderr] : [both];
  const parts = [...streams, typeof error === 'string' ? error : asJson(error)];
  if (parts.every((part) => part === undefined)) return undefined;
  return parts.flatMap((part) => (part ? [part.replace(/\n$/, '')] : [])).join('\n');
}

function withoutAbsent(fields: Fields = {}): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
