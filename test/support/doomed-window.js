// A window that starts a turn, an undo or an Apply in a test's profile, and is killed once so many files hold a text.
// An unwritten Apply is killed just before its first file. One that makes a worktree is killed when that is checked out and not yet set up.
const fs = require('node:fs');
const { Headless } = require('./headless');
const { Profile } = require('./profile');
const { enterWorktree, setUpUser } = require('./worktrees');

const [root, work, text, count] = process.argv.slice(2);

async function main() {
  const app = new Headless(new Profile(root));
  await app.chats.restore();
  await app.chat.changes.settled();
  const names = fs.readdirSync(app.folder).filter((name) => name.startsWith('file '));
  const watch = () => {
    if (names.filter((name) => app.profile.read(name) === text).length >= Number(count))
      process.kill(process.pid, 'SIGKILL');
    setImmediate(watch);
  };
  watch();
  if (work === 'turn') app.chat.sendDraft('Doomed');
  else if (work === 'apply') await app.core.worktrees.apply(app.core.worktrees.of(app.chat));
  else if (work === 'unwritten apply') {
    app.attributors.of(app.folder).whileWriting = () => process.kill(process.pid, 'SIGKILL');
    await app.core.worktrees.apply(app.core.worktrees.of(app.chat));
  } else if (work === 'worktree')
    await enterWorktree(app, setUpUser({ allows: () => process.kill(process.pid, 'SIGKILL') }));
  else await app.undo();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
