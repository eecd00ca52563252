import { batch, computed, signal, type ReadonlySignal, type Signal } from '@preact/signals';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Action, Unsent } from '../model/page/actions';
import type { HostMessage, Query, Replies } from '../model/page/messages';
import { isBusy, isRewound, type ChatStatus, type SliceName } from '../model/status/status';
import { hasBegun } from '../model/status/summary';
import { ChatState, type ChatEvent, type RowRange } from '../model/transcript/chat-state';
import type { Entry } from '../model/transcript/entries';
import { ask, post, surroundings } from './host';
import { focusComposer } from './input/keyboard';
import { Folds } from './transcript/folds';

const ROWS_PER_REQUEST = 40;

type Remembered = Map<string, Signal<unknown>>;
const rememberedByChat = new Map<string, Remembered>();

/** Also forgets the chats that have been closed. */
function rememberedOf(chatId: string): Remembered {
  const remembered = rememberedByChat.get(chatId) ?? new Map<string, Signal<unknown>>();
  for (const known of rememberedByChat.keys()) {
    if (!surroundings.peek().chats.some(({ id }) => id === known)) rememberedByChat.delete(known);
  }
  rememberedByChat.set(chatId, remembered);
  return remembered;
}

/** The page's copy of one chat. A component that reads a part of it renders again when that part changes. */
export class ChatView {
  readonly id: string;
  readonly rowCount: Signal<number>;
  readonly draft: Signal<string>;
  /** Whether the transcript stays at its end as it grows. */
  readonly following = signal(true);
  /** The row to bring into view. */
  readonly wantedRow = signal<{ row: number; stay: boolean } | undefined>(undefined);
  /** How often find has been asked for since it was last closed. */
  readonly findRequests = signal(0);
  readonly folds: Folds;
  /** How far the page's clock is ahead of the host's, which can be on another machine. */
  readonly clockLead: number;
  private readonly state: ChatState;
  private readonly wholeStatus: Signal<ChatStatus>;
  private readonly fields = new Map<string, ReadonlySignal<unknown>>();
  private readonly revisions = new Map<string, Signal<number>>();
  private readonly fills = signal(0);
  private readonly requested = new Set<number>();
  private readonly remembered: Remembered;
  /** Ahead of the status, whose echo would overwrite newer typing. */
  private readonly unsentByEntry: Signal<Map<string, Unsent>>;

  constructor({ chatId, status, rowCount, tail, now }: HostMessage & { type: 'snapshot' }) {
    this.id = chatId;
    this.remembered = rememberedOf(chatId);
    this.state = new ChatState(status, rowCount);
    this.folds = new Folds(this.state, this.remember(chatId, 'keptOut', new Set<string>()).peek());
    this.fill(tail);
    this.clockLead = Date.now() - now;
    this.rowCount = signal(rowCount);
    this.wholeStatus = signal(status);
    this.draft = signal(status.draft.text);
    this.unsentByEntry = signal(new Map(status.unsent.cards.map((unsent) => [unsent.id, unsent])));
  }

  status<Name extends SliceName, Field extends keyof ChatStatus[Name] & string>(
    name: Name,
    field: Field,
  ): ChatStatus[Name][Field] {
    const key = `${name}.${field}`;
    const value = this.fields.get(key) ?? computed(() => this.wholeStatus.value[name][field]);
    this.fields.set(key, value);
    return value.value as ChatStatus[Name][Field];
  }

  /** Another window has it, or its worktree has gone, so nothing in the transcript can act. */
  get isReadOnly(): boolean {
    return this.status('storage', 'elsewhere') || this.status('conversation', 'blocker')?.kind === 'worktreeGone';
  }

  get isBusy(): boolean {
    return isBusy({ phase: this.status('conversation', 'phase') });
  }

  /** The composer is lent to a queued or an earlier message. */
  get isEditing(): boolean {
    return this.status('draft', 'setAside') !== null;
  }

  entry(id: string): Entry | undefined {
    watch(this.revisionOf(id));
    return this.state.get(id);
  }

  childrenOf(id: string): readonly string[] {
    watch(this.revisionOf(id));
    return this.state.childrenOf(id);
  }

  get rows(): readonly (string | undefined)[] {
    watch(this.rowCount);
    watch(this.fills);
    return this.state.rows;
  }

  kindOf(id: string | undefined): Entry['kind'] | undefined {
    return this.state.get(id)?.kind;
  }

