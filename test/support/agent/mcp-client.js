const { once } = require('node:events');
const http = require('node:http');
const { text } = require('node:stream/consumers');

/** As much of MCP over HTTP as Cursor uses. */
class McpClient {
  #lastId = -1;

  constructor({ name, url, headers }) {
    Object.assign(this, { name, url, headers: Object.fromEntries(headers.map(({ name, value }) => [name, value])) });
  }

  initialize() {
    const clientInfo = { name: 'Cursor', version: '1.0.0' };
    return this.request('initialize', {
      protocolVersion: '2025-11-25',
      capabilities: { elicitation: { form: {} } },
      clientInfo,
    });
  }

  async call(name, args) {
    const { content } = await this.request('tools/call', { name, arguments: args });
    return content[0].text;
  }

  async request(method, params) {
    const headers = {
      ...this.headers,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    };
    // Under Wine, `fetch` cannot connect.
    const request = http.request(this.url, { method: 'POST', headers, agent: false });
    const [response] = await once(
      request.end(JSON.stringify({ jsonrpc: '2.0', id: ++this.#lastId, method, params })),
      'response',
    );
    return JSON.parse(/^(?:data: )?(\{.*)$/m.exec(await text(response))[1]).result;
  }
}

module.exports = { McpClient };
