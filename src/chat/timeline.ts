import { randomUUID } from 'node:crypto';
import { Blocked } from '../agent/problems';
import type { Transcript } from '../agent/sink';
import { Emitter } from '../base/emitter';
import type { Redactor } from '../base/redactor';
import type { ChatEvent, ChatState } from '../model/chat-state';
import type { Entry, Notice } from '../model/entries';
import type { ChatStatus } from '../model/status';
import { failureNotice } from './conversation/notices';

/** The one way to change a chat. What passes through is redacted, folded into the state and announced. */
export class Timeline implements Transcript {
  private readonly events = new Emitter<ChatEvent>();
  readonly onEvent = this.events.on;

  constructor(
    readonly state: ChatState,
    private readonly redactor: Redactor,
  ) {}

  get status(): ChatStatus {
    return this.state.status;
  }

  /** Redacted again, since a secret can be learnt after it has been typed. */
  get storableStatus(): ChatStatus {
    return this.redactor.deep(this.status);
  }

  get(id: string): Entry | undefined {
    return this.state.get(id);
  }

  put(entry: Entry): void {
    this.emit({ type: this.get(entry.id) ? 'update' : 'add', entry: this.redactor.deep(entry) });
  }

  /** Takes text that a stream has already redacted. */
  append(id: string, text: string): void {
    this.emit({ type: 'append', id, text });
  }

  patch(patch: Partial<ChatStatus>): void {
    this.emit({ type: 'status', patch: this.redactor.deep(patch) });
  }

  /** Returns the new entry's id. */
  notice(notice: Notice): string {
    const id = randomUUID();
    this.put({ id, kind: 'notice', ...notice });
    return id;
  }

  /** Shows a problem that ends no turn. */
  report(error: unknown): void {
    if (error instanceof Blocked) this.patch({ blocker: error.blocker });
    else this.notice(failureNotice(error));
  }

  private emit(event: ChatEvent): void {
    this.state.apply(event);
    this.events.fire(event);
  }
}
