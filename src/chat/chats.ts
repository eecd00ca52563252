import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import PQueue from 'p-queue';
import { Emitter, type Subscription } from '../base/emitter';
import { errorMessage } from '../base/text';
import { ChatState } from '../model/chat-state';
import {
  initialStatus,
  isBusy,
  projectOf,
  withChange,
  withChoices,
  type ChatStatus,
  type ConfigOption,
  type StatusChange,
} from '../model/status';
import { activityOf, hasBegun, hasWorked, isBlank, titleOf } from '../model/summary';
import { Journal } from '../review/journal/journal';
import { Chat, type ChatHost } from './chat';
import type { Outcome } from './conversation/states';
import { handOver } from './hand-over';
import { stopWhenIdle } from './idle-stop';
import { recover } from './recover';
import { ChatFile, type ChatFolder } from './store/chat-file';
import type { ChatStore } from './store/chat-store';
import { damageNotice } from './store/damage';
import { Timeline } from './timeline';

/** Beyond this many, the chats that were used longest ago and have nothing pending are left to the history. */
const MAX_OPEN = 8;

export interface ChatsHost extends ChatHost {
  store: ChatStore;
  /** Tells this window's open chats from those of other workspaces. */
  workspaceId: string;
  defaults(): { agentName: string; folder: string | null };
  idleMs(): number;
  /** Null unless the folder is in a worktree of ours, of a project that is open. */
  projectRootOf(folder: string | null): string | null;
}

interface NewChat {
  agentName: string;
  folder: string | null;
  /** Those of a session that the agent already has. */
  sessionId: string | null;
  title: string | null;
  /** The mode, model and other options to begin with. */
  options: readonly ConfigOption[];
}

interface Opened {
  chat: Chat;
  file: ChatFile;
  idleStop: Subscription;
  lastUsed: number;
}

/** The window's open chats, and which of them is active. */
export class Chats {
  private readonly changed = new Emitter<void>();
  /** A chat was opened, closed or replaced by a fresh copy, or another became active. */
  readonly onChange = this.changed.on;
  private readonly statusChanged = new Emitter<{ chat: Chat; change: StatusChange }>();
  readonly onStatus = this.statusChanged.on;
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
  private readonly hiddenChats = new Set<Chat>();
  private activeId?: string;
  private readonly listSaves = new PQueue({ concurrency: 1 });
  private disposed = false;

  constructor(private readonly host: ChatsHost) {
    host.projectRules.onChange(() => {
      for (const { rules, decisions } of this.all) void rules.followProject().then(() => decisions.applyRules());
    });
    host.services.redactor.onLearn(() => {
      for (const { timeline } of this.all) timeline.maskAgain();
    });
  }

  get active(): Chat {
    return this.get(this.activeId) ?? this.create();
  }

  get all(): Chat[] {
    return [...this.opened.values()].map(({ chat }) => chat);
  }

  /** The last used first. */
  get recent(): Chat[] {
    return [...this.opened.values()].sort((a, b) => b.lastUsed - a.lastUsed).map(({ chat }) => chat);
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
    const last = this.get(active) ?? this.all.at(-1);
    if (last) this.activate(last);
    return problems;
  }

  create(start: Partial<NewChat> = {}, date?: Date): Chat {
    return this.activate(this.make(start, date));
  }

  /** Without taking the place of the chat in which the user may be typing. */
  createAside(start: Partial<NewChat>): Chat {
    const chat = this.make(start);
    const active = this.opened.get(this.activeId ?? '');
    if (active) active.lastUsed = performance.now();
    this.announce();
    return chat;
  }

