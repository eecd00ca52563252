const { randomUUID } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { toFileDiff } = require('../../src/agent/tool-calls/diffs');
const { Headless } = require('./headless');

/** A repository in which two chats and a user work. Their calls are put into the chats directly, which is quicker than an agent. */
class SharedFolder extends Headless {
  constructor(profile) {
    super(profile);
    // Its commands leave nothing running, so what follows one is the user's.
    this.patience.aftermathMs = 0;
  }

  /** Each file's lines or its whole content, by name. */
  async open(files) {
    fs.rmSync(this.folder, { recursive: true });
    fs.mkdirSync(this.folder);
    for (const [name, lines] of Object.entries(files)) this.write(name, lines);
    this.git('init', '--template=', '-b', 'main');
    this.git('add', '.');
    this.git('commit', '--allow-empty', '-m', 'First');
    this.git('branch', 'other');
    this.ids = [0, 1].map(() => {
      const chat = this.chats.create();
      chat.identity.moveTo(this.folder);
      this.say(chat);
      return this.chats.activate(chat).id;
    });
    await this.chats.flush();
  }

  get names() {
    return fs
      .readdirSync(this.folder)
      .filter((name) => !name.startsWith('.'))
      .sort();
  }

  get files() {
    return steadily(() => Object.fromEntries(this.names.map((name) => [name, this.profile.read(name)])));
  }

  /** Takes lines, the whole content, or null for no file. */
  write(name, content) {
    if (content === null) fs.rmSync(this.profile.file(name));
    else this.profile.write(name, Array.isArray(content) ? content.map((line) => `${line}\n`).join('') : content);
  }

  writeAll(files) {
    for (const [name, content] of Object.entries(files)) this.write(name, content);
  }

  commit() {
    this.git('add', '.');
    this.git('commit', '--allow-empty', '-m', 'Work');
  }

  /** The text of each file in git's index. */
  get staged() {
    const folder = fs.mkdtempSync(path.join(this.profile.root, 'staged-'));
    this.git('-c', 'core.autocrlf=false', 'checkout-index', '--all', `--prefix=../${path.basename(folder)}/`);
    const names = fs.readdirSync(folder).filter((name) => !name.startsWith('.'));
    return Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(folder, name), 'utf8')]));
  }

  nth(index) {
    return this.chats.get(this.ids[index]);
  }

  say(chat) {
    const id = randomUUID();
    chat.timeline.put({ id, kind: 'user', text: 'Go on', attachments: [] });
    return id;
  }

  beginTurn(chat) {
    return chat.changes.tracker.begin(this.say(chat), new AbortController().signal, chat.changes.settled());
  }

  /** A turn of the active chat that edits some files, or that does whatever a function does. */
  async turn(work) {
    const { chat } = this;
    await this.beginTurn(chat);
    if (typeof work === 'function') await work(chat);
    else for (const [name, content] of Object.entries(work)) this.edit(chat, name, content);
    await chat.changes.tracker.end();
  }

  edit(chat, name, content) {
    const [file, toolKind] = [this.profile.file(name), content === null ? 'delete' : 'edit'];
    const read = () => (this.profile.has(name) ? this.profile.read(name) : undefined);
    const oldText = read();
    const complete = this.call(chat, { toolKind, locations: [{ path: file }] });
    this.write(name, content);
    complete({ diffs: [toFileDiff({ path: file, oldText, newText: read() ?? '' }, toolKind)] });
  }

  /** As one that the user has allowed, and that is over before anything else happens. */
  async command(chat, work) {
    await this.attributors.of(this.folder).scan();
    const complete = this.call(chat, { toolKind: 'execute', command: 'work' });
    work();
    complete();
    await this.attributors.of(this.folder).scan();
  }

  call(chat, fields) {
    const call = {
      id: randomUUID(),
      kind: 'tool',
      title: 'Call',
      status: 'running',
      diffs: [],
      locations: [],
      ...fields,
    };
    chat.timeline.put(call);
    return (result) => chat.timeline.put({ ...call, status: 'completed', ...result });
  }

  async reopen(whileClosed) {
    await this.reload(whileClosed);
    for (const id of this.ids) await this.chats.activate(await this.chats.load(id)).changes.settled();
  }

  /** Returns a function that reopens the window on what a kill at this moment would have left. */
  freeze() {
    const [stored, files] = [steadily(() => filesUnder(this.storage)), this.files];
    return () =>
      this.reopen(async () => {
        await this.attributors.of(this.folder).scan();
        fs.rmSync(this.storage, { recursive: true });
        for (const [file, bytes] of stored) {
          fs.mkdirSync(path.dirname(file), { recursive: true });
          if (path.basename(file) !== 'lock') fs.writeFileSync(file, bytes);
        }
        for (const name of this.names) if (!(name in files)) fs.rmSync(this.profile.file(name));
        for (const [name, text] of Object.entries(files)) if (this.files[name] !== text) this.profile.write(name, text);
      });
  }
}

function filesUnder(folder) {
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return entries.map((entry) => path.join(entry.parentPath, entry.name)).map((file) => [file, fs.readFileSync(file)]);
}

/** Reads again if a write that was under way has taken a file away. */
function steadily(read) {
  try {
    return read();
  } catch (error) {
    if (error.code === 'ENOENT' && error.syscall === 'open') return steadily(read);
    throw error;
  }
}

/** `it`, for a test that takes a SharedFolder of its own. */
function folderTest(title, test) {
  it(title, async () => {
    const app = new SharedFolder();
    try {
      await test(app);
    } finally {
      await app.dispose();
    }
  });
}

module.exports = { SharedFolder, folderTest };
