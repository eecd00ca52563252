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
  maxRequestBodySize: number;
}

/** Answers one request. The server keeps nothing between two. */
export async function answerMcp(served: Served, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { name, version, tools, maxRequestBodySize } = served;
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  const makeServer = (): McpServer => {
    const server = new McpServer({ name, version });
    for (const tool of tools) {
      const about = { description: tool.description, inputSchema: tool.input, annotations: { readOnlyHint: true } };
      server.registerTool(tool.name, about, (input) =>
        tool.run(input, gone.signal).then(
          (text) => ({ content: [{ type: 'text' as const, text }] }),
          (error: unknown) => ({ content: [{ type: 'text' as const, text: errorMessage(error) }], isError: true }),
        ),
      );
    }
    return server;
  };
  await toNodeHandler(createMcpHandler(makeServer, { maxRequestBodySize }), { maxRequestBodySize })(request, response);
}
