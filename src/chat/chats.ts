import PQueue from 'p-queue';
import { Emitter } from '../base/emitter';
import { errorMessage } from '../base/text';
import { isBusy, waitingAmong, type StatusChange } from '../model/status/status';
import { activityOf } from '../model/status/summary';
import { Chat } from './chat';
import { ChatLoader, type Loaded, type LoaderHost, type NewChat } from './chat-loader';
import type { Outcome } from './conversation/states';

/** Beyond this many, the chats that were used longest ago and have nothing pending are left to the history. */
const MAX_OPEN = 8;

interface ChatsHost extends LoaderHost {
  /** Tells this window's open chats from those of other workspaces. */
  workspaceId: string;
}

type Opened = Loaded & { lastUsed: number };

/** The window's open chats, and which of them is active. */
export class Chats {
  private readonly changed = new Emitter<void>();
  /** A chat was opened, closed or replaced by a fresh copy, or another became active. */
  readonly onChange = this.changed.on;
  private readonly statusChanged = new Emitter<{ chat: Chat; change: StatusChange }>();
  readonly onStatus = this.statusChanged.on;
  private readonly entryChanged = new Emitter<Chat>();
  /** An entry was added or replaced. Text that streams into one does not count. */
  readonly onEntry = this.entryChanged.on;
  private readonly listChanged = new Emitter<Chat>();
  /** What awaits review in a chat has changed. */
  readonly onPendingChange = this.listChanged.on;
  private readonly finished = new Emitter<{ chat: Chat; outcome: Outcome }>();
  readonly onFinished = this.finished.on;
  private readonly sessionOpened = new Emitter<Chat>();
  readonly onSessionOpen = this.sessionOpened.on;
  /** A chat that is on screen is never closed unasked. */
  isShown: (chat: Chat) => boolean = () => false;
  private readonly opened = new Map<string, Opened>();
  /** By chat, the opening or closing that is under way. */
  private readonly transitions = new Map<string, PQueue>();
  private readonly loader: ChatLoader;
  private activeId?: string;
  private readonly listSaves = new PQueue({ concurrency: 1 });
  private disposed = false;

  constructor(private readonly host: ChatsHost) {
    this.loader = new ChatLoader(host, {
      get: (id) => this.get(id),
      // It cannot be read again if the other window has deleted it.
      onFreed: (chat) => void this.reread(chat.id, false).catch(() => this.close(chat)),
    });
    host.chat.projectRules.onChange(() => {
      for (const { rules, decisions } of this.all) void rules.followProject().then(() => decisions.applyRules());
    });
    host.chat.services.redactor.onLearn(() => {
      for (const { timeline } of this.all) timeline.maskAgain();
    });
  }

  get active(): Chat | undefined {
    return this.get(this.activeId);
  }

  activeOrNew(): Chat {
    return this.active ?? this.create();
  }

  get all(): Chat[] {
    return [...this.opened.values()].map(({ chat }) => chat);
  }

  /** Without those that work aside. */
  get listed(): Chat[] {
    return this.all.filter(({ status }) => !status.identity.isAside);
  }

  /** The listed ones, the last used first. */
  get recent(): Chat[] {
    const lastUsed = ({ id }: Chat): number => this.opened.get(id)?.lastUsed ?? 0;
    return this.listed.sort((a, b) => lastUsed(b) - lastUsed(a));
  }

  get(id: string | undefined): Chat | undefined {
    return this.opened.get(id ?? '')?.chat;
  }

  /** Brings back the chats that were open in this workspace. Returns why any could not be. Starts no agent. */
  async restore(): Promise<string[]> {
    const { store, workspaceId } = this.host;
    const { open, active } = await store.openChatsOf(workspaceId).catch(() => ({ open: [], active: undefined }));
    const problems: string[] = [];
    for (const id of open) {
      try {
        if (await store.has(id)) await this.oneAtATime(id, () => this.read(id, false));
      } catch (error) {
        problems.push(errorMessage(error));
      }
    }
    const last = this.get(active) ?? this.listed.at(-1);
    if (last) this.activate(last);
    for (const chat of this.all) void chat.changes.settled().then(() => this.closeIfSpent(chat));
    return problems;
  }

  create(start: Partial<NewChat> = {}, date?: Date): Chat {
    return this.activate(this.adopt(this.loader.make(start, date)));
  }

  /** Without taking the place of the chat in which the user may be typing. */
  createInBackground(start: Partial<NewChat>): Chat {
    const chat = this.adopt(this.loader.make(start));
    const active = this.opened.get(this.activeId ?? '');
    if (active) active.lastUsed = performance.now();
    this.announce();
    return chat;
  }

  /** Opens a stored chat without making it the active one. */
  load(id: string): Promise<Chat> {
    return this.oneAtATime(id, async () => {
      const chat = this.get(id) ?? (await this.read(id, false));
      this.announce();
      return chat;
    });
  }

