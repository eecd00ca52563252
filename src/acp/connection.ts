import { randomUUID } from 'node:crypto';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import {
  createMessageConnection,
  ErrorCodes,
  ResponseError,
  StreamMessageReader,
  StreamMessageWriter,
  type MessageConnection,
} from 'vscode-jsonrpc/node';
import * as z from 'zod';
import type { Log } from '../base/log';
import { errorMessage } from '../base/text';
import { afterLeadingCodes } from '../model/text/terminal-output';
import { framesToLines, LineSplitter, toFrame } from './framing';
import { results, type Notifications, type Params, type Result } from './methods';

/** How much may wait for dispatch before the agent's stdout is paused. */
const BACKLOG_BYTES = 512 * 1024;
const MAX_LOGGED_CHARACTERS = 100_000;

const cancelSchema = z.object({ requestId: z.union([z.string(), z.number()]) });

/** Serves a notification or a request. Only a request has `withdrawn`, which fires if the agent takes it back. */
export type Handler = (params: unknown, withdrawn?: AbortSignal) => unknown;

interface Notification {
  method: string;
  params: unknown;
}

export interface Peer {
  handlerFor(method: string): Handler | undefined;
  onActivity(): void;
  onLineTooLong(): void;
}

/** JSON-RPC over lines, through vscode-jsonrpc's stock reader and writer. */
export class Connection {
  private readonly rpc: MessageConnection;
  private readonly frames = new PassThrough();
  private readonly lines: LineSplitter;
  /** A private notification. When it is dispatched, so has been everything that was queued before it. */
  private readonly marker = randomUUID();
  private readonly afterMarker: (() => void)[] = [];
  /** A run of notifications. They wait behind one marker, since the reader takes a turn of the event loop for each message. */
  private bundled: Notification[] = [];
  private readonly serving = new Map<unknown, AbortController>();
  /** vscode-jsonrpc does not tell a handler the id of its request. */
  private dispatchedId: unknown;
  private backlog = 0;

  constructor(
    private readonly input: Readable,
    output: Writable,
    private readonly peer: Peer,
    private readonly log: Log,
  ) {
    const writer = framesToLines((line) => {
      log.trace(() => `→ ${line.toString().trimEnd()}`);
      output.write(line);
    });
    const warn = (message: string): void => log.warn(message);
    const logger = { error: warn, warn, info: warn, log: warn };
    this.rpc = createMessageConnection(new StreamMessageReader(this.frames), new StreamMessageWriter(writer), logger, {
      messageStrategy: {
        handleMessage: (message, next) => {
          this.dispatchedId = 'id' in message ? message.id : undefined;
          return next(message);
        },
      },
    });
    this.rpc.onNotification(this.marker, () => this.afterMarker.shift()?.());
    this.rpc.onRequest((method, params) => {
      const handler = peer.handlerFor(method);
      if (!handler) throw new ResponseError(ErrorCodes.MethodNotFound, `Method not found: ${method}`);
      return this.serve(handler, params);
    });
    this.rpc.listen();

    this.lines = new LineSplitter(
      (line) => this.receive(line),
      () => peer.onLineTooLong(),
    );
    input.on('data', (chunk: Buffer) => {
      peer.onActivity();
      this.lines.write(chunk);
      this.sendBundle();
      this.limitBacklog(chunk.length);
    });
  }

  async request<M extends keyof Params>(method: M, params: Params[M]): Promise<Result<M>> {
    return results[method].parse(await this.rpc.sendRequest(method, params)) as Result<M>;
  }

  async notify<M extends keyof Notifications>(method: M, params: Notifications[M]): Promise<void> {
    try {
      await this.rpc.sendNotification(method, params);
    } catch (error) {
      this.log.warn(`Could not send ${method}: ${errorMessage(error)}`);
    }
  }

  /** Delivers the agent's last words, then rejects what is unanswered. Disposing at once would drop them. */
  async close(): Promise<void> {
    this.input.removeAllListeners('data');
    this.lines.endLine();
    this.sendBundle();
    await new Promise<void>((resolve) => this.whenDispatched(resolve));
    this.rpc.dispose();
  }

  private notified(method: string, params: unknown): void {
    const failed = (error: unknown): void => this.log.warn(`Could not handle ${method}: ${errorMessage(error)}`);
    if (method === '$/cancel_request') this.serving.get(cancelSchema.safeParse(params).data?.requestId)?.abort();
    try {
      const result = this.peer.handlerFor(method)?.(params);
      if (result instanceof Promise) result.catch(failed);
    } catch (error) {
      failed(error);
    }
  }

  private sendBundle(): void {
    if (this.bundled.length === 0) return;
    const messages = this.bundled;
    this.bundled = [];
    this.whenDispatched(() => {
      for (const { method, params } of messages) this.notified(method, params);
    });
  }

  private async serve(handler: Handler, params: unknown): Promise<unknown> {
    const id = this.dispatchedId;
    const request = new AbortController();
    this.serving.set(id, request);
    try {
      return (await handler(params, request.signal)) ?? {};
    } finally {
      this.serving.delete(id);
    }
  }

  private receive(line: Buffer): void {
    const whole = line.toString();
    const text = whole.includes('\x1b') ? withinCodes(whole) : whole;
    const message = parseObject(text);
    if (message && isRpc(message)) {
      this.log.trace(() => `← ${JSON.stringify(message, hideFromTrace)}`);
      // Some agents give a notification a null id.
      if ('method' in message && (!('id' in message) || message.id === null)) {
        this.bundled.push(message as Notification);
        return;
      }
      this.sendBundle();
      this.frames.write(toFrame(text === whole ? line : Buffer.from(text)));
    } else if (line.length <= MAX_LOGGED_CHARACTERS) {
      this.log.info(`stdout: ${whole.trimEnd()}`);
    } else {
      this.log.info(`stdout: ${line.length} bytes that are not a message`);
    }
  }

  private limitBacklog(received: number): void {
    this.backlog += received;
    if (this.backlog < BACKLOG_BYTES) return;
    this.backlog = 0;
    this.input.pause();
    this.whenDispatched(() => this.input.resume());
  }

  private whenDispatched(then: () => void): void {
    this.afterMarker.push(then);
    this.frames.write(toFrame(Buffer.from(JSON.stringify({ jsonrpc: '2.0', method: this.marker }))));
  }
}

/** A shell's start-up files, or the agent's own terminal library, can write codes onto the line of a message. */
function withinCodes(line: string): string {
  const [message = ''] = afterLeadingCodes(line).split('\x1b', 1);
  return message;
}

function parseObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A JSON log line can have an `id` too, and would be taken for the answer to a request. */
function isRpc(message: object): boolean {
  if ('method' in message) return typeof message.method === 'string';
  return 'id' in message && ('result' in message || 'error' in message || 'jsonrpc' in message);
}

/** The trace holds no accounts, and no streamed text, where a key split across two chunks would escape redaction. */
function hideFromTrace(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const kind = this.sessionUpdate;
  const isChunk = key === 'content' && typeof kind === 'string' && kind.endsWith('_chunk');
  return isChunk || key === 'accounts' ? '…' : value;
}
