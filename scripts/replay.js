// Plays a repository's commits as an agent's work, and checks what review makes of them against git.
// Usage: npm run replay -- <repository> [number of commits] [--only edits|commands|worktree]
const assert = require('node:assert/strict');
const { isUtf8 } = require('node:buffer');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { SharedFolder } = require('../test/support/shared-folder');
const { enterWorktree } = require('../test/support/worktrees');

/** Without commits between them, so many are played before each check. */
const RUN_LENGTH = 5;
/** Review counts no lines in a larger file. */
const MAX_TEXT_BYTES = 2 ** 20;
const LINK = '120000';
const SUBMODULE = '160000';

class Replay {
  app = new SharedFolder();
  counts = { checks: 0, files: 0, faults: 0 };

  /** `ownObjects` is a folder for the trees that all replays share. */
  constructor(source, ownObjects, how) {
    this.ownObjects = ownObjects;
    this.how = how;
    const { app } = this;
    fs.rmSync(app.folder, { recursive: true });
    fs.mkdirSync(app.folder);
    app.git('init', '--template=', '--initial-branch=main');
    this.objects = path.resolve(source, run(source, 'rev-parse', '--git-path', 'objects').trim());
    app.profile.write('.git/objects/info/alternates', `${this.objects}\n${ownObjects}\n`);
    // Trees are then compared byte for byte, whatever attributes the repository has had.
    app.profile.write('.git/info/attributes', '* -text -filter -ident !working-tree-encoding !diff\n');
  }

  git(...args) {
    return run(this.app.folder, '-c', 'user.name=Replay', '-c', 'user.email=replay@example.test', ...args);
  }

  /** The files that differ between two commits. */
  changes(from, to) {
    const rows = this.git('diff-tree', '-r', '-z', '--no-renames', from, to).matchAll(
      /:(\d+) (\d+) \w+ (\w+) \w\0([^\0]+)\0/g,
    );
    return [...rows].map(([, was, mode, id, name]) => ({ was, mode, id, name }));
  }

  blobs(ids) {
    const options = { cwd: this.app.folder, input: ids.map((id) => `${id}\n`).join(''), maxBuffer: Infinity };
    const output = execFileSync('git', ['cat-file', '--batch'], options);
    let end = -1;
    return new Map(
      ids.map((id) => {
        const start = output.indexOf('\n', end + 1) + 1;
        end = start + Number(output.toString('latin1', end + 1, start).split(' ')[2]);
        return [id, output.subarray(start, end)];
      }),
    );
  }

  /** The commit with only what review covers: no submodule, and no ignore rules. */
  plain(commit) {
    const env = {
      GIT_INDEX_FILE: path.join(this.app.profile.root, 'plain-index'),
      GIT_OBJECT_DIRECTORY: this.ownObjects,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: this.objects,
    };
    const git = (input, ...args) =>
      execFileSync('git', args, { cwd: this.app.folder, env: { ...process.env, ...env }, input, encoding: 'utf8' });
    git('', 'read-tree', commit);
    const left = this.git('ls-tree', '-r', '-z', commit)
      .split('\0')
      .filter((row) => row.startsWith(SUBMODULE) || /[\t/]\.gitignore$/.test(row));
    git(
      left.map((row) => `${row.slice(row.indexOf('\t') + 1)}\0`).join(''),
      'update-index',
      '--force-remove',
      '-z',
      '--stdin',
    );
    return git('', 'write-tree').trim();
  }

  /** Starts again with a new chat, on a commit of the tree. */
  async reset(tree) {
    const { app } = this;
    for (const chat of app.chats.all) await app.chats.close(chat);
    this.git('reset', '--hard', this.git('commit-tree', '-m', 'Start', tree).trim());
    this.git('clean', '-ffdx');
    const chat = app.chats.activate(app.chats.create());
    chat.identity.moveTo(app.folder);
    app.say(chat);
  }

