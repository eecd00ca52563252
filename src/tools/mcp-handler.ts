// Loaded on demand, with the SDK.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { errorMessage } from '../base/text';
import type { Tool } from './editor-tools';

interface Served {
  name: string;
  version: string;
  tools: Tool[];
  /** The client's calls that are under way, by their ids. A cancellation comes in a request of its own. */
  calls: Map<string | number, AbortController>;
  maxRequestBodySize: number;
}

/** Answers one request. */
export async function answerMcp(served: Served, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { name, version, tools, calls, maxRequestBodySize } = served;
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  const makeServer = (): McpServer => {
    const server = new McpServer({ name, version });
    server.server.setNotificationHandler('notifications/cancelled', ({ params }) =>
      calls.get(params.requestId ?? '')?.abort(),
    );
    for (const tool of tools) {
      const about = { description: tool.description, inputSchema: tool.input, annotations: { readOnlyHint: true } };
      server.registerTool(tool.name, about, async (input, { mcpReq: { id } }) => {
        calls.set(id, gone);
        try {
          return { content: [{ type: 'text' as const, text: await tool.run(input, gone.signal) }] };
        } catch (error) {
          return { content: [{ type: 'text' as const, text: errorMessage(error) }], isError: true };
        } finally {
          calls.delete(id);
        }
      });
    }
    return server;
  };
  await toNodeHandler(createMcpHandler(makeServer, { maxRequestBodySize }), { maxRequestBodySize })(request, response);
}
