import { isDeepStrictEqual } from 'node:util';
import type { Page, PageFrame } from '../../api/conversation';
import type { Subscription } from '../../base/emitter';
import type { Log } from '../../base/log';
import { errorMessage } from '../../base/text';
import type { Chat } from '../../chat/chat';
import { abridge, abridgeStatus } from '../../model/page/abridge';
import type { Action } from '../../model/page/actions';
import {
  pageMessageSchema,
  type HostMessage,
  type Query,
  type Replies,
  type Surroundings,
} from '../../model/page/messages';
import type { ChatEvent, RowRange } from '../../model/transcript/chat-state';
import { own } from '../own-chat';
import { EventPump } from './event-pump';

const FIRST_ROWS = 40;
const FOCUS_PROBE_MS = 2000;

/** All that can be done with a chat that another window has. */
const READ_ONLY: Action['type'][] = [
  'takeOver',
  // It refuses, and says why.
  'trySeveralModels',
  'switchChat',
  'closeChat',
  'showHistory',
  'copy',
  'copyAnswer',
  'insert',
  'insertInTerminal',
  'openLink',
  'openFile',
  'openInFull',
  'openAttachment',
  'openChanges',
];

export interface PageHandlers {
  log: Log;
  onDispose(page: ChatPage): void;
  chat(id: string): Chat | undefined;
  answer(chat: Chat, query: Query): Promise<Replies[keyof Replies]>;
}

/** Keeps one webview in step with one chat: a snapshot for each `ready`, then batches of events. */
export class ChatPage implements Page {
  private readonly pump = new EventPump((events, wantsReceipt) =>
    this.frame.post({ type: 'events', events, wantsReceipt }),
  );
  private subscription?: Subscription;
  /** Messages for a page that has not loaded yet; undefined once it has. */
  private early?: HostMessage[] = [];
  private focusProbes: ((free: boolean) => void)[] = [];
  /** The draft that the page is telling us of. An echo of it would overwrite newer typing. */
  private pageDraft?: string;
  private surroundings: Partial<Surroundings> = {};

  constructor(
    public chat: Chat,
    private readonly handlers: PageHandlers,
    readonly frame: PageFrame,
  ) {
    warmUp(chat);
  }

  show(chat: Page['chat']): void {
    if (chat === this.chat) return;
    this.chat = own(chat);
    if (!this.early) this.sendSnapshot();
    warmUp(this.chat);
  }

  surround(patch: Partial<Surroundings>): void {
    const surroundings = { ...this.surroundings, ...patch };
    if (isDeepStrictEqual(surroundings, this.surroundings)) return;
    this.surroundings = surroundings;
    if (!this.early) this.postAhead({ type: 'surroundings', patch });
  }

  /** Arrives after all that has happened in the chat so far. */
  post(message: HostMessage): void {
    if (!this.early) this.pump.flush();
    this.postAhead(message);
  }

  /** Asks the page itself, at the last moment, since VS Code does not say whether a view has the focus. */
  hasFreeFocus(): Promise<boolean> {
    if (this.early) return Promise.resolve(false);
    this.post({ type: 'probeFocus' });
    return new Promise((resolve) => {
      this.focusProbes.push(resolve);
      setTimeout(resolve, FOCUS_PROBE_MS, false);
    });
  }

  dispose(): void {
    this.pump.reset();
    this.subscription?.dispose();
    this.handlers.onDispose(this);
    this.early = [];
  }

  receive(raw: unknown): void {
    const { data: message, error } = pageMessageSchema.safeParse(raw);
    if (!message) {
      this.handlers.log.warn(`Ignored a message from the page: ${error.message}`);
    } else if (message.type === 'ready') {
      const early = this.early ?? [];
      this.early = undefined;
      this.focusProbes = [];
      this.post({ type: 'surroundings', patch: this.surroundings });
      this.sendSnapshot();
      // The user may have gone elsewhere since. A page that still has the focus puts it in the message box by itself.
      for (const held of early) if (held.type !== 'focusComposer') this.post(held);
    } else if (message.type === 'applied') {
      this.pump.onApplied();
    } else if (message.type === 'focused') {
      this.frame.onFocus(message.byInput);
    } else if (message.type === 'resized') {
      this.frame.onResize(message.height);
    } else if (message.type === 'focus') {
      this.focusProbes.shift()?.(message.free);
    } else if (message.type === 'rows') {
      if (message.chatId === this.chat.id) this.post({ type: 'rows', range: this.rows(message.start, message.end) });
    } else {
      // By id, so that what was typed just before a switch lands in the chat it was typed in.
      const chat = this.handlers.chat(message.chatId);
      if (chat && message.type === 'action') this.act(chat, message.action);
      if (chat && message.type === 'query') void this.reply(chat, message.queryId, message.query);
    }
  }

  /** For what comes often and says nothing about the chat's entries. */
  private postAhead(message: HostMessage): void {
    if (this.early) this.early.push(message);
    else this.frame.post(message);
  }

  private act(chat: Chat, action: Action): void {
    if (chat.status.storage.elsewhere && !READ_ONLY.includes(action.type)) return;
    this.pageDraft =
      action.type === 'draft' || action.type === 'recall' ? action.text : action.type === 'send' ? '' : undefined;
    this.frame.onAction(chat, action);
    this.pageDraft = undefined;
  }

  private async reply(chat: Chat, queryId: number, query: Query): Promise<void> {
    const reply = await this.handlers.answer(chat, query).catch((error: unknown) => {
      this.handlers.log.error(`Could not answer the page's ${query.type} query: ${errorMessage(error)}`);
      return failedReplies(errorMessage(error))[query.type];
    });
    if (query.type === 'isFile') this.postAhead({ type: 'reply', queryId, reply });
    else this.post({ type: 'reply', queryId, reply });
  }

  private sendSnapshot(): void {
    const { id, status, timeline } = this.chat;
    const rowCount = timeline.state.rows.length;
    this.pump.reset();
    this.subscription?.dispose();
    this.subscription = timeline.onEvent((event) => this.enqueue(event));
    const tail = this.rows(Math.max(0, rowCount - FIRST_ROWS), rowCount);
    this.post({ type: 'snapshot', chatId: id, status: abridgeStatus(status), rowCount, tail, now: Date.now() });
  }

  private rows(start: number, end: number): RowRange {
    return { start, entries: this.chat.timeline.state.range(start, end).entries.map(abridge) };
  }

  private enqueue(event: ChatEvent): void {
    if (event.type === 'status' && this.pageDraft !== undefined && event.change.draft?.text === this.pageDraft) {
      const draft = { ...event.change.draft };
      delete draft.text;
      // Only its own text is an echo, and not the next one, such as a new message that was set aside.
      this.pageDraft = undefined;
      if (Object.keys(draft).length > 0) this.pump.push({ type: 'status', change: { draft } });
    } else {
      this.pump.push(event);
    }
  }
}

/** The page waits for a reply, so it gets one even when there is no answer. */
function failedReplies(problem: string): Replies {
  return {
    image: { problem },
    sentImage: undefined,
    place: { row: -1, lineage: [] },
    find: [],
    mentions: { mentions: [], partial: false },
    isFile: false,
    prompts: [],
    recentChats: [],
  };
}

/** A new chat needs its agent for the pickers. An old one starts none until it is used. */
function warmUp(chat: Chat): void {
  chat.changes.tracker.warmUp();
  const { options, conversation, connection } = chat.status;
  const needsAgent = options.current.length === 0 || connection.sessionId !== null;
  if (chat.timeline.state.rows.length === 0 && needsAgent && !conversation.blocker) void chat.connect();
}
