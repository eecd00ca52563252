// What snapshots cost, beside tar and git on the same tree.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { Profile } = require('../support/profile');
const { apart } = require('./apart');
const { cost, usageOf } = require('./meters');
const { medians, report } = require('./report');
const { FILE_BYTES, gitIn, plantTree } = require('./tree');

const KB = 2 ** 10;
const MB = 2 ** 20;
const TURNS = 50;

async function benchTree(profile, count) {
  const row = (name, ...figures) => report(`${count.toLocaleString('en')} files: ${name}`, ...figures);
  const { root, project, env } = profile;
  const storage = path.join(root, 'storage');
  const place = { project, storage, env };
  const [snapshots, chat] = [await apart('snapshot-jobs', root), await apart('chat-jobs', root)];
  const repeats = Math.ceil(100_000 / count);
  const added = await plantTree(profile, count);

  const tar = () => execFileSync('tar', ['-cf', path.join(root, 'tree.tar'), '--exclude=.git', '.'], { cwd: project });
  const first = await medians(async () => {
    fs.rmSync(storage, { recursive: true, force: true });
    return { tar: (await cost(tar, repeats)).cpu, ...snapshots('first', place) };
  });
  row('tar', first.tar, 'ms');
  row('git add -A', added.cpu, 'ms');
  row('first snapshot', first.cpu, 'ms', Math.min(5 * first.tar, added.cpu));
  row('its longest stall', first.stall, 'ms', 50);

  const { entries, disk } = usageOf(storage);
  row('entries in storage', entries, '', 499);
  row('the tree', (count * FILE_BYTES) / MB, 'MB');
  row('disk used', disk / MB, 'MB', (count * FILE_BYTES) / MB / 2);

  const second = path.join(root, 'second-checkout');
  gitIn(profile, 'worktree', 'add', '--detach', second);
  snapshots('first', { ...place, project: second });
  row('more disk for a second checkout', 100 * (usageOf(storage).disk / disk - 1), '%', 5);
  row('stored by a turn that changes one file', chat('oneEdit', { root }) / KB, 'KB', FILE_BYTES / KB + 10);

  const life = snapshots('life', { ...place, storage: path.join(root, 'new-storage'), turns: TURNS, repeats });
  row('git status', life.unchanged.status, 'ms');
  row('snapshot with nothing changed', life.unchanged.cpu, 'ms', 2.5 * life.unchanged.status);
  row('its longest stall', life.unchanged.stall, 'ms', 50);
  row('memory before the first snapshot', life.memoryAtStart / MB, 'MB');
  row(`peak memory over ${TURNS} turns`, life.memory / MB, 'MB', 150);
}

async function benchCommands() {
  const profile = Profile.create();
  try {
    const chat = await apart('chat-jobs', profile.root);
    await plantTree(profile, 50_000);
    const { command, status } = await medians(() =>
      chat('commands', { root: profile.root, count: 5, thinkingMs: 1500 }),
    );
    report('50,000 files: git status', status, 'ms');
    report('50,000 files: a command, with all its scans', command, 'ms', 1.5 * status);
  } finally {
    profile.remove();
  }
}

async function benchSnapshots() {
  for (const count of [10_000, 100_000]) {
    const profile = Profile.create();
    try {
      await benchTree(profile, count);
    } finally {
      profile.remove();
    }
  }
}

module.exports = { benchCommands, benchSnapshots };
