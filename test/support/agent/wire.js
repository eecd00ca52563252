class RpcError extends Error {
  constructor(code, message, data) {
    super(message);
    this.body = { code, message, data };
  }
}

/** JSON-RPC on stdio. Everything that the client sends is written to the journal. */
class Wire {
  #nextId = 0;
  #asked = new Map();

  constructor(record, handle) {
    this.record = record;
    this.handle = handle;
    let rest = '';
    process.stdin.setEncoding('utf8').on('data', (chunk) => {
      const lines = (rest + chunk).split('\n');
      rest = lines.pop();
      for (const line of lines) void this.#receive(JSON.parse(line));
    });
  }

  get lastId() {
    return this.#nextId - 1;
  }

  notify(method, params) {
    this.#send({ method, params });
  }

  /** Resolves with the whole response, error or not. */
  request(method, params) {
    const id = this.#nextId++;
    this.#send({ id, method, params });
    return new Promise((resolve) => this.#asked.set(id, { method, resolve }));
  }

  #send(message) {
    process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  #check(problem) {
    if (problem) this.record({ violation: problem });
  }

  async #receive({ jsonrpc, id, method, params, result, error }) {
    this.#check(jsonrpc !== '2.0' && 'The message is not JSON-RPC 2.0');
    if (method === undefined) return this.#settle(id, result, error);
    this.record({ method, params, id });
    try {
      const answer = await this.handle(method, params);
      if (id !== undefined) this.#send({ id, result: answer });
    } catch (thrown) {
      if (!(thrown instanceof RpcError)) throw thrown;
      this.#send({ id, error: thrown.body });
    }
  }

  #settle(id, result, error) {
    const asked = this.#asked.get(id);
    this.#asked.delete(id);
    if (!asked) return this.#check(`Request ${id} was answered twice, or never sent`);
    this.record({ answerTo: asked.method, result, error });
    asked.resolve({ result, error });
  }
}

module.exports = { Wire, RpcError };
