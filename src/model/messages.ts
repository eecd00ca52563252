import * as z from 'zod';
import type { ChatEvent, RowRange } from './chat-state';
import { answersSchema } from './entries';
import type { ChatStatus } from './status';

const id = z.string();
const text = z.string();
const index = z.int().nonnegative();

/** What the user did in a chat. The page can name one of these and nothing else: no command, no program. */
const actionSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.enum([
      'stop',
      'retry',
      'restart',
      'showLogs',
      'openSettings',
      'openFolder',
      'openInstallGuide',
      'locateCli',
      'signIn',
      'signInTerminal',
      'cancelSignIn',
      'setApiKey',
      'setAuthToken',
      'clearCredentials',
      'continueInNewSession',
      'resumeQueue',
    ]),
  }),
  z.object({ type: z.enum(['send', 'draft', 'copy', 'insert', 'openLink', 'approveEndpoint']), text }),
  z.object({
    type: z.enum([
      'authenticate',
      'pickOption',
      'removeQueued',
      'approvePlan',
      'buildPlan',
      'editPlan',
      'skipQuestion',
      'openInFull',
    ]),
    id,
  }),
  z.object({ type: z.literal('rejectPlan'), id, text }),
  z.object({ type: z.literal('answerPermission'), id, optionId: id }),
  z.object({ type: z.literal('answerQuestion'), id, answers: answersSchema }),
  z.object({ type: z.literal('openFile'), path: text, line: z.number().optional() }),
]);
export type Action = z.infer<typeof actionSchema>;

/** What the page asks the host, and below, what it gets back. */
const querySchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('image'), path: text }),
  z.object({ type: z.literal('rowOf'), id }),
]);
export type Query = z.infer<typeof querySchema>;

export interface Replies {
  image: { url: string } | { problem: string };
  rowOf: number;
}

export const pageMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  /** Answers `probeFocus`: the page has the focus, and the user is not writing anything in it. */
  z.object({ type: z.literal('focus'), free: z.boolean() }),
  z.object({ type: z.literal('rows'), chatId: id, start: index, end: index }),
  z.object({ type: z.literal('action'), chatId: id, action: actionSchema }),
  z.object({ type: z.literal('query'), chatId: id, queryId: index, query: querySchema }),
]);
export type PageMessage = z.infer<typeof pageMessageSchema>;

export type HostMessage =
  | { type: 'snapshot'; chatId: string; status: ChatStatus; rowCount: number; tail: RowRange }
  | { type: 'events'; events: ChatEvent[] }
  | { type: 'rows'; range: RowRange }
  | { type: 'reply'; queryId: number; reply: Replies[keyof Replies] }
  | { type: 'reveal'; entryId: string }
  | { type: 'probeFocus' | 'focusComposer' };