  get lastKind(): Entry['kind'] | undefined {
    return this.kindOf(this.rows.at(-1));
  }

  get hasBegun(): boolean {
    return this.rowCount.value > 0 && hasBegun(this.state);
  }

  isSetAside(id: string): boolean {
    const runs = this.status('rewound', 'runs');
    return runs.length > 0 && isRewound(runs, this.state.rowOf(id));
  }

  peekRow(row: number): string | undefined {
    return this.state.rows[row];
  }

  /** State of a card that must outlive it, since it is unmounted when it scrolls away or another chat is shown. */
  remember<T>(entryId: string, name: string, initial: T): Signal<T> {
    const key = `${entryId}:${name}`;
    const state = this.remembered.get(key) ?? signal<unknown>(initial);
    this.remembered.set(key, state);
    return state as Signal<T>;
  }

  /** Whether the user wants a card open; undefined until they have chosen. */
  openChoice(entryId: string): Signal<boolean | undefined> {
    return this.remember<boolean | undefined>(entryId, 'open', undefined);
  }

  /** A fold is open if this is set for any of its steps, since those at its start can change. */
  unfolded(entryId: string): Signal<boolean> {
    return this.remember(entryId, 'unfolded', false);
  }

  unsent(id: string): Unsent {
    return this.unsentByEntry.value.get(id) ?? { id };
  }

  enter(id: string, patch: Omit<Unsent, 'id'>): void {
    const unsent = { ...this.unsent(id), ...patch };
    this.unsentByEntry.value = new Map(this.unsentByEntry.value).set(id, unsent);
    this.act({ type: 'keepUnsent', unsent });
  }

  act(action: Action): void {
    post({ type: 'action', chatId: this.id, action });
  }

  /** Answers a card and goes to the end. The focus leaves first, since a card that has it holds the view. */
  conclude(action: Action): void {
    this.act(action);
    focusComposer();
    this.following.value = true;
  }

  ask<Q extends Query>(query: Q): Promise<Replies[Q['type']]> {
    return ask(this.id, query);
  }

  setDraft(text: string): void {
    this.draft.value = text;
    this.act({ type: 'draft', text });
  }

  /** Opens an entry's card and scrolls to it. With `stay`, the view does not follow the stream even from the last row. */
  async reveal(entryId: string, stay = false): Promise<void> {
    const { row, lineage } = await this.ask({ type: 'place', id: entryId });
    for (const id of lineage) this.openChoice(id).value = this.unfolded(id).value = true;
    if (row < 0) return;
    this.folds.keepOut(row);
    this.wantedRow.value = { row: this.folds.homeOf(row), stay };
  }

  requestRow(row: number): void {
    const start = row - (row % ROWS_PER_REQUEST);
    if (this.requested.has(start)) return;
    this.requested.add(start);
    post({ type: 'rows', chatId: this.id, start, end: start + ROWS_PER_REQUEST });
  }

  fill(range: RowRange): void {
    batch(() => {
      this.state.fill(range);
      const rows = range.entries.filter(({ parentId }) => parentId === undefined);
      this.folds.refresh(rows.map((_, index) => range.start + index));
      this.fills.value++;
    });
  }

  apply(events: ChatEvent[]): void {
    batch(() => {
      for (const event of events) {
        this.state.apply(event);
        if (event.type === 'status') this.draft.value = event.change.draft?.text ?? this.draft.value;
        else if (event.type === 'append') this.touch(event.id);
        else this.touch(event.type === 'add' ? event.entry.parentId : event.entry.id);
      }
      this.folds.refresh(events.flatMap((event) => ('entry' in event ? this.state.rowOf(event.entry.id) : [])));
      this.wholeStatus.value = this.state.status;
      this.rowCount.value = this.state.rows.length;
    });
  }

  private revisionOf(id: string): Signal<number> {
    const revision = this.revisions.get(id) ?? signal(0);
    this.revisions.set(id, revision);
    return revision;
  }

  private touch(id: string | undefined): void {
    const revision = id === undefined ? undefined : this.revisions.get(id);
    if (revision) revision.value++;
  }
}

/** Reading a signal is what subscribes to it. */
function watch(source: ReadonlySignal<number>): number {
  return source.value;
}

export const ChatContext = createContext<ChatView | undefined>(undefined);

export function useChat(): ChatView {
  const chat = useContext(ChatContext);
  if (!chat) throw new Error('No chat is being shown');
  return chat;
}