  /** A new chat like an old one, with a hand-over in its draft. Nothing is sent. */
  continueFrom(old: Chat): Chat {
    const { status, timeline, changes } = old;
    if (!hasBegun(timeline.state) && !status.identity.projectRoot)
      throw new Error(t('This chat has nothing to hand over yet.'));
    const { blocker, promptId } = status.conversation;
    const isGone = status.identity.projectRoot !== null && old.trustedFolder === undefined;
    const folder = old.trustedFolder ?? projectOf(status.identity);
    const chat = this.create({ agentName: status.identity.agentName, folder, options: withChoices(status.options) });
    const held = blocker?.kind === 'worktreeGone' ? timeline.original(promptId ?? '') : undefined;
    if (held?.kind === 'user') {
      chat.draft.takeBack(held);
      old.stop();
    }
    if (hasBegun(timeline.state))
      chat.draft.takeBack({ text: handOver(timeline.state, isGone ? [] : changes.editedPaths), attachments: [] });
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
      await this.shutDown(opened);
    });
    this.announce();
    return closing;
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

  /** Starts the agent of a deleted chat for as long as it takes to delete its session too. */
  async deleteSession({ identity: { agentName, folder }, connection }: ChatStatus): Promise<void> {
    const { sessionId, deletesSessions } = connection;
    if (!deletesSessions || sessionId === null || !this.host.hasFolder(folder ?? '')) return;
    await this.withHiddenChat(async ({ link }) => (await link.started()).deleteSession(sessionId), {
      agentName,
      folder,
    });
  }

  /** Lends a task a chat that is neither shown nor stored. */
  withHiddenChat<T>(task: (chat: Chat) => Promise<T>, place = this.host.defaults()): Promise<T> {
    return this.lend(this.host, place, task);
  }

  /** The same in a folder of our own making, for an agent that is only to answer: we write and run nothing for it. */
  withMuteChat<T>(place: { agentName: string; folder: string }, task: (chat: Chat) => Promise<T>): Promise<T> {
    const host = {
      ...this.host,
      hasFolder: (folder: string) => folder === place.folder,
      offersTools: () => false,
      onlyAnswers: true,
    };
    return this.lend(host, place, task);
  }

  /** Resolves when all that has happened so far is on disk. */
  async flush(): Promise<void> {
    await Promise.all([this.listSaves.onIdle(), ...[...this.opened.values()].map(({ file }) => file.flush())]);
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    const closing = [...this.opened].map(([id, opened]) => this.oneAtATime(id, () => this.shutDown(opened)));
    await Promise.allSettled([
      ...closing,
      ...[...this.hiddenChats].map((chat) => chat.dispose()),
      ...[...this.transitions.values()].map((transitions) => transitions.onIdle()),
      this.listSaves.onIdle(),
    ]);
  }

  private make(start: Partial<NewChat>, date?: Date): Chat {
    const { agentName, folder, sessionId = null, title = null, options = [] } = { ...this.host.defaults(), ...start };
    const id = randomUUID();
    const state = new ChatState(
      withChange(initialStatus(agentName, folder), {
        identity: { title, projectRoot: this.host.projectRootOf(folder) },
        connection: { sessionId },
        options: { current: options },
      }),
    );
    return this.adopt(id, state, this.host.store.reserve(id, date?.toISOString()));
  }

  private async lend<T>(
    host: ChatHost,
    { agentName, folder }: Pick<NewChat, 'agentName' | 'folder'>,
    task: (chat: Chat) => Promise<T>,
  ): Promise<T> {
    const { timeline, slices } = Timeline.open(
      new ChatState(initialStatus(agentName, folder)),
      this.host.services.redactor.mask,
    );
    const journal = { journal: new Journal(), persist: () => Promise.resolve(), otherChats: () => Promise.resolve([]) };
    const chat = new Chat(randomUUID(), timeline, slices, journal, host);
    chat.decisions.refuseAll();
    this.hiddenChats.add(chat);
    try {
      return await task(chat);
    } finally {
      await chat.dispose();
      this.hiddenChats.delete(chat);
    }
  }

  private async read(id: string, takeOver: boolean): Promise<Chat> {
    const { state, left, place } = await this.host.store.open(id, takeOver);
    const { identity } = state.status;
    const defaults = this.host.defaults();
    const folder = identity.folder ?? (hasWorked(state) ? null : defaults.folder);
    state.apply({
      type: 'status',
      change: { identity: { folder, agentName: identity.agentName || defaults.agentName } },
    });
    const chat = this.adopt(id, state, place);
    if (place.access === 'elsewhere') void chat.dispose();
    else
      recover(
        chat,
        left,
        place.damages.map((damage) => damageNotice(place.path, damage)),
      );
    chat.changes.recover();
    chat.timeline.maskAgain();
    return chat;
  }

  /** Replaces the copy of a chat that another window has been writing. */
  private reread(id: string, takeOver: boolean): Promise<void> {
    return this.oneAtATime(id, async () => {
      const stale = this.opened.get(id);
      if (!stale?.chat.status.storage.elsewhere || this.disposed) return;
      await this.read(id, takeOver);
      this.changed.fire();
      await this.shutDown(stale);
    });
  }

  private adopt(id: string, state: ChatState, place: ChatFolder): Chat {
    const { timeline, slices } = Timeline.open(state, this.host.services.redactor.mask);
    const journal = {
      journal: place.journal.journal,
      persist: () => file.persist(),
      otherChats: () => this.othersBeside(chat),
    };
    const chat: Chat = new Chat(id, timeline, slices, journal, this.host);
    const file: ChatFile = new ChatFile(slices.storage, place, timeline, {
      onLost: () => void chat.dispose(),
      // It cannot be read again if the other window has deleted it.
      onFreed: () => void this.reread(id, false).catch(() => this.close(chat)),
    });
    chat.timeline.onEvent((event) => {
      if (event.type === 'status') this.statusChanged.fire({ chat, change: event.change });
    });
    chat.changes.list.onChange(() => this.listChanged.fire(chat));
    chat.link.onOpen(() => this.sessionOpened.fire(chat));
    chat.onFinished((outcome) => this.finished.fire({ chat, outcome }));
    const idleStop = stopWhenIdle(chat, () => this.host.idleMs());
    this.opened.set(id, { chat, file, idleStop, lastUsed: performance.now() });
    return chat;
  }

  /** The journals of the other chats in a chat's folder, open or not. */
  private async othersBeside({ id, status }: Chat): Promise<{ title: string; journal: Journal }[]> {
    const { store, services } = this.host;
    const others = [];
    for (const stored of await store.list()) {
      if (stored.id === id || stored.folder !== status.identity.folder) continue;
      const journal = this.get(stored.id)?.changes.journal ?? (await store.journalOf(stored.id)).journal;
      others.push({ title: services.redactor.mask.shortened(titleOf(stored)), journal });
    }
    return others;
  }

  /** The file first, so that a running turn is stored as cut off and not as stopped by the user. */
  private async shutDown({ chat, file, idleStop }: Opened): Promise<void> {
    idleStop.dispose();
    // An undo can take longer than a closing window has to end the agent.
    if (!isBusy(chat.status.conversation)) void chat.link.dispose();
    await chat.changes.close();
    await file.close();
    const released = file.release().catch((error: unknown) => this.host.services.log.warn(errorMessage(error)));
    await Promise.all([chat.dispose(), released]);
  }

  private closeUnwanted(): void {
    this.recent.forEach((chat, rank) => {
      const { status } = chat;
      const busy = activityOf(status) !== 'idle' || status.conversation.signingIn !== null;
      const pending =
        busy || status.storage.saveProblem !== null || status.queue.next.length + status.queue.paused.length > 0;
      const unwanted =
        isBlank(chat.timeline.state) ||
        (rank >= MAX_OPEN && !status.draft.text && status.comments.waiting.length === 0);
      if (unwanted && !pending && chat.id !== this.activeId && !this.isShown(chat)) void this.close(chat);
    });
  }

  private announce(): void {
    if (this.disposed) return;
    const { store, workspaceId, services } = this.host;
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
