// The stored format, which docs/storage.md describes. It and the schemas that it uses are a promise to users.
import * as z from 'zod';
import { parseJson } from '../../base/json';
import { oneLine } from '../../base/text';
import { attachmentSchema, entrySchema, promptSchema, todoSchema } from '../../model/entries';
import { configOptionSchema, initialStatus, unsentSchema, usageSchema, type ChatStatus } from '../../model/status';
import { TITLE_LENGTH } from '../../model/summary';

export const FORMAT = 1;
export const FILES = {
  meta: 'meta.json',
  state: 'state.json',
  transcript: 'transcript.jsonl',
  outline: 'outline.json',
  ledger: 'changes.json',
  lock: 'lock',
};

const textOrNull = z.string().nullable().catch(null);
const date = z.iso.datetime().catch(new Date(0).toISOString());
const list = <T>(item: z.ZodType<T>): z.ZodType<T[]> => z.array(item).catch([]);

/** Lenient, so that a chat of a newer format can still be listed. */
export const metaSchema = z.object({
  format: z.int(),
  title: textOrNull,
  renamed: z.boolean().catch(false),
  /** The start of the draft, for a chat that has no title yet. */
  draft: z.string().catch(''),
  folder: textOrNull,
  agentName: z.string().catch(''),
  sessionId: textOrNull,
  createdAt: date,
  updatedAt: date,
});
export type Meta = z.infer<typeof metaSchema>;
export type Dates = Pick<Meta, 'createdAt' | 'updatedAt'>;

const stateSchema = z.object({
  draft: z.string().catch(''),
  attachments: list(attachmentSchema),
  queue: list(promptSchema),
  unsent: list(unsentSchema),
  todos: list(todoSchema),
  options: list(configOptionSchema),
  commands: list(z.object({ name: z.string(), description: z.string() })),
  usage: usageSchema.nullable().catch(null),
  acceptsImages: z.boolean().nullable().catch(null),
  deletesSessions: z.boolean().catch(false),
  owesTranscript: z.boolean().catch(false),
  promptId: textOrNull,
  retryId: textOrNull,
});

/** `done` ends the line of a finished call that is not nested, and repeats its id. */
export const lineSchema = z.union([
  z.object({ put: entrySchema, done: z.string().optional() }),
  z.object({ append: z.string(), text: z.string() }),
]);
export type Line = z.infer<typeof lineSchema>;

export function metaJson(status: ChatStatus, dates: Dates): string {
  const draft = status.title ? '' : oneLine(status.draft, TITLE_LENGTH);
  return JSON.stringify(metaSchema.parse({ ...status, ...dates, draft, format: FORMAT }));
}

export function stateJson(status: ChatStatus): string {
  return JSON.stringify(stateSchema.parse(status));
}

export function storedStatus({ title, renamed, folder, agentName, sessionId }: Meta, stateText: string): ChatStatus {
  return { ...initialStatus(agentName, folder), title, renamed, sessionId, ...parseJson(stateSchema, stateText) };
}
