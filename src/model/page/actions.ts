import * as z from 'zod';
import { scopeSchema } from '../status/rules';
import { answersSchema } from '../transcript/entries';

const id = z.string();
const text = z.string();

/** What has been entered in the card of the request whose entry is `id`, and not yet sent. */
export const unsentSchema = z.object({
  id: text,
  answers: answersSchema.optional(),
  rejecting: z.boolean().optional(),
  feedback: text.optional(),
});
export type Unsent = z.infer<typeof unsentSchema>;

/** What `@` can name. `path` is relative to the chat's folder, or else a chat's id, or the word after the `@`. */
const mentionSchema = z.object({
  kind: z.enum([
    'file',
    'folder',
    'problems',
    'changes',
    'branch',
    'terminal',
    'debug',
    'symbols',
    'symbol',
    'chats',
    'chat',
  ]),
  path: text,
  name: text.optional(),
  line: z.number().optional(),
});
export type Mention = z.infer<typeof mentionSchema>;

/** What the user did in a chat, and the core does by itself. */
const chatActionSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.enum([
      'stop',
      'retry',
      'continueTurn',
      'restart',
      'signIn',
      'signInTerminal',
      'cancelSignIn',
      'continueInNewSession',
      'continueWithoutMode',
      'resumeQueue',
      'cancelEdit',
      'takeOver',
      'skipSnapshot',
      'dismissDraftProblem',
      'compact',
      'sendComments',
    ]),
  }),
  z.object({ type: z.enum(['draft', 'recall', 'attachPaste', 'refuseAttachment']), text }),
  /** `offerId` names the part of the editor that was shown beside the message. */
  z.object({ type: z.literal('send'), text, offerId: id.optional() }),
  z.object({ type: z.literal('attachMention'), mention: mentionSchema, text }),
  z.object({ type: z.literal('attachImage'), name: text, base64: text }),
  z.object({
    type: z.enum([
      'authenticate',
      'authenticateInTerminal',
      'removeQueued',
      'editQueued',
      'editSent',
      'dropPlanEdit',
      'sendQueuedNow',
      'detach',
      'approvePlan',
      'buildPlan',
      'skipQuestion',
      'cancelQuestion',
      'fixProblems',
    ]),
    id,
  }),
  z.object({ type: z.literal('moveQueued'), id, by: z.literal([-1, 1]) }),
  z.object({ type: z.literal('keepUnsent'), unsent: unsentSchema }),
  z.object({ type: z.enum(['rejectPlan', 'rejectWithReason']), id, text }),
  z.object({ type: z.literal('allowByRule'), id, scope: scopeSchema, nth: z.int() }),
  z.object({ type: z.literal('answerPermission'), id, optionId: id }),
  z.object({ type: z.literal('answerQuestion'), id, answers: answersSchema }),
]);
export type ChatAction = z.infer<typeof chatActionSchema>;

/** What takes a pick, a document or another part of the editor. */
const editorActionSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.enum([
      'pickLevel',
      'showLogs',
      'openSettings',
      'openFolder',
      'openInstallGuide',
      'openWalkthrough',
      'locateCli',
      'setApiKey',
      'setAuthToken',
      'removeApiKey',
      'removeAuthToken',
      'setAgentSecret',
      'clearCredentials',
      'mcpServers',
      'applyWorktree',
      'worktreeMenu',
      'runSetUp',
      'startFromHead',
      'openChatFolder',
      'pickFolder',
      'pickAttachments',
      'continueInNewChat',
      'showComments',
      'showTodos',
      'showChanges',
      'keepAll',
      'undoAll',
      'commit',
      'showHistory',
      'pickAgent',
      'newChatInWorktree',
    ]),
  }),
  z.object({ type: z.enum(['copy', 'insert', 'insertInTerminal', 'openLink', 'approveEndpoint', 'attachUris']), text }),
  z.object({ type: z.literal('trySeveralModels'), offerId: id.optional() }),
  z.object({
    type: z.enum([
      'pickOption',
      'rewind',
      'openChanges',
      'switchChat',
      'closeChat',
      'editPlan',
      'openInFull',
      'copyAnswer',
      'openAttachment',
    ]),
    id,
  }),
  z.object({ type: z.literal('judgeProjectRules'), rules: z.array(text), accepted: z.boolean() }),
  /** Of a card of losses: one file, or else one of its two groups. */
  z.object({ type: z.literal('restore'), id, rowId: id.optional(), isIgnored: z.boolean().optional() }),
  /** Sends the draft in the place of the earlier message that is being edited. */
  z.object({ type: z.literal('resend'), id }),
  z.object({ type: z.literal('openFile'), path: text, line: z.number().optional() }),
]);
export type EditorAction = z.infer<typeof editorActionSchema>;

/** The page can name one of these and nothing else: no command, no program. */
export const actionSchema = z.discriminatedUnion('type', [...chatActionSchema.options, ...editorActionSchema.options]);
export type Action = ChatAction | EditorAction;

export function isChatAction(action: Action): action is ChatAction {
  return chatActionSchema.safeParse(action).success;
}
