import { randomUUID } from 'node:crypto';
import type { TextWriter, Transcript } from '../sink';

export type Speaker = 'answer' | 'thought' | 'user';

/** Joins one session's chunks into entries. */
export class TextStream {
  private speaker?: Speaker;
  private messageId?: string;
  private writer?: TextWriter;
  /** White space alone is not worth an entry, but it may turn out to be indentation. */
  private blank = '';
  /** Chunks that have come in one read go on as one. */
  private unwritten = '';

  constructor(
    private readonly transcript: Transcript,
    private readonly parentId?: string,
  ) {}

  write(speaker: Speaker, text: string, messageId?: string): void {
    if (!text) return;
    if (speaker !== this.speaker || (messageId !== undefined && messageId !== this.messageId)) this.end();
    this.speaker = speaker;
    this.messageId = messageId ?? this.messageId;
    if (this.writer) {
      if (!this.unwritten) queueMicrotask(() => this.flush());
      this.unwritten += text;
    } else if (text.trim()) {
      const entry = { id: randomUUID(), parentId: this.parentId, text: '' };
      this.writer = this.transcript.startText(
        speaker === 'user' ? { ...entry, kind: speaker, attachments: [] } : { ...entry, kind: speaker },
      );
      this.writer.write(this.blank + text);
    } else {
      this.blank += text;
    }
  }

  end(): void {
    this.flush();
    this.writer?.end();
    this.writer = undefined;
    this.blank = '';
  }

  private flush(): void {
    const text = this.unwritten;
    this.unwritten = '';
    if (text) this.writer?.write(text);
  }
}
