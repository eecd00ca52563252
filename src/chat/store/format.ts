// The stored format, which docs/internals/storage.md describes. It and the schemas that it uses are a promise to users.
import * as z from 'zod';
import { parseJson, salvageJson, whateverParses } from '../../base/json';
import type { Mask } from '../../base/mask';
import { oneLine } from '../../base/text';
import { inStep } from '../../model/message/mentions';
import { unsentSchema } from '../../model/page/actions';
import { levelSchema, ruleSchema } from '../../model/status/rules';
import {
  commentSchema,
  configOptionSchema,
  dismissalSchema,
  initialStatus,
  runSchema,
  usageSchema,
  withChange,
  type ChatStatus,
} from '../../model/status/status';
import { TITLE_LENGTH } from '../../model/status/summary';
import { attachmentSchema, entrySchema, queuedSchema, todoSchema } from '../../model/transcript/entries';

export const FORMAT = 3;
export const FILES = {
  meta: 'meta.json',
  state: 'state.json',
  transcript: 'transcript.jsonl',
  outline: 'outline.json',
  journal: 'journal',
  lines: 'lines.json',
  /** Format 1's, in place of the journal. */
  changes: 'changes.json',
  lock: 'lock',
};

const textOrNull = z.string().nullable().catch(null);
const date = z.iso.datetime().catch(new Date(0).toISOString());

/** Lenient, so that a chat of a newer format can still be listed. */
export const metaSchema = z.object({
  format: z.int(),
  title: textOrNull,
  renamed: z.boolean().catch(false),
  /** The start of the draft, for a chat that has no title yet. */
  draft: z.string().catch(''),
  folder: textOrNull,
  projectRoot: textOrNull,
  agentName: z.string().catch(''),
  isAside: z.boolean().catch(false),
  sessionId: textOrNull,
  formerSessionIds: z.array(z.string()).catch([]),
  createdAt: date,
  updatedAt: date,
});
export type Meta = z.infer<typeof metaSchema>;
export type Dates = Pick<Meta, 'createdAt' | 'updatedAt'>;

/** What a file must have to count as undamaged, since the schemas above and below make up for anything. */
const soundMeta = z.object({
  format: z.int(),
  title: z.string().nullable(),
  folder: z.string().nullable(),
  agentName: z.string(),
  sessionId: z.string().nullable(),
});
const soundState = z.object({
  draft: z.string(),
  attachments: z.array(attachmentSchema),
  queue: z.array(queuedSchema),
  todos: z.array(todoSchema),
});