  /** Text is edited, as far as an agent's tool can, and the rest is a command's work. */
  play(from, to) {
    const { app } = this;
    const changes = this.changes(from, to).sort((a, b) => Number(a.mode) - Number(b.mode));
    const blobs = this.blobs(changes.flatMap(({ mode, id }) => (Number(mode) === 0 ? [] : id)));
    return app.turn(async (chat) => {
      const others = [];
      for (const change of changes) {
        const { was, mode, id, name } = change;
        const bytes = Number(mode) === 0 ? null : blobs.get(id);
        const isPlain =
          [was, mode].every((one) => one === '100644' || Number(one) === 0) || (was === mode && was === '100755');
        const isText = !bytes || (isUtf8(bytes) && !bytes.includes(0));
        if (this.how === 'edits' && isPlain && isText && !isBlocked(app.folder, name)) app.edit(chat, name, bytes);
        else others.push({ ...change, bytes });
      }
      if (others.length > 0) await app.command(chat, () => others.forEach((one) => write(app.folder, one)));
    });
  }

  /** The tree of the files as they are on disk. */
  get onDisk() {
    const env = { ...process.env, GIT_INDEX_FILE: path.join(this.app.profile.root, 'disk-index') };
    execFileSync('git', ['add', '--all', '--force'], { cwd: this.app.folder, env });
    return execFileSync('git', ['write-tree'], { cwd: this.app.folder, env, encoding: 'utf8' }).trim();
  }

  assertTree(step, actual, wanted, refused = []) {
    assert.deepEqual(refused, [], `${step} refuses`);
    if (actual !== wanted) assert.fail(`${step} differs in ${this.changes(wanted, actual).map(({ name }) => name)}`);
  }

  async checkList(from, to) {
    const { app } = this;
    await app.listed();
    const listed = [...app.chat.changes.pending.values()];
    const changes = this.changes(from, to);
    const names = changes.map(({ name }) => name);
    const ends = new Set(listed.flatMap((file) => [file.path, file.from ?? file.path]));
    // A name that one file has left and another has taken may hold what it held before.
    const isUnchanged = (name) =>
      !names.includes(name) && listed.some((file) => file.from && [file.path, file.from].includes(name));
    assert.deepEqual([...ends].filter((name) => !isUnchanged(name)).sort(), names.sort(), 'the list');
    assert.deepEqual(
      listed.filter(({ parts }) => parts.some(({ author }) => author === 'unknown')),
      [],
      'the authors',
    );
    const links = new Set(changes.flatMap(({ was, mode, name }) => ([was, mode].includes(LINK) ? name : [])));
    const rows = this.git('diff-tree', '-r', '-z', '--no-renames', '--numstat', from, to).matchAll(
      /(\d+)\t(\d+)\t([^\0]+)\0/g,
    );
    for (const [, added, removed, name] of rows) {
      const file = app.chat.changes.pending.get(name);
      if (!file || file.from || file.only || links.has(name)) continue;
      const sides = [
        await app.chat.changes.original(name),
        app.profile.has(name) ? fs.readFileSync(app.profile.file(name)) : undefined,
      ];
      // The editor ends a line at a lone CR too, and a link has no lines.
      const isCounted = sides.every((bytes) => !bytes || (bytes.length <= MAX_TEXT_BYTES && !/\r(?!\n)/.test(bytes)));

      if (isCounted)
        assert.deepEqual([file.added, file.removed], [Number(added), Number(removed)], `the counts of ${name}`);
    }
    this.counts.files += names.length;
  }

  async check(from, to) {
    const { app } = this;
    const { changes } = app.chat;
    await this.checkList(from, to);
    const { undoId, refused } = await app.undo();
    this.assertTree('Undo', this.onDisk, from, refused);
    const redone = undoId && (await changes.redo(undoId));
    this.assertTree('Redo', this.onDisk, to, redone?.refused);
    const staged = await changes.stage(['edit', 'command']);
    this.assertTree('Stage', this.git('write-tree').trim(), to, staged.refused);
    this.git('commit', '--allow-empty', '-m', 'Work');
    assert.deepEqual(await app.listed(), {}, 'the list after a commit');
  }

