import { withChange, type ChatStatus, type StatusChange } from '../status/status';
import type { Entry } from './entries';

export type ChatEvent =
  | { type: 'add' | 'update'; entry: Entry }
  | { type: 'append'; id: string; text: string }
  | { type: 'status'; change: StatusChange };

/** Consecutive rows, each followed by what is nested under it. */
export interface RowRange {
  start: number;
  entries: Entry[];
}

/**
 * The fold of a chat's events, used by the host and the page alike. It changes in place, so an event costs the
 * same however long the chat is. The page knows only the rows it has asked for; the others are holes.
 */
export class ChatState {
  readonly rows: (string | undefined)[];
  /** Sees each deferred entry as it is read, and returns what is to stand for it. */
  onRead: (entry: Entry) => Entry = (entry) => entry;
  private readonly entries = new Map<string, Entry | (() => Entry)>();
  private readonly nested = new Map<string, string[]>();

  constructor(
    public status: ChatStatus,
    rowCount = 0,
  ) {
    this.rows = new Array<string | undefined>(rowCount).fill(undefined);
  }

  apply(event: ChatEvent): void {
    switch (event.type) {
      case 'add':
        this.insert(event.entry, this.rows.length);
        return;
      case 'update':
        if (this.entries.has(event.entry.id)) this.entries.set(event.entry.id, event.entry);
        return;
      case 'append': {
        const entry = this.get(event.id);
        if (entry && 'text' in entry) this.entries.set(entry.id, { ...entry, text: entry.text + event.text });
        return;
      }
      case 'status':
        this.status = withChange(this.status, event.change);
    }
  }

  get(id: string | undefined): Entry | undefined {
    const entry = id === undefined ? undefined : this.entries.get(id);
    if (typeof entry !== 'function') return entry;
    const read = this.onRead(entry());
    this.entries.set(read.id, read);
    return read;
  }

  /** Adds or replaces a finished call that is not nested, and leaves reading it to the first `get`. */
  defer(id: string, read: () => Entry): void {
    if (!this.entries.has(id)) this.rows.push(id);
    this.entries.set(id, read);
  }

  /** In the order in which they came, all entries but the finished calls that nobody has looked at yet. */
  undeferred(): Entry[] {
    return [...this.entries.values()].filter((entry) => typeof entry !== 'function');
  }

  childrenOf(id: string): readonly string[] {
    return this.nested.get(id) ?? [];
  }

  /** An entry's id, followed by those of the entries that it is nested under. */
  lineageOf(id: string): string[] {
    const parentId = this.get(id)?.parentId;
    return parentId === undefined ? [id] : [id, ...this.lineageOf(parentId)];
  }

  /** The row that shows an entry, itself or nested; -1 if there is none. */
  rowOf(id: string): number {
    return this.rows.lastIndexOf(this.lineageOf(id).at(-1));
  }

  range(start = 0, end = this.rows.length): RowRange {
    const withChildren = (id: string | undefined): Entry[] => {
      const entry = this.get(id);
      return entry ? [entry, ...this.childrenOf(entry.id).flatMap(withChildren)] : [];
    };
    return { start, entries: this.rows.slice(start, end).flatMap(withChildren) };
  }

  fill({ start, entries }: RowRange): void {
    let row = start;
    for (const entry of entries) this.insert(entry, entry.parentId === undefined ? row++ : row);
  }

  private insert(entry: Entry, row: number): void {
    if (entry.parentId === undefined) {
      this.rows[row] = entry.id;
    } else if (!this.entries.has(entry.parentId)) {
      return;
    } else if (!this.entries.has(entry.id)) {
      const siblings = this.nested.get(entry.parentId);
      if (siblings) siblings.push(entry.id);
      else this.nested.set(entry.parentId, [entry.id]);
    }
    this.entries.set(entry.id, entry);
  }
}
