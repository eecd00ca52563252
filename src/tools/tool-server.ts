import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Language } from '../api/language';
import type { Log } from '../base/log';
import type { Redactor } from '../base/redactor';
import { errorMessage } from '../base/text';
import { hashOfText } from '../files/hashes';
import { editorTools, type Tool, type ToolUser } from './editor-tools';
import type * as McpHandler from './mcp-handler';

const NAME = 'editor-tools';
const MAX_BODY_BYTES = 2 ** 20;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- It is a bundle of its own, loaded on demand.
const sdk = (): typeof McpHandler => require('./mcp-handler') as typeof McpHandler;

/** Looking a token up by its hash takes no longer for a near miss. */
const keyOf = (authorization: string): string => hashOfText(authorization);

/** One agent process's way in. */
export interface ToolAccess {
  /** As `session/new` takes it. */
  entry: { type: 'http'; name: string; url: string; headers: { name: string; value: string }[] };
  /** Resolves when the agent first calls. */
  connected: Promise<void>;
  /** Until the agent has connected, a server of that name in a project's file can stand in for ours. */
  serves(server: string, tool: string): boolean;
  dispose(): void;
}

/** The window's MCP server. It listens on the loopback address, and only while an agent has a token. */
export class ToolServer {
  private readonly clients = new Map<
    string,
    { tools: Tool[]; calls: Map<string | number, AbortController>; onCall(): void }
  >();
  private listening?: { server: Server; port: Promise<number> };

  constructor(
    private readonly language: Language,
    private readonly services: { log: Log; redactor: Redactor; version: string },
  ) {}

  async admit(user: ToolUser): Promise<ToolAccess> {
    // Streamed text is held back while it could be the start of a secret, and little ends in a tilde.
    const token = `~${randomBytes(32).toString('base64url')}`;
    const masking = this.services.redactor.addWhileValid(token);
    const authorization = `Bearer ${token}`;
    const tools = editorTools(this.language, user);
    let hasCalled = false;
    const connected = new Promise<void>((resolve) => {
      const onCall = (): void => {
        hasCalled = true;
        resolve();
      };
      this.clients.set(keyOf(authorization), { tools, calls: new Map(), onCall });
    });
    const dispose = (): void => {
      this.clients.delete(keyOf(authorization));
      masking.dispose();
      if (this.clients.size === 0) this.close();
    };
    const port = await (this.listening ??= this.listen()).port.catch((error: unknown) => {
      dispose();
      throw error;
    });
    return {
      entry: {
        type: 'http',
        name: NAME,
        url: `http://127.0.0.1:${port}/mcp`,
        headers: [{ name: 'Authorization', value: authorization }],
      },
      connected,
      serves: (server, tool) => hasCalled && server === NAME && tools.some(({ name }) => name === tool),
      dispose,
    };
  }

  private close(): void {
    this.listening?.server.close().closeAllConnections();
    this.listening = undefined;
  }

  private listen(): NonNullable<ToolServer['listening']> {
    const server = createServer((request, response) => {
      this.answer(request, response).catch((error: unknown) => {
        this.services.log.warn(`Could not answer a call of an editor tool: ${errorMessage(error)}`);
        response.destroy();
      });
    });
    server.on('error', (error) => this.services.log.warn(`The server of the editor's tools failed: ${error.message}`));
    server.listen(0, '127.0.0.1').unref();
    return { server, port: once(server, 'listening').then(() => (server.address() as AddressInfo).port) };
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { host = '', origin = `http://${host}`, authorization = '' } = request.headers;
    const hosts = ['127.0.0.1', 'localhost'].map((name) => `${name}:${request.socket.localPort ?? 0}`);
    const client = this.clients.get(keyOf(authorization));
    const refuse = (status: number): void => void response.writeHead(status, { connection: 'close' }).end();
    if (!hosts.includes(host) || origin !== `http://${host}`) refuse(403);
    else if (!client) refuse(401);
    else if (request.url !== '/mcp') refuse(404);
    else {
      client.onCall();
      const served = {
        name: NAME,
        version: this.services.version,
        tools: client.tools,
        calls: client.calls,
        maxRequestBodySize: MAX_BODY_BYTES,
      };
      await sdk().answerMcp(served, request, response);
    }
  }
}