const stateSchema = z.object({
  /** A second copy. */
  meta: metaSchema.optional().catch(undefined),
  /** The journal has at least so many bytes, which shows if it has been cut. */
  journalLength: z.int().catch(0),
  draft: z.string().catch(''),
  attachments: whateverParses(attachmentSchema),
  queue: whateverParses(queuedSchema),
  /** While a queued or an earlier message is being edited, `draft` and `attachments` are its, and these the new message's. */
  editing: z
    .object({
      id: z.string(),
      text: z.string(),
      attachments: whateverParses(attachmentSchema),
      isResend: z.boolean().optional(),
    })
    .nullable()
    .catch(null),
  /** Format 2 kept the new text of an earlier message in `edited`. */
  unsent: whateverParses(unsentSchema.extend({ edited: z.string().optional() })),
  todos: whateverParses(todoSchema),
  untoldEdits: whateverParses(z.string()),
  rules: whateverParses(ruleSchema),
  /** Null unless the user has chosen one for the chat. */
  level: levelSchema.nullable().catch(null),
  run: runSchema.nullable().catch(null),
  comments: whateverParses(commentSchema),
  dismissed: whateverParses(dismissalSchema),
  options: whateverParses(configOptionSchema),
  chosen: z.record(z.string(), z.string()).catch({}),
  commands: whateverParses(z.object({ name: z.string(), description: z.string() })),
  usage: usageSchema.nullable().catch(null),
  acceptsImages: z.boolean().nullable().catch(null),
  deletesSessions: z.boolean().catch(false),
  owesTranscript: z.boolean().catch(false),
  promptId: textOrNull,
  phase: textOrNull,
  retryId: textOrNull,
  /** The entries whose requests were cancelled by closing the chat. */
  awaitedIds: whateverParses(z.string()),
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
export function metaOf({ identity, connection, draft }: ChatStatus, dates: Dates, mask: Mask): Meta {
  const start = identity.title ? '' : oneLine(mask.text(draft.text), TITLE_LENGTH);
  return metaSchema.parse({ ...identity, ...connection, ...dates, draft: start, format: FORMAT });
}

export function stateJson(
  status: ChatStatus,
  mask: Mask,
  { isClosing, ...copies }: { isClosing: boolean; meta: Meta; journalLength: number },
): string {
  const { queue, todos, options, decisions } = status;
  const { text, attachments, setAside, resendId } = mask.deep(status.draft);
  const state = {
    ...copies,
    ...status.connection,
    ...status.conversation,
    ...status.plans,
    draft: text,
    attachments,
    queue: [...queue.next, ...queue.paused],
    editing: setAside && { ...setAside, id: resendId ?? queue.editingId, isResend: resendId !== null },
    unsent: mask.deep(status.unsent.cards),
    todos: todos.agreed,
    rules: status.rules.allowed,
    level: status.rules.isLevelChosen ? status.rules.level : null,
    run: status.run.current,
    comments: mask.deep(status.comments.threads),
    dismissed: mask.deep(status.comments.dismissed),
    options: options.current,
    chosen: options.chosen,
    // After a crash, a request may have been answered since this was written.
    awaitedIds: isClosing ? decisions.pending.map(({ entryId }) => entryId) : [],
  };
  return JSON.stringify(stateSchema.parse(state));
}

/** Undefined if it is damaged. That of a newer format is taken as it is. */
export function parseMeta(text: string): Meta | undefined {
  const meta = parseJson(metaSchema, text);
  return meta && (meta.format > FORMAT || parseJson(soundMeta, text)) ? meta : undefined;
}

/** A text that is cut off is left out, since the start of a folder's path is another folder. */
export function salvageMeta(text: string, date: string): Meta {
  const whole = Object.entries(z.record(z.string(), z.unknown()).catch({}).parse(salvageJson(text))).filter(
    ([, value]) => text.includes(JSON.stringify(value)),
  );
  return metaSchema.parse({ createdAt: date, updatedAt: date, ...Object.fromEntries(whole), format: FORMAT });
}

export type StoredState = z.infer<typeof stateSchema>;

/** Of a damaged file, it takes what still parses. One that is missing was never written. */
export function parseState(text: string | undefined): { state: StoredState; isDamaged: boolean } {
  const isDamaged = text !== undefined && !parseJson(soundState, text);
  const state = isDamaged ? stateSchema.safeParse(salvageJson(text)).data : parseJson(stateSchema, text ?? '');
  return { state: state ?? stateSchema.parse({}), isDamaged };
}

export function storedStatus(meta: Meta, state: StoredState): ChatStatus {
  const { title, renamed, folder, projectRoot, agentName, isAside, sessionId, formerSessionIds } = meta;
  const { commands, usage, acceptsImages, deletesSessions, owesTranscript, editing } = state;
  const inBox = { text: state.draft, attachments: state.attachments };
  const { text, attachments } = editing ?? inBox;
  const texts = [...state.unsent.map(({ edited }) => edited), text];
  const unsent = inStep({ text: texts.filter(Boolean).join('\n\n'), attachments });
  const draft = editing ? { ...inStep(inBox), setAside: unsent } : unsent;
  // An edit whose message has been lost still has both its texts.
  const isOrphan = editing && !editing.isResend && !state.queue.some(({ id }) => id === editing.id);
  const queue = isOrphan ? [{ id: editing.id, text: state.draft, attachments: [] }, ...state.queue] : state.queue;
  return withChange(initialStatus(agentName, folder), {
    identity: { title, renamed, projectRoot, isAside },
    connection: { sessionId, formerSessionIds, commands, usage, acceptsImages, deletesSessions, owesTranscript },
    options: { current: state.options, chosen: state.chosen },
    draft: { ...draft, resendId: editing?.isResend ? editing.id : null },
    queue: { paused: queue, editingId: editing && !editing.isResend ? editing.id : null },
    unsent: { cards: state.unsent.filter(({ edited }) => edited === undefined) },
    plans: { untoldEdits: state.untoldEdits },
    todos: { agreed: state.todos },
    rules: { allowed: state.rules, level: state.level ?? 'ask', isLevelChosen: state.level !== null },
    run: { current: state.run },
    comments: { threads: state.comments, dismissed: state.dismissed },
  });
}
