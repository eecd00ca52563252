const fs = require('node:fs');
const path = require('node:path');

/** A user who allows every set-up, and keeps what was asked and shown. */
function setUpUser(overrides) {
  const seen = { asked: [], output: '', stop: new AbortController().signal };
  return Object.assign(seen, {
    allows: async (setUp) => seen.asked.push(setUp.script?.text ?? setUp.commands.join('\n')) > 0,
    onOutput: (text) => (seen.output += text),
    ...overrides,
  });
}

function writeIn(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(folder, name);
    if (content === null) {
      fs.rmSync(file, { recursive: true });
    } else {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, content);
    }
  }
}

/** Makes the project a repository with these files in its first commit. */
function commitProject(app, files = {}, ...initOptions) {
  writeIn(app.profile.project, files);
  fs.writeFileSync(path.join(app.profile.home, '.gitconfig'), '[user]\nname=Test\nemail=test@example.test\n');
  app.git('init', '--quiet', '--initial-branch=main', ...initOptions);
  app.git('add', '.');
  app.git('commit', '--message', 'Start');
}

/** Starts a chat in a worktree, and returns what a test does there. */
async function enterWorktree(app, watcher = setUpUser()) {
  const chat = app.chats.activate(await app.core.starter.startLike(app.chat, watcher));
  const { worktrees } = app.core;
  const worktree = worktrees.of(chat);
  const file = (name) => path.join(worktree.folder, name);
  return {
    chat,
    worktree,
    file,
    read: (name) => fs.readFileSync(file(name), 'utf8'),
    has: (name) => fs.existsSync(file(name)),
    write: (files) => writeIn(worktree.folder, files),
    git: (...args) => String(app.git('-C', worktree.path, ...args)),
    apply: (resolution) => app.core.worktrees.apply(worktree, resolution),
    branch: (name, own = []) => app.core.worktrees.createBranch(worktree, { name, message: 'Work', own }),
    removalCost: () => app.core.worktrees.removalCostOf(worktree),
    remove: async () => app.core.worktrees.remove(worktree, await app.core.worktrees.removalCostOf(worktree)),
  };
}

/** Whatever our worktrees have on the disk, in git and on record. */
async function traces(app) {
  const namesIn = (...parts) => (fs.existsSync(path.join(...parts)) ? fs.readdirSync(path.join(...parts)) : []);
  const hasGit = app.profile.has('.git');
  return [
    ...namesIn(app.settings.worktreeFolder ?? path.join(app.profile.home, '.cursor-acp', 'worktrees')),
    ...namesIn(app.profile.project, '.git', 'worktrees'),
    ...namesIn(app.storage, 'worktrees'),
    ...(hasGit ? String(app.git('for-each-ref', 'refs/cursor-acp')).split('\n').filter(Boolean) : []),
  ];
}

module.exports = { commitProject, enterWorktree, setUpUser, traces, writeIn };