  /** The work is done in a worktree, and applied. */
  async checkApply(from, to) {
    const { app } = this;
    await this.reset(from);
    const there = await enterWorktree(app);
    there.git('read-tree', '--reset', '-u', to);
    const { left } = await there.apply();
    this.assertTree('Apply', this.onDisk, to, left);
    await there.remove();
  }

  /** A fault is reported, and the replay goes on from `to`. */
  async attempt(label, to, task) {
    this.counts.checks++;
    try {
      await task();
    } catch (error) {
      this.counts.faults++;
      console.log(`${label}: ${error.message} ${JSON.stringify(error.actual ?? error.stack).slice(0, 600)}`);
      await this.reset(to);
    }
  }
}

function run(cwd, ...args) {
  return execFileSync('git', args, { cwd, encoding: 'utf8', maxBuffer: Infinity, stdio: 'pipe' });
}

/** A folder stands at its name, or a file at that of one of its folders. */
function isBlocked(folder, name) {
  const isFolder = (some) =>
    fs.existsSync(path.join(folder, some)) && fs.lstatSync(path.join(folder, some)).isDirectory();
  const parents = [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
  return isFolder(name) || parents.some((parent) => fs.existsSync(path.join(folder, parent)) && !isFolder(parent));
}

function write(folder, { name, mode, bytes }) {
  const file = path.join(folder, name);
  if (!bytes || mode === LINK || fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() === false)
    fs.rmSync(file, { recursive: true, force: true });
  if (!bytes) return;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  if (mode === LINK) return fs.symlinkSync(bytes, file);
  fs.writeFileSync(file, bytes);
  fs.chmodSync(file, parseInt(mode, 8) & 0o777);
}

const WAYS = {
  'edits, each committed': { how: 'edits', every: 1 },
  'commands, each committed': { how: 'commands', every: 1 },
  [`edits, ${RUN_LENGTH} at a time`]: { how: 'edits', every: RUN_LENGTH },
  [`commands, ${RUN_LENGTH} at a time`]: { how: 'commands', every: RUN_LENGTH },
  [`a worktree, ${RUN_LENGTH} at a time`]: { how: 'worktree', every: RUN_LENGTH },
};

async function main() {
  const { positionals, values } = parseArgs({ allowPositionals: true, options: { only: { type: 'string' } } });
  const [given, count = '500'] = positionals;
  if (!given || !(Number(count) > 0))
    throw new Error('Usage: npm run replay -- <repository> [number of commits] [--only edits|commands|worktree]');
  const source = path.resolve(process.env.INIT_CWD ?? '.', given);
  const commits = run(source, 'rev-list', '--first-parent', '--reverse', `--max-count=${Number(count) + 1}`, 'HEAD')
    .trim()
    .split('\n');
  const objects = fs.mkdtempSync(path.join(os.tmpdir(), 'cursor-acp-replay-'));
  process.on('exit', () => fs.rmSync(objects, { recursive: true }));
  let trees;
  for (const [way, { how, every }] of Object.entries(WAYS)) {
    if (how !== (values.only ?? how)) continue;
    const replay = new Replay(source, objects, how);
    try {
      trees ??= commits.map((commit) => replay.plain(commit));
      await replay.reset(trees[0]);
      for (let start = 0; start < trees.length - 1; start += every) {
        const end = Math.min(start + every, trees.length - 1);
        await replay.attempt(`${way}, ${commits[end].slice(0, 10)}`, trees[end], async () => {
          if (how === 'worktree') return replay.checkApply(trees[start], trees[end]);
          for (let next = start; next < end; next++) await replay.play(trees[next], trees[next + 1]);
          return replay.check(trees[start], trees[end]);
        });
      }
    } finally {
      await replay.app.dispose();
    }
    const { checks, files, faults } = replay.counts;
    console.log(
      `${commits.length - 1} commits as ${way}: ${checks - faults} of ${checks} exact${files ? `, ${files} files` : ''}`,
    );
    if (faults > 0) process.exitCode = 1;
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
