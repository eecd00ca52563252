import { Writable } from 'node:stream';

export const MAX_LINE_BYTES = 64 * 1024 * 1024;
const NEWLINE = 0x0a;

/** Splits bytes at 0x0A only: `readline` also splits at U+2028, which agents send raw inside JSON strings. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private size = 0;

  constructor(
    private readonly onLine: (line: Buffer) => void,
    private readonly onTooLong: () => void,
    private readonly limit = MAX_LINE_BYTES,
  ) {}

  write(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.keep(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    this.keep(chunk.subarray(start));
  }

  endLine(): void {
    const { parts, size } = this;
    this.parts = [];
    this.size = 0;
    if (size > 0 && size <= this.limit) this.onLine((parts.length === 1 && parts[0]) || Buffer.concat(parts, size));
  }

  private keep(part: Buffer): void {
    if (this.size > this.limit || part.length === 0) return;
    this.size += part.length;
    this.parts.push(part);
    if (this.size > this.limit) {
      this.parts = [];
      this.onTooLong();
    }
  }
}

/** Wraps a line the way `StreamMessageReader` expects it. */
export function toFrame(body: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`Content-Length: ${body.length}\r\n\r\n`), body]);
}

/** The stream for `StreamMessageWriter`, which writes each header as a string and then its body as bytes. */
export function framesToLines(writeLine: (line: Buffer) => void): Writable {
  return new Writable({
    decodeStrings: false,
    write(chunk: string | Buffer, _encoding, done): void {
      if (typeof chunk !== 'string') writeLine(Buffer.concat([chunk, Buffer.of(NEWLINE)]));
      done();
    },
  });
}
