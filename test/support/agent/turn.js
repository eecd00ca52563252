const { spawnSync } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { RpcError } = require('./wire');

const PERMISSION_OPTIONS = [
  { optionId: 'allow-once', name: 'Allow once', kind: 'allow_once' },
  { optionId: 'allow-always', name: 'Allow always', kind: 'allow_always' },
  { optionId: 'reject-once', name: 'Reject', kind: 'reject_once' },
];

class Cancelled extends Error {}

const textBlock = (text) => ({ type: 'content', content: { type: 'text', text } });

/** What a script can do in one turn. Each step sends what Cursor sends for it, and really does the work. */
class Turn {
  #isCancelled = false;

  constructor(server, prompt, sessionId) {
    this.server = server;
    this.prompt = prompt;
    this.sessionId = sessionId;
    this.text = prompt[0]?.text ?? '';
    this.cancelled = new Promise((_, reject) => {
      this.cancel = () => {
        this.#isCancelled = true;
        reject(new Cancelled());
      };
    });
  }

  get mode() {
    return this.server.options.values.mode;
  }

  update(update) {
    if (this.#isCancelled) throw new Cancelled();
    if (!this.sessionId && /_chunk$|^tool_call/.test(update.sessionUpdate)) this.server.session.history.push(update);
    this.server.update(update, this.sessionId);
  }

  chunk(text, sessionUpdate = 'agent_message_chunk') {
    this.update({ sessionUpdate, content: { type: 'text', text } });
  }

  say(text, sessionUpdate) {
    for (const token of text.match(/[^]{1,5}/gu)) this.chunk(token, sessionUpdate);
  }

  think(text) {
    this.say(text, 'agent_thought_chunk');
  }

  request(method, params) {
    return this.server.wire.request(method, params);
  }

  /** Asks the client, and resolves with the result or else the error. */
  async client(method, params) {
    const { result, error } = await this.request(method, { sessionId: this.server.session.sessionId, ...params });
    return result ?? error;
  }

  /** Takes back the last request. */
  withdraw() {
    this.notify('$/cancel_request', { requestId: this.server.wire.lastId });
  }

  /** Has the client run a command, and shows that in a call. */
  async terminal(params) {
    const { terminalId } = await this.client('terminal/create', params);
    const call = this.tool('execute', 'Terminal', { content: [{ type: 'terminal', terminalId }] });
    return { ...call, ask: (method) => this.client(`terminal/${method}`, { terminalId }) };
  }

  async mcp(providerIdentifier, toolName, args) {
    const title = `${providerIdentifier}: ${toolName}`;
    const { toolCallId, complete } = this.tool('other', 'MCP: tool', {
      title,
      rawInput: { providerIdentifier, toolName, args },
    });
    const content = [textBlock(`\`\`\`json\n${JSON.stringify(args, undefined, 2)}\n\`\`\``)];
    const allowed = await this.permission({
      toolCallId,
      title: `${providerIdentifier}-${toolName}: ${toolName}`,
      content,
    });
    complete({ rawOutput: allowed ? { success: true } : { rejected: true } });
    return allowed;
  }

  /** Calls one of the tools that the client has offered, and resolves to its text. */
  async editorTool(name, args) {
    const { mcp } = this.server;
    return (await this.mcp(mcp.name, name, args)) ? mcp.call(name, args) : 'Rejected';
  }

  notify(method, params) {
    this.server.wire.notify(method, params);
  }

  /** Waits until the test opens the gate. */
  gate(name) {
    return this.server.stage.gate(name);
  }

  fail(code, message, data) {
    throw new RpcError(code, message, data);
  }

  /** Exits once all that was said has been written. */
  crash(code, stderr) {
    return new Promise(() => process.stdout.write('', () => process.stderr.write(stderr, () => process.exit(code))));
  }

  /** Announces a call with a generic title, then refines it. Its id has a line break in it. */
  tool(kind, genericTitle, refined) {
    const toolCallId = `call-${randomUUID()}-0\nfc_0`;
    const update = (fields) => this.update({ sessionUpdate: 'tool_call_update', toolCallId, ...fields });
    this.update({ sessionUpdate: 'tool_call', toolCallId, title: genericTitle, kind, status: 'pending', rawInput: {} });
    if (refined) update(refined);
    update({ status: 'in_progress' });
    return { toolCallId, update, complete: (fields) => update({ status: 'completed', ...fields }) };
  }

  async permission(toolCall, options = PERMISSION_OPTIONS) {
    const { sessionId } = this.server.session;
    const { result } = await this.request('session/request_permission', {
      sessionId: this.sessionId ?? sessionId,
      toolCall,
      options,
    });
    return result.outcome.optionId?.startsWith('allow') ?? false;
  }

  /** Resolves to whether the command ran. */
  async shell(command, { ask = true } = {}) {
    const title = `\`${command}\``;
    const { toolCallId, complete } = this.tool('execute', 'Terminal', { title, rawInput: { command } });
    const content = [textBlock(`Not in allowlist: ${command.split(/\s/)[0]}`)];
    if (ask && !(await this.permission({ toolCallId, title, kind: 'execute', status: 'pending', content }))) {
      complete();
      return false;
    }
    const { status, stdout, stderr } = spawnSync(command, { shell: true, encoding: 'utf8', maxBuffer: Infinity });
    complete({ rawOutput: { exitCode: status, stdout, stderr } });
    return true;
  }

  read(file, line) {
    const absolute = path.resolve(file);
    const call = this.tool('read', 'Read File', {
      title: `Read ${file}`,
      rawInput: { path: absolute },
      locations: [{ path: absolute, line }],
    });
    const content = fs.readFileSync(absolute, 'utf8');
    call.complete({ rawOutput: { content } });
    return content;
  }

  /** Takes the new text, or a function from the old text to it. */
  edit(file, change) {
    const absolute = path.resolve(file);
    const call = this.tool('edit', 'Edit File', {
      title: `Edit \`${absolute}\``,
      rawInput: { path: absolute },
      locations: [{ path: absolute }],
    });
    const oldText = fs.existsSync(absolute) ? fs.readFileSync(absolute, 'utf8') : undefined;
    const newText = typeof change === 'function' ? change(oldText) : change;
    fs.mkdirSync(path.dirname(absolute), { recursive: true });
    fs.writeFileSync(absolute, newText);
    const malformed = { oldText: '-- /dev/null', newText: `++ b/${absolute}\n${newText.replace(/\n$/, '')}` };
    call.complete({
      content: [{ type: 'diff', path: absolute, ...(oldText === undefined ? malformed : { oldText, newText }) }],
    });
  }

  remove(file) {
    const absolute = path.resolve(file);
    const call = this.tool('delete', 'Delete File');
    const oldText = fs.readFileSync(absolute, 'utf8');
    fs.rmSync(absolute);
    call.complete({ content: [{ type: 'diff', path: absolute, oldText, newText: '' }] });
  }

  /** A result that is not nested counts as a cancellation. */
  async cursor(method, params) {
    const { result } = await this.request(`cursor/${method}`, params);
    return typeof result?.outcome === 'object' ? result.outcome : { outcome: 'cancelled' };
  }

  async todos(todos, merge = false) {
    const spelled = todos.map((todo) => ({ ...todo, status: `TODO_STATUS_${todo.status.toUpperCase()}` }));
    const call = this.tool('other', 'Update TODOs', { rawInput: { _toolName: 'updateTodos', todos: spelled } });
    call.complete();
    await this.cursor('update_todos', { toolCallId: call.toolCallId, todos, merge });
  }

  async plan({ name, todos = [], phases = [], ...rest }) {
    const call = this.tool('other', 'Create Plan', {
      title: `Create Plan: ${name}`,
      rawInput: { _toolName: 'createPlan', name, plan: rest.plan },
    });
    call.update({ content: [textBlock('Processing plan...')] });
    const entries = todos.map(({ content }) => ({ content, priority: 'medium', status: 'pending' }));
    this.update({ sessionUpdate: 'plan', entries });
    const outcome = await this.cursor('create_plan', {
      toolCallId: call.toolCallId,
      name,
      todos,
      phases,
      isProject: false,
      ...rest,
    });
    call.complete();
    return outcome;
  }

  async ask(title, questions) {
    const call = this.tool('think', 'Ask Question');
    const outcome = await this.cursor('ask_question', { toolCallId: call.toolCallId, title, questions });
    call.complete();
    return outcome;
  }

  /** `work` gets a turn of the subagent's own, which a client sees only if it has asked to. */
  async task({ description, prompt, model, durationMs }, work) {
    const { toolCallId, complete } = this.tool('other', `Task: ${description}`, {
      rawInput: { _toolName: 'task', prompt, description },
    });
    if (work && this.server.showsSubagents) {
      const subagentSessionId = randomUUID();
      const about = { subagentSessionId, _meta: { cursor: { toolCallId, agentId: subagentSessionId, model } } };
      this.update({
        sessionUpdate: 'subagent_spawned',
        name: 'generalPurpose',
        task: prompt,
        capabilities: {},
        ...about,
      });
      const state = await work(new Turn(this.server, [], subagentSessionId));
      this.update({ sessionUpdate: 'subagent_state_update', state: state ?? 'completed', ...about });
    }
    complete({ rawOutput: { durationMs, isBackground: false } });
    await this.cursor('task', {
      toolCallId,
      description,
      prompt,
      subagentType: 'unspecified',
      model,
      agentId: randomUUID(),
      durationMs,
    });
  }

  async image(description, filePath) {
    const call = this.tool('other', 'Generate Image');
    call.complete();
    await this.cursor('generate_image', { toolCallId: call.toolCallId, description, filePath });
  }
}

module.exports = { Turn, Cancelled };
