const { randomUUID } = require('node:crypto');
const { setTimeout: delay } = require('node:timers/promises');
const { demo } = require('./demo');
const { McpClient } = require('./mcp-client');
const { Options } = require('./options');
const { Cancelled, Turn } = require('./turn');
const { RpcError, Wire } = require('./wire');

const never = new Promise(() => {});
const COMMANDS = [
  { name: 'simplify', description: 'Simplify the changed code' },
  { name: 'review', description: 'Review the working tree' },
];

/** The agent's side of ACP, for one session. */
class Server {
  constructor(stage) {
    this.stage = stage;
    this.options = new Options(stage);
    // A running CLI does not notice a login made elsewhere.
    this.signedIn = !stage.behaviour.signedOut || stage.signedIn;
    this.wire = new Wire(
      (event) => stage.record(event),
      (method, params) => this.#handle(method, params),
    );
  }

  update(update, sessionId = this.session.sessionId) {
    this.wire.notify('session/update', { sessionId, update });
  }

  #handle(method, params) {
    if (this.stage.behaviour.silentOn === method) return never;
    if (!this[method]) throw new RpcError(-32601, `Method not found: ${method}`);
    return this[method](params);
  }

  initialize({ clientCapabilities: { _meta, session } }) {
    const { protocolVersion = 1, otherVendor, promptCapabilities, offers = [], agentInfo } = this.stage.behaviour;
    this.options.parameterized = _meta?.parameterizedModelPicker === true;
    this.options.hasSwitch = this.stage.behaviour.hasSwitch && session?.configOptions?.boolean;
    this.showsSubagents = _meta?.subagents === true;
    return {
      protocolVersion,
      agentInfo,
      agentCapabilities: {
        loadSession: !this.stage.behaviour.cannotLoad,
        mcpCapabilities: { http: !this.stage.behaviour.takesNoServers, sse: true },
        promptCapabilities: promptCapabilities ?? { audio: false, embeddedContext: false, image: true },
        sessionCapabilities: Object.fromEntries(['list', ...offers].map((name) => [name, {}])),
        auth: otherVendor && { logout: {}, status: this.stage.behaviour.tellsSignIn ? {} : undefined },
      },
      authMethods: [
        otherVendor ? { id: 'other_login', name: 'Other Login' } : { id: 'cursor_login', name: 'Cursor Login' },
        ...(otherVendor
          ? [
              {
                id: 'tui',
                name: 'Log In by Terminal',
                type: 'terminal',
                args: ['login'],
                env: { SCRIPTED_MARK: 'tui' },
              },
            ]
          : []),
      ],
    };
  }

  authenticate() {
    const { browserLogin = 'succeeds' } = this.stage.behaviour;
    if (browserLogin === 'fails')
      throw new RpcError(-32602, 'Invalid params', { message: 'Failed to open browser for login.' });
    if (browserLogin === 'succeeds') {
      this.stage.signIn();
      this.signedIn = true;
    }
    return {};
  }

  'auth/status'() {
    const accounts = [
      { label: 'Team Plan', email: 'someone@example.test', active: true },
      { label: 'Old Key', active: false },
    ];
    if (this.signedIn) return { state: 'authenticated', accounts };
    void this.stage.gate('sign-in').then(() => {
      this.signedIn = true;
      this.wire.notify('auth/status_update', { state: 'authenticated', accounts });
    });
    return { state: 'unauthenticated' };
  }

  'session/set_title'({ title }) {
    if (title === 'Refused') throw new RpcError(-32602, 'Invalid params');
    return { title: title.slice(0, 12) };
  }

  async 'session/new'({ cwd, mcpServers }) {
    this.#requireCredentials();
    await this.#connect(mcpServers);
    this.#open({ sessionId: randomUUID(), cwd, history: [] });
    return { sessionId: this.session.sessionId, ...this.options.sessionSettings };
  }

  async 'session/load'({ sessionId, cwd, mcpServers }) {
    this.#requireCredentials();
    await this.#connect(mcpServers);
    const { replay = 'all', replayPauseMs, repliesFirst } = this.stage.behaviour;
    const stored = this.stage.read(`session-${sessionId}`);
    if (!stored || replay === 'fails')
      throw new RpcError(-32602, 'Invalid params', { message: `Session "${sessionId}" not found` });
    this.#open({ ...stored, cwd });
    const history = { all: [...stored.history], part: stored.history.slice(-1), none: [] }[replay];
    const send = async () => {
      for (const update of history) {
        if (replayPauseMs) await delay(replayPauseMs);
        this.update(update.toolCallId ? { ...update, toolCallId: `replay-${update.toolCallId}` } : update);
      }
    };
    this.replayed = send();
    if (!repliesFirst) await this.replayed;
    return this.options.sessionSettings;
  }

  'session/resume'({ sessionId, cwd }) {
    this.#open({ ...this.stage.read(`session-${sessionId}`), cwd });
    return this.options.sessionSettings;
  }

  'session/close'() {
    return {};
  }

  'session/delete'() {
    return {};
  }

  logout() {
    this.stage.write('login', false);
    return {};
  }

  'session/list'({ cwd }) {
    this.#requireCredentials();
    const sessions = this.stage.sessions().filter((session) => !cwd || session.cwd === cwd);
    return { sessions: sessions.map((session) => ({ ...session, history: undefined })) };
  }

  async 'session/set_config_option'({ configId, value }) {
    if (this.stage.behaviour.optionGate) await this.stage.gate(this.stage.behaviour.optionGate);
    this.options.set(configId, value);
    if (configId === 'mode') this.update({ sessionUpdate: 'current_mode_update', currentModeId: value });
    return { configOptions: this.options.configOptions };
  }

  'session/set_mode'({ modeId }) {
    this.options.set('mode', modeId);
    return {};
  }

  'session/set_model'({ modelId }) {
    this.options.set('model', modelId);
    return {};
  }

  'session/cancel'() {
    if (!this.stage.behaviour.ignoresCancel) this.turn?.cancel();
  }

  async 'session/prompt'({ prompt }) {
    if (this.stage.behaviour.repliesFirst) await this.replayed;
    this.turn?.cancel();
    const turn = (this.turn = new Turn(this, prompt));
    this.session.history.push({ sessionUpdate: 'user_message_chunk', content: { type: 'text', text: turn.text } });
    this.#save();
    try {
      const script = this.stage.scriptFor(turn.text) ?? demo;
      return { stopReason: (await Promise.race([script(turn), turn.cancelled])) ?? 'end_turn' };
    } catch (error) {
      if (error instanceof Cancelled) return { stopReason: 'cancelled' };
      throw error;
    } finally {
      this.#save();
    }
  }

  #save() {
    this.stage.write(`session-${this.session.sessionId}`, { ...this.session, updatedAt: new Date().toISOString() });
  }

  #open(session) {
    this.session = session;
    setTimeout(async () => {
      if (this.stage.behaviour.commandsGate) await this.stage.gate(this.stage.behaviour.commandsGate);
      this.update({ sessionUpdate: 'available_commands_update', availableCommands: COMMANDS });
    });
  }

  async #connect([server]) {
    this.mcp = server && new McpClient(server);
    if (this.stage.behaviour.connectsToTools) await this.mcp?.initialize();
  }

  #requireCredentials() {
    const credential = process.env.CURSOR_API_KEY ?? process.env.CURSOR_AUTH_TOKEN;
    if (credential?.startsWith('invalid'))
      throw new RpcError(-32603, 'Internal error', { message: 'Failed to initialize session services' });
    if (!credential && !this.signedIn)
      throw new RpcError(-32000, 'Authentication required', { message: "Please run 'agent login' first." });
  }
}

module.exports = { Server };
