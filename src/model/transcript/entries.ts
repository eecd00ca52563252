import * as z from 'zod';
import { allowanceSchema } from '../status/rules';
import { problemSchema } from './problems';

export const todoSchema = z.object({
  id: z.string(),
  content: z.string(),
  status: z.enum(['pending', 'in_progress', 'completed', 'cancelled']),
  phase: z.string().optional(),
});
export type Todo = z.infer<typeof todoSchema>;

/** `mention` is the `@name` in the message that stands for it. */
const attachment = { id: z.string(), label: z.string(), mention: z.string().optional() };
export const attachmentSchema = z.discriminatedUnion('kind', [
  z.object({ ...attachment, kind: z.enum(['file', 'folder']), path: z.string() }),
  z.object({ ...attachment, kind: z.literal('image'), path: z.string(), mimeType: z.string() }),
  /** With `source`, the text is taken when the message is sent. With `path` and `line`, it is a part of that file. */
  z.object({
    ...attachment,
    kind: z.literal('text'),
    text: z.string(),
    path: z.string().optional(),
    line: z.number().optional(),
    source: z.enum(['problems', 'changes', 'branch']).optional(),
    /** The user's own text, which they can go on editing. */
    isPaste: z.boolean().optional(),
  }),
]);
export type Attachment = z.infer<typeof attachmentSchema>;

const promptSchema = z.object({
  id: z.string(),
  text: z.string(),
  attachments: z.array(attachmentSchema),
  /** The mode to switch to before sending. */
  mode: z.string().optional(),
});
export type Prompt = z.infer<typeof promptSchema>;

/** `correctsPlan` is the plan that waited when it was sent. */
export const queuedSchema = promptSchema.extend({ correctsPlan: z.string().optional() });
/** `masked` marks one that came back from storage with a mask in it. It waits for the user to edit it. */
export type QueuedMessage = z.infer<typeof queuedSchema> & { masked?: boolean };

const fileDiffSchema = z.object({
  path: z.string(),
  change: z.enum(['created', 'modified', 'deleted']),
  added: z.number(),
  removed: z.number(),
  /** The hunks of a unified diff, without its file header. */
  patch: z.string(),
  /** Its texts were too long to compare, so it has no patch and no counts. */
  isTooLarge: z.boolean().optional(),
});
export type FileDiff = z.infer<typeof fileDiffSchema>;

/** `parentId` names the subagent card under which an entry is nested. */
const entry = { id: z.string(), parentId: z.string().optional() };

const userSchema = promptSchema.extend({
  ...entry,
  kind: z.literal('user'),
  /** As they stood before it, for a rewind. */
  todos: z.array(todoSchema).optional(),
});
export type UserEntry = z.infer<typeof userSchema>;

const textSchema = z.object({ ...entry, kind: z.enum(['answer', 'thought']), text: z.string() });
export type TextEntry = z.infer<typeof textSchema>;

const toolSchema = z.object({
  ...entry,
  kind: z.literal('tool'),
  toolKind: z.string(),
  title: z.string(),
  /**
   * `rejected` is the user's refusal, `denied` one of the agent's own rules, `stopped` a command that was aborted, and
   * `unknown` an end nobody reported.
   */
  status: z.enum(['running', 'completed', 'failed', 'rejected', 'denied', 'cancelled', 'stopped', 'unknown']),
  command: z.string().optional(),
  /** `server: tool`, for a call to an MCP server. */
  mcp: z.string().optional(),
  input: z.string().optional(),
  output: z.string().optional(),
  /** The end of an output that had terminal codes, as a terminal would leave it, with those for colour. */
  screen: z.string().optional(),
  exitCode: z.number().optional(),
  /** We ran it, as the check of a run, and not the agent. */
  isCheck: z.boolean().optional(),
  diffs: z.array(fileDiffSchema),
  /** Lines count from 1. */
  locations: z.array(z.object({ path: z.string(), line: z.number().optional() })),
  decision: z
    .object({
      label: z.string(),
      allowed: z.boolean(),
      rule: allowanceSchema.optional(),
    })
    .optional(),
  subagent: z
    .object({ model: z.string().optional(), durationMs: z.number().optional(), background: z.boolean().optional() })
    .optional(),
});
export type ToolEntry = z.infer<typeof toolSchema>;
export type ToolStatus = ToolEntry['status'];

const planSchema = z.object({
  ...entry,
  kind: z.literal('plan'),
  name: z.string(),
  overview: z.string(),
  text: z.string(),
  /** The user's version of `text`, which is the one that gets built. */
  edited: z.string().optional(),
  todos: z.array(todoSchema),
  status: z.enum(['proposed', 'approved', 'sent', 'rejected', 'cancelled']),
  feedback: z.string().optional(),
});
export type PlanEntry = z.infer<typeof planSchema>;

export const answersSchema = z.array(
  z.object({ questionId: z.string(), selectedOptionIds: z.array(z.string()), text: z.string().optional() }),
);
export type Answers = z.infer<typeof answersSchema>;

