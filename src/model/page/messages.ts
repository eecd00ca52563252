import * as z from 'zod';
import type { ChatStatus } from '../status/status';
import type { ChatSummary } from '../status/summary';
import type { Hits } from '../text/search';
import type { ChatEvent, RowRange } from '../transcript/chat-state';
import type { Attachment } from '../transcript/entries';
import { actionSchema, type Mention } from './actions';

const id = z.string();
const text = z.string();
const index = z.int().nonnegative();

/** What the page asks the host, and below, what it gets back. */
const querySchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('image'), path: text }),
  z.object({ type: z.enum(['place', 'sentImage']), id }),
  z.object({ type: z.enum(['find', 'mentions', 'isFile']), text }),
  z.object({ type: z.enum(['prompts', 'recentChats']) }),
]);
export type Query = z.infer<typeof querySchema>;

export interface Replies {
  image: { url: string } | { problem: string };
  /** The data URL of a picture that an agent sent. */
  sentImage: string | undefined;
  /** An entry's row, and its id followed by those of the cards that it is nested in. */
  place: { row: number; lineage: string[] };
  find: Hits[];
  /** `partial` says that asking again will bring more. */
  mentions: { mentions: Mention[]; partial: boolean };
  isFile: boolean;
  /** The latest first. */
  prompts: string[];
  /** The project's other chats, the latest first. */
  recentChats: { id: string; title: string; updatedAt: string }[];
}

/** What a page shows of the window around its chat. */
export interface Surroundings {
  /** The open chats. A page in an editor tab gets only its own. */
  chats: ChatSummary[];
  /** The active file or selection. */
  /** `worktree` is the folder of the one that the file is in. It is offered to no chat that works elsewhere. */
  offer: (Attachment & { worktree?: string }) | null;
  multiRoot: boolean;
}

export const pageMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  /** Without `byInput`, the editor may have put the focus there. */
  z.object({ type: z.literal('focused'), byInput: z.boolean() }),
  z.object({ type: z.literal('resized'), height: z.number() }),
  /** The receipt for a batch of events. */
  z.object({ type: z.literal('applied') }),
  /** Answers `probeFocus`: the page has the focus, and the user is not writing anything in it. */
  z.object({ type: z.literal('focus'), free: z.boolean() }),
  z.object({ type: z.literal('rows'), chatId: id, start: index, end: index }),
  z.object({ type: z.literal('action'), chatId: id, action: actionSchema }),
  z.object({ type: z.literal('query'), chatId: id, queryId: index, query: querySchema }),
]);
export type PageMessage = z.infer<typeof pageMessageSchema>;

export type HostMessage =
  | { type: 'snapshot'; chatId: string; status: ChatStatus; rowCount: number; tail: RowRange; now: number }
  | { type: 'events'; events: ChatEvent[]; wantsReceipt: boolean }
  | { type: 'rows'; range: RowRange }
  | { type: 'reply'; queryId: number; reply: Replies[keyof Replies] }
  | { type: 'reveal'; entryId: string }
  | { type: 'surroundings'; patch: Partial<Surroundings> }
  | { type: 'find'; text?: string }
  /** Only the page knows whether the user has removed the offered file. */
  | { type: 'askForAttempts' }
  | { type: 'probeFocus' | 'focusComposer' | 'chime' | 'listChats' };
