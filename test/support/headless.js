const { execFileSync } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs/promises');
const path = require('node:path');
const { createCore } = require('../../src/core');
const { isBusy } = require('../../src/model/status/status');
const { Profile } = require('./profile');
const { eventually, until } = require('./until');

/** Encodings and unsaved text are the editor's part, which test/host covers. */
const plainFiles = {
  read: async (file) => ({ saved: await fs.readFile(file, 'utf8') }),
  write: (file, text) => fs.writeFile(file, text),
};

/** All that lies below the editor, against the scripted agent. */
class Headless {
  settings = {};
  otherFolders = [];
  credentials = {};
  secrets = {};
  verdicts = new Map();
  approvedEndpoints = [];
  logged = [];
  isTracing = true;
  unsavable = [];
  problems = [];
  offersTools = false;
  /** An editor without language servers. */
  language = {
    problems: () => this.problems,
    openFiles: () => this.language.watchedFiles(),
    watchedFiles: () => [],
    usesOf: async () => [],
    check: async (unchecked) => ({ problems: this.problems, unchecked }),
    symbols: async () => [],
    find: async () => [],
  };
  /** An editor without symbols or terminals. */
  context = {
    searchRulesFor: () => ({ excludes: [], usesIgnoreFiles: true }),
    allFilesIn: async () => [],
    onFilesChange: () => ({ dispose() {} }),
    symbols: async () => [],
    lastCommand: () => Promise.reject(new Error('No terminal is open.')),
  };
  gitPaths = [];
  windows = [];
  idleMs = 0;
  patience = { silenceMs: 60_000, stopMs: 5000, questionMs: 50_000, aftermathMs: 2000 };

  runLimits = { rounds: 5, ms: 600_000 };

  constructor(profile = Profile.create(), answerTimeoutMs = 15_000) {
    this.answerTimeoutMs = answerTimeoutMs;
    this.profile = profile;
    this.stage = this.profile.stage;
    this.folder = this.profile.project;
    this.machine = { platform: process.platform, home: this.profile.home, env: this.profile.env };
    this.storage = path.join(this.profile.root, 'storage');
    this.chats = this.newWindow();
  }

  /** Returns its chats. The other parts of the app are those of the window that was opened last. */
  newWindow() {
    const write = (line) => this.logged.push(line);
    const ports = {
      version: '0.0.0',
      log: { info: write, warn: write, error: write, trace: (line) => this.isTracing && write(line()) },
      storage: this.storage,
      machine: () => this.machine,
      settings: {
        launch: () => this.settings,
        defaultAgent: () => this.settings.defaultAgent,
        idleMs: () => this.idleMs,
        offersTools: () => this.offersTools,
        copiesIgnoredFiles: () => this.settings.copyIgnoredFiles !== false,
        worktreeRoot: () => this.settings.worktreeFolder ?? '',
        gitPaths: () => this.gitPaths,
      },
      workspace: {
        id: 'workspace',
        folders: () => [this.folder, ...this.otherFolders].filter(Boolean),
        currentFolder: () => this.folder,
        saveFiles: async () => this.unsavable,
      },
      files: plainFiles,
      decode: async (bytes) => new TextDecoder().decode(bytes),
      unsaved: { read: async () => undefined, save: async () => true },
      language: this.language,
      context: this.context,
      agentSecrets: async () =>
        Object.entries(this.secrets).flatMap(([agent, variables]) =>
          Object.entries(variables).map(([variable, value]) => ({ agent, variable, value })),
        ),
      runInTerminal: () => Promise.reject(new Error('There is no terminal.')),
    };
    const credentials = {
      read: async () => this.credentials,
      isApproved: (endpoint) => this.approvedEndpoints.includes(endpoint),
      approve: async (endpoint) => void this.approvedEndpoints.push(endpoint),
    };
    const limits = { answerTimeoutMs: this.answerTimeoutMs, patience: this.patience, runLimits: this.runLimits };
    const {
      parts: core,
      features,
      cursorSetup,
      dispose,
    } = createCore(ports, { credentials, projectVerdicts: this.verdicts }, limits);
    Object.assign(this, { features, cursorSetup });
    const { services, store, attributors, history, pruner } = core;
    Object.assign(this, { core, services, store, attributors, history, pruner });
    this.windows.push({ ...core, dispose });
    return core.chats;
  }

