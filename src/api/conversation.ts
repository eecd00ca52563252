// The open chats, and all that a user does in one.
import type { Event, Subscription } from '../base/emitter';
import type { Action, ChatAction } from '../model/page/actions';
import type { HostMessage } from '../model/page/messages';
import type { Level, Scope } from '../model/status/rules';
import type { ChatStatus, ConfigOption, StatusChange } from '../model/status/status';
import type { FileTarget } from '../model/text/links';
import type { Attachment } from '../model/transcript/entries';

/** An open chat, to read and to hand back to the core. */
export interface Chat {
  readonly id: string;
  readonly status: ChatStatus;
  /** Its folder, if this window may run anything there. */
  readonly trustedFolder: string | undefined;
  /** Closing it for good would lose nothing. */
  readonly isBlank: boolean;
  /** The window that had it last went away in the middle of its turn. */
  readonly wasJustCutOff: boolean;
}

export interface Conversations {
  readonly active: Chat | undefined;
  /** In the order in which they were opened. */
  readonly all: Chat[];
  /** The same without those that work aside. */
  readonly listed: Chat[];
  /** Without those that work aside, and the last used first. */
  readonly recent: Chat[];
  /** A chat was opened, closed or replaced by a fresh copy, or another became active. */
  readonly onChange: Event<void>;
  readonly onStatus: Event<{ chat: Chat; change: StatusChange }>;
  /** A turn has ended by itself, and no other follows it. */
  readonly onFinished: Event<{ chat: Chat; outcome: 'done' | 'blocked' | 'failed' }>;

  get(id: string | undefined): Chat | undefined;
  activeOrNew(): Chat;
  create(start?: { agentName?: string; folder?: string | null }): Chat;
  /** A new chat like an old one, with a hand-over in its draft. */
  continueFrom(old: Chat): Chat;
  /** Opens a stored chat without making it the active one. */
  load(id: string): Promise<Chat>;
  activate(chat: Chat): void;
  /** `confirm` is asked if that would stop the agent or lose something. */
  close(chat: Chat, confirm: (warning: string) => Promise<boolean>): Promise<void>;

  act(chat: Chat, action: ChatAction | EditorChoice): Promise<void>;
  /** A source gives an attachment, or the path of a file. A failure is shown beside the draft. */
  attach(chat: Chat, ...sources: (() => Attachment | string)[]): Promise<void>;
  /** Fails with the reason if the agent offers none. */
  optionOf(chat: Chat, category: 'mode' | 'model'): Promise<ConfigOption>;
  approvalsOf(chat: Chat): Promise<Approvals>;
  /** `ask` is given the project's last command. Resolves to whether the run has begun. */
  runUntilPassing(chat: Chat, ask: (last: string) => Promise<string | undefined>): Promise<boolean>;
  /** Of a plan, a tool call, a request, an attachment, or the end of a turn. */
  documentOf(chat: Chat, id: string): Promise<ChatDocument | undefined>;
  /** The files that a link in a chat can mean, the likeliest first. */
  targetsOf(chat: Chat, href: string): Promise<FileTarget[]>;

  openPage(chat: Chat, frame: PageFrame): Page;
  /** Tells every page what the editor offers to attach, and whether it has several folders. */
  surround(news: { offer?: Attachment | null; multiRoot?: boolean }): void;
}

/** What the user chose in a pick, a document or a notification. The page cannot ask for these. */
export type EditorChoice =
  | { type: 'sendMessage'; text: string; attachments: Attachment[] }
  | { type: 'setOption'; id: string; value: string }
  | { type: 'setLevel'; level: Level; isRemembered?: boolean }
  | { type: 'moveTo'; folder: string }
  /** Of a plan, or of a chip of the draft. */
  | { type: 'saveDocument'; id: string; text: string }
  | { type: 'noteUnsaved'; id: string; isUnsaved: boolean }
  | { type: 'offerSignIn' }
  | { type: 'mark'; unseen: 'finished' | 'failed' | null };

export interface Approvals {
  /** The project remembers Allow Reading. */
  isRemembered: boolean;
  understandsShell: boolean;
  rules: { scope: Scope; label: string; revoke(): Promise<void> }[];
}

export interface ChatDocument {
  /** With the extension that gives it its language. */
  name: string;
  text: string;
  isEditable?: boolean;
  /** Its end is what matters, as with a command's output. */
  showsEnd?: boolean;
  /** A plan that came back from storage with a mask in it, and is not built until it has been edited. */
  hasLostSecret?: boolean;
}

/** The webview that a page is in. */
export interface PageFrame {
  /** Whether it lists the open chats, as the side bar does. */
  listsChats: boolean;
  post(message: HostMessage): void;
  /** What the user did there. Most of it goes on to `act`. */
  onAction(chat: Chat, action: Action): void;
  /** Without `byInput`, the editor may have put the focus there. */
  onFocus(byInput: boolean): void;
  onResize(height: number): void;
}

/** Keeps one webview in step with one chat. A chat that is on a page is never closed unasked. */
export interface Page extends Subscription {
  readonly chat: Chat;
  show(chat: Chat): void;
  receive(message: unknown): void;
  /** Arrives after all that has happened in the chat so far. */
  post(message: HostMessage): void;
  /** Whether it has the focus, and the user is writing nothing in it. */
  hasFreeFocus(): Promise<boolean>;
}
