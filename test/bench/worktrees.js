// How long a chat in a worktree takes, beside git's own command. Times are elapsed.
const path = require('node:path');
const { Headless } = require('../support/headless');
const { enterWorktree } = require('../support/worktrees');
const { medians, report, timed } = require('./report');
const { gitIn, nameOf, plantTree } = require('./tree');

const FILES = 10_000;
const UNCOMMITTED = 20;

async function benchWorktrees() {
  const app = new Headless();
  app.isTracing = false;
  try {
    await plantTree(app.profile, FILES);
    for (let nth = 0; nth < UNCOMMITTED; nth++) app.profile.write(nth % 2 ? nameOf(nth) : `new-${nth}.ts`, 'Mine\n');
    const figures = await medians(async (run) => {
      const git = await timed(() =>
        gitIn(app.profile, 'worktree', 'add', '--detach', path.join(app.profile.root, `plain-${run}`)),
      );
      const opened = await timed(() => enterWorktree(app));
      const ready = opened + (await timed(() => app.chat.connect()));
      const snapshot = await timed(() => app.attributors.of(app.status.identity.folder).scan());
      return { git, opened, ready, snapshot };
    });
    report('10,000 files: git worktree add', figures.git, 'ms');
    report('a chat in a worktree is open', figures.opened, 'ms');
    report('and its agent is ready', figures.ready, 'ms', 2 * figures.git);
    report('its first snapshot', figures.snapshot, 'ms');
  } finally {
    await app.dispose();
  }
}

module.exports = { benchWorktrees };
