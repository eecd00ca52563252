// The stored format, which docs/storage.md describes. It and the schemas that it uses are a promise to users.
import * as z from 'zod';
import { parseJson } from '../../base/json';
import type { Mask } from '../../base/mask';
import { oneLine } from '../../base/text';
import { unsentSchema } from '../../model/actions';
import { attachmentSchema, entrySchema, queuedSchema, todoSchema } from '../../model/entries';
import { configOptionSchema, initialStatus, usageSchema, withChange, type ChatStatus } from '../../model/status';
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
  queue: list(queuedSchema),
  /** While a queued message is being edited, `draft` and `attachments` are its, and these the new message's. */
  editing: z
    .object({ id: z.string(), text: z.string(), attachments: list(attachmentSchema) })
    .nullable()
    .catch(null),
  unsent: list(unsentSchema),
  todos: list(todoSchema),
  untoldEdits: list(z.string()),
  options: list(configOptionSchema),
  chosen: z.record(z.string(), z.string()).catch({}),
  commands: list(z.object({ name: z.string(), description: z.string() })),
  usage: usageSchema.nullable().catch(null),
  acceptsImages: z.boolean().nullable().catch(null),
  deletesSessions: z.boolean().catch(false),
  owesTranscript: z.boolean().catch(false),
  promptId: textOrNull,
  phase: textOrNull,
  retryId: textOrNull,
  /** The entries whose requests were cancelled by closing the chat. */
  awaitedIds: list(z.string()),
});
/** What was under way when the chat was last stored. */
export type LeftOpen = Pick<z.infer<typeof stateSchema>, 'promptId' | 'phase' | 'retryId' | 'awaitedIds'>;

/** `done` ends the line of a finished call that is not nested, and repeats its id. */
export const lineSchema = z.union([
  z.object({ put: entrySchema, done: z.string().optional() }),
  z.object({ append: z.string(), text: z.string() }),
]);
export type Line = z.infer<typeof lineSchema>;

/** The status is masked already, but for what is being typed. */
export function metaJson({ identity, connection, draft }: ChatStatus, dates: Dates, mask: Mask): string {
  const start = identity.title ? '' : oneLine(mask.text(draft.text), TITLE_LENGTH);
  return JSON.stringify(metaSchema.parse({ ...identity, ...connection, ...dates, draft: start, format: FORMAT }));
}

export function stateJson(status: ChatStatus, mask: Mask, isClosing: boolean): string {
  const { queue, todos, options, decisions } = status;
  const { text, attachments, setAside } = mask.deep(status.draft);
  const state = {
    ...status.connection,
    ...status.conversation,
    ...status.plans,
    draft: text,
    attachments,
    queue: [...queue.next, ...queue.paused],
    editing: setAside && { ...setAside, id: queue.editingId },
    unsent: mask.deep(status.unsent.cards),
    todos: todos.agreed,
    options: options.current,
    chosen: options.chosen,
    // After a crash, a request may have been answered since this was written.
    awaitedIds: isClosing ? decisions.pending.map(({ entryId }) => entryId) : [],
  };
  return JSON.stringify(stateSchema.parse(state));
}

export function storedStatus(meta: Meta, stateText: string): { status: ChatStatus; left: LeftOpen } {
  const { title, renamed, folder, agentName, sessionId } = meta;
  const state = parseJson(stateSchema, stateText) ?? stateSchema.parse({});
  const { commands, usage, acceptsImages, deletesSessions, owesTranscript, editing } = state;
  const setAside = editing && { text: editing.text, attachments: editing.attachments };
  // An edit whose message has been lost still has both its texts.
  const isOrphan = editing && !state.queue.some(({ id }) => id === editing.id);
  const queue = isOrphan ? [{ id: editing.id, text: state.draft, attachments: [] }, ...state.queue] : state.queue;
  const status = withChange(initialStatus(agentName, folder), {
    identity: { title, renamed },
    connection: { sessionId, commands, usage, acceptsImages, deletesSessions, owesTranscript },
    options: { current: state.options, chosen: state.chosen },
    draft: { text: state.draft, attachments: state.attachments, setAside },
    queue: { paused: queue, editingId: editing?.id ?? null },
    unsent: { cards: state.unsent },
    plans: { untoldEdits: state.untoldEdits },
    todos: { agreed: state.todos },
  });
  return { status, left: state };
}
