import { randomUUID } from 'node:crypto';
import type { Redactor, StreamRedactor } from '../../base/redactor';
import type { Transcript } from '../sink';

export type Speaker = 'answer' | 'thought' | 'user';

/** Joins one session's chunks into entries. */
export class TextStream {
  private readonly redacted: StreamRedactor;
  private speaker?: Speaker;
  private messageId?: string;
  private entryId?: string;
  /** White space alone is not worth an entry, but it may turn out to be indentation. */
  private blank = '';

  constructor(
    private readonly transcript: Transcript,
    redactor: Redactor,
    private readonly parentId?: string,
  ) {
    this.redacted = redactor.stream();
  }

  write(speaker: Speaker, text: string, messageId?: string): void {
    if (!text) return;
    if (speaker !== this.speaker || (messageId !== undefined && messageId !== this.messageId)) this.end();
    this.speaker = speaker;
    this.messageId = messageId ?? this.messageId;
    this.show(this.redacted.write(text));
  }

  end(): void {
    this.show(this.redacted.end());
    this.entryId = undefined;
    this.blank = '';
  }

  private show(chunk: string): void {
    const { speaker, parentId } = this;
    if (!chunk || !speaker) return;
    if (this.entryId) {
      this.transcript.append(this.entryId, chunk);
    } else if (chunk.trim()) {
      const entry = { id: randomUUID(), parentId, text: this.blank + chunk };
      this.entryId = entry.id;
      this.transcript.put(
        speaker === 'user' ? { ...entry, kind: speaker, attachments: [] } : { ...entry, kind: speaker },
      );
    } else {
      this.blank += chunk;
    }
  }
}