  /** Closes the window and opens another. Returns what could not be restored. */
  async reload(whileClosed) {
    await this.chats.dispose();
    await whileClosed?.();
    this.chats = this.newWindow();
    const problems = await this.chats.restore();
    await Promise.all(this.chats.all.map(({ changes }) => changes.settled()));
    return problems;
  }

  /** The path of one of the active chat's files. */
  stored(name = '', id = this.chat.id) {
    return path.join(this.storage, 'chats', id, name);
  }

  get chat() {
    return this.chats.activeOrNew();
  }

  get status() {
    return this.chat.status;
  }

  /** Of one kind, or all but the line that ends each turn. */
  entries(kind) {
    const { entries } = this.chat.timeline.state.range();
    return entries.filter((entry) => (kind ? entry.kind === kind : entry.kind !== 'end'));
  }

  texts(kind) {
    return this.entries(kind).map(({ text }) => text);
  }

  /** Sends a prompt that the agent answers with `script`, and returns the prompt. */
  start(script, argument) {
    const text = `Prompt ${randomUUID()}`;
    this.stage.script(text, script, argument);
    this.chat.sendDraft(text);
    return text;
  }

  async run(script, argument) {
    const text = this.start(script, argument);
    await this.idle();
    return text;
  }

  idle() {
    return until(() => !isBusy(this.status.conversation) && !this.status.conversation.connecting);
  }

  /** Tells the conversation what the user has done. */
  act(type, rest) {
    this.chat.conversation.dispatch({ type, ...rest });
  }

  /** Does what a button of the active chat's page does. */
  click(type, rest) {
    return this.features.conversations.act(this.chat, { type, ...rest });
  }

  /** Asks what the active chat's page can ask. */
  ask(query) {
    return new Promise((resolve) => {
      const post = (message) => message.type === 'reply' && (page.dispose(), resolve(message.reply));
      const page = this.features.conversations.openPage(this.chat, { post });
      page.receive({ type: 'ready' });
      page.receive({ type: 'query', chatId: this.chat.id, queryId: 1, query });
    });
  }

  get shownTodos() {
    const { proposed, agreed } = this.status.todos;
    return (proposed ?? agreed).map(({ content }) => content);
  }

  git(...args) {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.test'];
    return execFileSync('git', [...identity, ...args], {
      cwd: this.profile.project,
      env: this.profile.env,
      stdio: 'pipe',
    });
  }

  /** The authors of each change that awaits review. */
  get pending() {
    const files = [...this.chat.changes.pending.values()];
    return Object.fromEntries(
      files.map(({ path, from, parts }) => [
        from ? `${from} → ${path}` : path,
        parts.map(({ author }) => author).join(),
      ]),
    );
  }

  /** The same after a look at the disk and at git, as the editor takes every second. */
  async listed() {
    await this.chat.changes.list.refresh();
    return this.pending;
  }

  /** Every author's changes to some files, or to all. */
  undo(names = [...this.chat.changes.pending.keys()]) {
    return this.chat.changes.undo(names.map((path) => ({ path })));
  }

  /** As Undo All Changes does by default. */
  undoEdits() {
    return this.chat.changes.undo([...this.chat.changes.pending.keys()].map((path) => ({ path, sources: ['edit'] })));
  }

  rewind(id, files, lost) {
    return this.chat.rewinds.rewind(id, { files, lost, conversation: false });
  }

  decision(nth = 0) {
    return until(() => this.status.decisions.pending[nth]);
  }

  async choose(optionId) {
    this.chat.decisions.answerPermission((await this.decision()).id, optionId);
  }

  async dispose() {
    await Promise.all(this.windows.map((core) => core.dispose()));
    try {
      this.stage.assertProtocolKept();
    } finally {
      // Windows keeps a folder in which a program is still ending, and rmSync does not try that again.
      await eventually(() => this.profile.remove());
    }
  }
}

/** `it`, for a test that takes a Headless of its own. */
function chatTest(title, test) {
  it(title, async () => {
    const app = new Headless();
    try {
      await test(app);
    } catch (error) {
      // A wait that has run out does not say why.
      console.error(`The log of "${title}" ended with:\n${app.logged.slice(-8).join('\n').slice(-3000)}`);
      throw error;
    } finally {
      await app.dispose();
    }
  });
}

module.exports = { Headless, chatTest };