  /** Takes a chat from the window that has it. */
  takeOver(id: string): Promise<void> {
    return this.reread(id, true);
  }

  activate(chat: Chat): Chat {
    const opened = this.opened.get(chat.id);
    if (!opened || this.activeId === chat.id) return chat;
    opened.lastUsed = performance.now();
    this.activeId = chat.id;
    chat.identity.joinList();
    this.announce();
    this.closeUnwanted();
    return chat;
  }

  close(chat: Chat): Promise<void> {
    const opened = this.opened.get(chat.id);
    if (!opened) return Promise.resolve();
    this.opened.delete(chat.id);
    if (this.activeId === chat.id) this.activeId = this.recent[0]?.id;
    const closing = this.oneAtATime(chat.id, async () => {
      // Or all that changes until the chat is opened again would be listed with its last turn.
      if (isBusy(chat.status.conversation)) await chat.stopForGood();
      await opened.close();
    });
    this.announce();
    return closing;
  }

  /** One that works aside is open only while it is at work or has something to review. It stays in the history. */
  closeIfSpent(chat: Chat): void {
    const { status, changes } = chat;
    const isSpent = status.identity.isAside && activityOf(status) === 'idle' && changes.pending.size === 0;
    if (isSpent && !this.disposed) void this.close(chat);
  }

  /** The chats of an agent: all of them, or those of one folder. */
  withAgent(agentName: string, folder?: string): Chat[] {
    return this.all.filter(
      ({ status: { identity } }) =>
        identity.agentName === agentName &&
        (folder === undefined || [identity.folder, identity.projectRoot].includes(folder)),
    );
  }

  async renewAgents(agentName: string, folder?: string): Promise<void> {
    await Promise.all(this.withAgent(agentName, folder).map(({ link }) => link.renew()));
  }

  /** Resolves when all that has happened so far is on disk. */
  async flush(): Promise<void> {
    await Promise.all([this.listSaves.onIdle(), ...[...this.opened.values()].map(({ file }) => file.flush())]);
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    const closing = [...this.opened].map(([id, opened]) => this.oneAtATime(id, () => opened.close()));
    await Promise.allSettled([
      ...closing,
      ...[...this.transitions.values()].map((transitions) => transitions.onIdle()),
      this.listSaves.onIdle(),
    ]);
  }

  private async read(id: string, takeOver: boolean): Promise<Chat> {
    return this.adopt(await this.loader.read(id, takeOver));
  }

  /** Replaces the copy of a chat that another window has been writing. */
  private reread(id: string, takeOver: boolean): Promise<void> {
    return this.oneAtATime(id, async () => {
      const stale = this.opened.get(id);
      if (!stale?.chat.status.storage.elsewhere || this.disposed) return;
      await this.read(id, takeOver);
      this.changed.fire();
      await stale.close();
    });
  }

  private adopt(loaded: Loaded): Chat {
    const { chat } = loaded;
    chat.timeline.onEvent((event) => {
      if (event.type === 'status') this.statusChanged.fire({ chat, change: event.change });
      else if (event.type !== 'append') this.entryChanged.fire(chat);
    });
    chat.changes.list.onChange(() => {
      this.listChanged.fire(chat);
      this.closeIfSpent(chat);
    });
    chat.link.onOpen(() => this.sessionOpened.fire(chat));
    chat.turns.onFinished((outcome) => this.finished.fire({ chat, outcome }));
    this.opened.set(chat.id, { ...loaded, lastUsed: performance.now() });
    return chat;
  }

  private closeUnwanted(): void {
    this.recent.forEach((chat, rank) => {
      const { status } = chat;
      const busy = activityOf(status) !== 'idle' || status.conversation.signingIn !== null;
      const pending =
        busy || status.storage.saveProblem !== null || status.queue.next.length + status.queue.paused.length > 0;
      const unwanted =
        chat.isBlank || (rank >= MAX_OPEN && !status.draft.text && waitingAmong(status.comments.threads).length === 0);
      if (unwanted && !pending && chat.id !== this.activeId && !this.isShown(chat)) void this.close(chat);
    });
  }

  private announce(): void {
    if (this.disposed) return;
    const {
      store,
      workspaceId,
      chat: { services },
    } = this.host;
    this.changed.fire();
    const open = { open: [...this.opened.keys()], active: this.activeId };
    this.listSaves
      .add(() => store.saveOpenChats(workspaceId, open))
      .catch((error: unknown) => services.log.warn(errorMessage(error)));
  }

  private oneAtATime<T>(id: string, task: () => Promise<T>): Promise<T> {
    const queue =
      this.transitions.get(id) ?? new PQueue({ concurrency: 1 }).on('idle', () => this.transitions.delete(id));
    this.transitions.set(id, queue);
    return queue.add(task);
  }
}
