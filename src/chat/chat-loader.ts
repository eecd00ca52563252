import { randomUUID } from 'node:crypto';
import { errorMessage } from '../base/text';
import { initialStatus, isBusy, withChange, type ConfigOption } from '../model/status/status';
import { hasWorked, titleOf } from '../model/status/summary';
import { ChatState } from '../model/transcript/chat-state';
import { Journal } from '../review/journal/journal';
import { Chat, type ChatHost } from './chat';
import { stopWhenIdle } from './idle-stop';
import { recover } from './recover';
import { ChatFile, type ChatFolder } from './store/chat-file';
import { ChatStore } from './store/chat-store';
import { damageNotice } from './store/damage';
import { Timeline } from './timeline';

export interface LoaderHost {
  chat: ChatHost;
  store: ChatStore;
  defaults(): { agentName: string; folder: string | null };
  idleMs(): number;
  /** Null unless the folder is in a worktree of ours, of a project that is open. */
  projectRootOf(folder: string | null): string | null;
}

export interface NewChat {
  agentName: string;
  folder: string | null;
  /** Those of a session that the agent already has. */
  sessionId: string | null;
  title: string | null;
  /** The mode, model and other options to begin with. */
  options: readonly ConfigOption[];
  isAside: boolean;
}

export interface Loaded {
  chat: Chat;
  file: ChatFile;
  close(): Promise<void>;
}

interface OpenChats {
  get(id: string): Chat | undefined;
  /** The window that had a chat has let go of it. */
  onFreed(chat: Chat): void;
}

/** Brings a chat to life together with its file: a new one, or one that is stored. */
export class ChatLoader {
  constructor(
    private readonly host: LoaderHost,
    private readonly open: OpenChats,
  ) {}

  make(start: Partial<NewChat>, date?: Date): Loaded {
    const { agentName, folder, sessionId = null, title = null, options = [] } = { ...this.host.defaults(), ...start };
    const id = randomUUID();
    const state = new ChatState(
      withChange(initialStatus(agentName, folder), {
        identity: { title, isAside: start.isAside ?? false, projectRoot: this.host.projectRootOf(folder) },
        connection: { sessionId },
        options: { current: options },
      }),
    );
    return this.assemble(id, state, this.host.store.reserve(id, date?.toISOString()));
  }

  async read(id: string, takeOver: boolean): Promise<Loaded> {
    const { state, left, place } = await this.host.store.open(id, takeOver);
    const { identity } = state.status;
    const defaults = this.host.defaults();
    const folder = identity.folder ?? (hasWorked(state) ? null : defaults.folder);
    state.apply({
      type: 'status',
      change: { identity: { folder, agentName: identity.agentName || defaults.agentName } },
    });
    const loaded = this.assemble(id, state, place);
    const { chat } = loaded;
    const damages = place.damages.map((damage) => damageNotice(place.path, damage));
    if (place.access === 'elsewhere') void chat.dispose();
    else recover(chat, left, damages);
    chat.changes.recover();
    chat.timeline.maskAgain();
    return loaded;
  }

  private assemble(id: string, state: ChatState, place: ChatFolder): Loaded {
    const { redactor, log } = this.host.chat.services;
    const { timeline, slices } = Timeline.open(state, redactor.mask);
    const journal = {
      journal: place.journal.journal,
      persist: () => file.persist(),
      otherChats: () => this.othersBeside(chat),
    };
    const chat: Chat = new Chat(id, timeline, slices, journal, this.host.chat);
    const file: ChatFile = new ChatFile(slices.storage, place, timeline, {
      onLost: () => void chat.dispose(),
      onFreed: () => this.open.onFreed(chat),
    });
    const idleStop = stopWhenIdle(chat, () => this.host.idleMs());
    // The file first, so that a running turn is stored as cut off and not as stopped by the user.
    const close = async (): Promise<void> => {
      idleStop.dispose();
      // An undo can take longer than a closing window has to end the agent.
      if (!isBusy(chat.status.conversation)) void chat.link.dispose();
      await chat.changes.close();
      await file.close();
      const released = file.release().catch((error: unknown) => log.warn(errorMessage(error)));
      await Promise.all([chat.dispose(), released]);
    };
    return { chat, file, close };
  }

  /** The journals of the other chats in a chat's folder, open or not. */
  private async othersBeside({ id, status }: Chat): Promise<{ title: string; journal: Journal }[]> {
    const { store, chat } = this.host;
    const others = [];
    for (const stored of await store.list()) {
      if (stored.id === id || stored.folder !== status.identity.folder) continue;
      const journal = this.open.get(stored.id)?.changes.journal ?? (await store.journalOf(stored.id)).journal;
      others.push({ title: chat.services.redactor.mask.shortened(titleOf(stored)), journal });
    }
    return others;
  }
}
