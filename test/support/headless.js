const { execFileSync } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const fs = require('node:fs/promises');
const path = require('node:path');
const { Launcher } = require('../../src/agent/launch/launcher');
const { Redactor } = require('../../src/base/redactor');
const { Chats } = require('../../src/chat/chats');
const { History } = require('../../src/chat/history');
const { ChatStore } = require('../../src/chat/store/chat-store');
const { Snapshots } = require('../../src/checkout/snapshots');
const { FileLister } = require('../../src/files/file-lister');
const { Git } = require('../../src/files/git');
const { Profile } = require('./profile');
const { until } = require('./until');

/** Encodings and unsaved text are the editor's part, which test/host covers. */
const plainFiles = {
  read: async (file) => ({ saved: await fs.readFile(file, 'utf8') }),
  write: (file, text) => fs.writeFile(file, text),
};

/** All that lies below the editor, against the scripted agent. */
class Headless {
  settings = {};
  credentials = {};
  secrets = {};
  verdicts = new Map();
  approvedEndpoints = [];
  logged = [];
  unsavable = [];
  windows = [];
  idleMs = 0;
  patience = { silenceMs: 60_000, stopMs: 5000 };

  constructor() {
    this.profile = Profile.create();
    this.stage = this.profile.stage;
    this.folder = this.profile.project;
    this.machine = { platform: process.platform, home: this.profile.home, env: this.profile.env };
    const redactor = new Redactor();
    const write = (line) => this.logged.push(redactor.forSharing.text(line));
    const log = { info: write, warn: write, error: write, trace: (line) => write(line()) };
    this.services = { log, redactor, files: plainFiles, version: '0.0.0', answerTimeoutMs: 15_000 };
    const credentials = {
      read: async () => (Object.values(this.credentials).forEach((secret) => redactor.add(secret)), this.credentials),
      isApproved: (endpoint) => this.approvedEndpoints.includes(endpoint),
    };
    this.launcher = new Launcher(
      {
        machine: () => this.machine,
        settings: () => this.settings,
        credentials,
        secretsOf: async (name) => this.secrets[name] ?? {},
        projectVerdicts: this.verdicts,
      },
      this.services,
    );
    this.storage = path.join(this.profile.root, 'storage');
    this.store = new ChatStore(this.storage);
    this.chats = this.newWindow();
  }

  newWindow() {
    const git = new Git(() => this.machine);
    this.snapshots = new Snapshots(this.storage, git, new FileLister(git, path.join(this.storage, 'empty')));
    const chats = new Chats({
      snapshots: this.snapshots,
      unsaved: { read: async () => undefined, save: async () => true },
      store: this.store,
      workspaceId: 'workspace',
      hasFolder: (folder) => folder === this.folder,
      idleMs: () => this.idleMs,
      services: this.services,
      launcher: this.launcher,
      saveFiles: async () => this.unsavable,
      patience: this.patience,
      defaults: () => ({ agentName: this.settings.defaultAgent ?? 'Cursor', folder: this.folder }),
    });
    this.windows.push(chats);
    return chats;
  }

  /** Closes the window and opens another. Returns what could not be restored. */
  async reload(whileClosed) {
    await this.chats.dispose();
    await whileClosed?.();
    this.chats = this.newWindow();
    return this.chats.restore();
  }

  get history() {
    return new History(this.chats, this.store, this.services.redactor, this.launcher);
  }

  /** The path of one of the active chat's files. */
  stored(name = '', id = this.chat.id) {
    return path.join(this.storage, 'chats', id, name);
  }

  get chat() {
    return this.chats.active;
  }

  get status() {
    return this.chat.status;
  }

  entries(kind) {
    return this.chat.timeline.state.range().entries.filter((entry) => !kind || entry.kind === kind);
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
    return until(() => this.status.phase === 'idle' && !this.status.connecting);
  }

  git(...args) {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.test'];
    return execFileSync('git', [...identity, ...args], {
      cwd: this.profile.project,
      env: this.profile.env,
      stdio: 'pipe',
    });
  }

  /** The origin of each change that awaits review. */
  get pending() {
    return Object.fromEntries([...this.chat.changes.ledger.pending].map(([name, { origin }]) => [name, origin]));
  }

  undo(names = Object.keys(this.pending)) {
    return this.chat.changes.restore((review) => review.undo(names));
  }

  decision(nth = 0) {
    return until(() => this.status.decisions[nth]);
  }

  async choose(optionId) {
    this.chat.decisions.answerPermission((await this.decision()).id, optionId);
  }

  async dispose() {
    await Promise.all(this.windows.map((chats) => chats.dispose()));
    try {
      this.stage.assertProtocolKept();
    } finally {
      this.profile.remove();
    }
  }
}

/** `it`, for a test that takes a Headless of its own. */
function chatTest(title, test) {
  it(title, async () => {
    const app = new Headless();
    try {
      await test(app);
    } finally {
      await app.dispose();
    }
  });
}

module.exports = { Headless, chatTest };