const questionSchema = z.object({
  ...entry,
  kind: z.literal('question'),
  title: z.string(),
  questions: z.array(
    z.object({
      id: z.string(),
      prompt: z.string(),
      multiple: z.boolean(),
      options: z.array(z.object({ id: z.string(), label: z.string(), description: z.string().optional() })),
      description: z.string().optional(),
      required: z.boolean().optional(),
      /** Set if the answer is typed and not chosen. */
      typed: z.enum(['text', 'number', 'integer', 'email', 'uri', 'date', 'date-time']).optional(),
      /** The bounds of a number, of a text's length or of the count of choices. */
      min: z.number().optional(),
      max: z.number().optional(),
    }),
  ),
  /** A form can be declined or cancelled, and its `answers` start as its defaults. */
  form: z.boolean().optional(),
  /** Its reply has no room for the user's own words. */
  takesOnlyChoices: z.boolean().optional(),
  status: z.enum(['open', 'answered', 'skipped', 'cancelled']),
  answers: answersSchema,
});
export type QuestionEntry = z.infer<typeof questionSchema>;
export type Question = QuestionEntry['questions'][number];

const imageSchema = z.object({
  ...entry,
  kind: z.literal('image'),
  description: z.string(),
  path: z.string().optional(),
  /** What came as data. Only a picture that can be shown keeps it. */
  sent: z
    .object({ type: z.string(), mimeType: z.string(), bytes: z.number(), base64: z.string().optional() })
    .optional(),
});
export type ImageEntry = z.infer<typeof imageSchema>;

const noticeSchema = z.object({
  ...entry,
  kind: z.literal('notice'),
  level: z.enum(['info', 'warning', 'error']),
  text: z.string(),
  detail: z.string().optional(),
  remedy: z.enum(['signIn', 'openSettings', 'showLogs', 'mcpServers', 'runSetUp', 'startFromHead']).optional(),
  /** The message whose turn this notice ended. */
  promptId: z.string().optional(),
  /** That turn had begun when its window went away, and can be continued. */
  isCutOff: z.boolean().optional(),
  /** It says that the message got no further, which a Retry makes untrue. */
  isUnanswered: z.boolean().optional(),
  /** The conversation was taken back to before this message. What lies between no longer counts. */
  rewoundId: z.string().optional(),
});
export type NoticeEntry = z.infer<typeof noticeSchema>;
export type Notice = Omit<NoticeEntry, 'id' | 'kind'>;

/** The sum of what a turn changed. Its id is that of the turn in the chat's ledger. */
const changesSchema = z.object({
  ...entry,
  kind: z.literal('changes'),
  files: z.number(),
  unreported: z.number(),
  added: z.number(),
  removed: z.number(),
});
export type ChangesEntry = z.infer<typeof changesSchema>;

const lostFileSchema = z.object({
  id: z.string(),
  /** That of a folder ends in a slash. */
  path: z.string(),
  /** `thinned` is a folder from which something was deleted, and `unstashed` a version whose stash was dropped. */
  change: z.enum(['deleted', 'rewritten', 'thinned', 'unstashed']),
  status: z.enum(['restorable', 'restored', 'uncopied']),
});
export type LostFile = z.infer<typeof lostFileSchema>;
/** `rows` are the first so many of `count`. */
const lostFilesSchema = z.object({ rows: z.array(lostFileSchema), count: z.number(), restorable: z.number() });
export type LostFiles = z.infer<typeof lostFilesSchema>;

/** What a turn has destroyed that is not among its changes: uncommitted work, and files that git ignores. */
const lossesSchema = z.object({ ...entry, kind: z.literal('losses'), work: lostFilesSchema, ignored: lostFilesSchema });
export type LossesEntry = z.infer<typeof lossesSchema>;

/** Closes a turn that reached the agent. */
const endSchema = z.object({
  ...entry,
  kind: z.literal('end'),
  promptId: z.string(),
  ms: z.number(),
  /** The part of `ms` in which a request waited for the user. */
  waitedMs: z.number().optional(),
  model: z.string().optional(),
  hasAnswer: z.boolean(),
  /** Set if the turn changed files. Paths are relative to the chat's folder. */
  problems: z
    .object({
      /** The first so many of `count`. */
      fresh: z.array(problemSchema),
      count: z.number(),
      /** On lines that the turn left alone, in files that had not been checked before it. */
      doubtful: z.number(),
      /** The first so many of those. */
      unsure: z.array(problemSchema).optional(),
      checked: z.number(),
      /** The first so many of those. */
      checkedFiles: z.array(z.string()).optional(),
      unchecked: z.array(z.string()),
    })
    .optional(),
});
export type EndEntry = z.infer<typeof endSchema>;

export const entrySchema = z.discriminatedUnion('kind', [
  userSchema,
  textSchema,
  toolSchema,
  planSchema,
  questionSchema,
  imageSchema,
  noticeSchema,
  changesSchema,
  lossesSchema,
  endSchema,
]);
export type Entry = z.infer<typeof entrySchema>;
