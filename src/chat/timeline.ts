import { randomUUID } from 'node:crypto';
import type { TextWriter, Transcript } from '../agent/sink';
import { Emitter } from '../base/emitter';
import type { Mask } from '../base/mask';
import type { ChatStatus } from '../model/status/status';
import type { ChatEvent, ChatState } from '../model/transcript/chat-state';
import type { Entry, Notice, TextEntry, UserEntry } from '../model/transcript/entries';
import { StatusBoard, type Slices } from './status-board';

/**
 * The one way to change a chat. What passes through is masked, folded into `state` and announced, so all that is shown
 * or stored is masked. The unmasked entries stay here, in memory only, for the agent and the message box.
 */
export class Timeline implements Transcript {
  private readonly events = new Emitter<ChatEvent>();
  readonly onEvent = this.events.on;
  readonly mask: Mask;
  private readonly board: StatusBoard;
  /** Only those that masking has changed. */
  private readonly originals = new Map<string, Entry>();

  private constructor(
    readonly state: ChatState,
    mask: Mask,
  ) {
    this.mask = mask.sparing(() => state.status.identity.folder);
    this.board = new StatusBoard(state.status, this.mask, (change) => this.emit({ type: 'status', change }));
    state.onRead = (entry) => this.masked(entry);
  }

  /** The slices come only from here, so that holding the timeline gives no way to change the status. */
  static open(state: ChatState, mask: Mask): { timeline: Timeline; slices: Slices } {
    const timeline = new Timeline(state, mask);
    return { timeline, slices: timeline.board.slices };
  }

  get status(): ChatStatus {
    return this.state.status;
  }

  original(id: string): Entry | undefined {
    const shown = this.state.get(id);
    return this.originals.get(id) ?? shown;
  }

  put(entry: Entry): void {
    const type = this.state.get(entry.id) ? 'update' : 'add';
    this.originals.delete(entry.id);
    this.emit({ type, entry: this.masked(entry) });
  }

  startText(entry: TextEntry | UserEntry): TextWriter {
    const { id } = entry;
    const stream = this.mask.stream();
    let whole = '';
    let isAdded = false;
    const show = (piece: string, text: string): void => {
      whole += piece;
      if (text !== piece || this.originals.has(id)) this.originals.set(id, { ...entry, text: whole });
      if (text) this.emit(isAdded ? { type: 'append', id, text } : { type: 'add', entry: { ...entry, text } });
      isAdded ||= text !== '';
    };
    return {
      write: (piece) => show(piece, stream.write(piece)),
      end: () => {
        show('', stream.end());
        const shown = this.state.get(id);
        if (this.originals.has(id) && shown && 'text' in shown && shown.text === whole) this.originals.delete(id);
      },
    };
  }

  /** Returns the new entry's id. */
  notice(notice: Notice, id: string = randomUUID()): string {
    this.put({ ...notice, id, kind: 'notice' });
    return id;
  }

  /** For what is true of the whole chat. */
  noticeOnce(notice: Notice): void {
    const text = this.mask.text(notice.text);
    if (!this.state.undeferred().some((entry) => entry.kind === 'notice' && entry.text === text)) this.notice(notice);
  }

  /** Hides the secrets that have become known since the chat's content was written. */
  maskAgain(): void {
    for (const shown of this.state.undeferred()) {
      const entry = this.masked(shown);
      if (entry !== shown) this.emit({ type: 'update', entry });
    }
    this.board.maskAgain();
  }

  private masked(entry: Entry): Entry {
    const shown = this.mask.deep(entry);
    if (shown !== entry && !this.originals.has(entry.id)) this.originals.set(entry.id, entry);
    return shown;
  }

  private emit(event: ChatEvent): void {
    this.state.apply(event);
    this.events.fire(event);
  }
}
