const { once } = require('node:events');
const http = require('node:http');
const { json } = require('node:stream/consumers');

/** A scripted model behind OpenAI's chat API. It is also the agent's proxy, and as that forwards nothing. */
class ModelServer {
  /** Each request that offers tools takes the next: `{ text }`, `{ text, hang }` or `{ tool, input }`. */
  steps = [];
  refused = [];
  #calls = 0;

  async start() {
    this.server = http.createServer((request, response) => this.#answer(request, response));
    this.server.on('connect', (request, socket) => (this.refused.push(request.url), socket.destroy()));
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${this.server.address().port}`;
  }

  stop() {
    this.server.close();
    this.server.closeAllConnections();
  }

  async #answer(request, response) {
    if (request.url !== '/v1/chat/completions') {
      this.refused.push(request.url);
      return response.writeHead(403).end();
    }
    const { tools, stream, messages } = await json(request);
    if (tools?.length) this.lastRequest = JSON.stringify(messages);
    const { text = '', tool, input, hang } = (tools?.length && this.steps.shift()) || { text: 'Nothing to add.' };
    const reply = (choice) =>
      JSON.stringify({ id: 'scripted', model: 'scripted', created: 0, choices: [{ index: 0, ...choice }] });
    response.writeHead(200, { 'content-type': stream ? 'text/event-stream' : 'application/json' });
    if (!stream) return response.end(reply({ message: { role: 'assistant', content: text }, finish_reason: 'stop' }));

    const send = (delta, finish_reason = null) => response.write(`data: ${reply({ delta, finish_reason })}\n\n`);
    for (const content of text.split(/(?<= )/)) send({ role: 'assistant', content });
    if (tool) {
      const call = { name: tool, arguments: JSON.stringify(input) };
      send({ tool_calls: [{ index: 0, id: `call_${++this.#calls}`, type: 'function', function: call }] });
    }
    if (hang) return;
    send({}, tool ? 'tool_calls' : 'stop');
    response.end('data: [DONE]\n\n');
  }
}

module.exports = { ModelServer };
