const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: delay } = require('node:timers/promises');

/** The folder through which a test directs the scripted agent, as the agent sees it. */
class Backstage {
  constructor(folder) {
    this.folder = folder;
  }

  get behaviour() {
    return this.read('behaviour') ?? {};
  }

  get signedIn() {
    return this.read('login') === true;
  }

  signIn() {
    this.write('login', true);
  }

  /** The script for the longest known start of a prompt. */
  scriptFor(text) {
    const [, script] =
      Object.entries(this.read('scripts') ?? {})
        .sort(([a], [b]) => b.length - a.length)
        .find(([start]) => text.startsWith(start)) ?? [];
    return script && ((turn) => new Function(`return ${script.source}`)()(turn, script.argument));
  }

  record(event) {
    fs.appendFileSync(path.join(this.folder, 'journal.jsonl'), `${JSON.stringify({ pid: process.pid, ...event })}\n`);
  }

  async gate(name) {
    while (!this.read(`gate-${name}`)) await delay(10);
  }

  sessions() {
    const names = fs.readdirSync(this.folder).filter((name) => /^session-.*\.json$/.test(name));
    return names.map((name) => this.read(path.basename(name, '.json')));
  }

  read(name) {
    const file = path.join(this.folder, `${name}.json`);
    return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : undefined;
  }

  /** By renaming, because the other side may be reading. */
  write(name, value) {
    const draft = path.join(this.folder, `${process.pid}.draft`);
    fs.writeFileSync(draft, JSON.stringify(value));
    // Windows refuses while the other side reads the file.
    for (const end = Date.now() + 5000; ;) {
      try {
        return fs.renameSync(draft, path.join(this.folder, `${name}.json`));
      } catch (error) {
        if (error.code !== 'EPERM' || Date.now() > end) throw error;
      }
    }
  }
}

module.exports = { Backstage };
