// A window that starts a turn or an undo in a test's profile, and is killed once so many files hold a text.
const fs = require('node:fs');
const { Headless } = require('./headless');
const { Profile } = require('./profile');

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
  else await app.undo();
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
