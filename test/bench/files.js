// Snapshots and `@` completion. They need no editor, so they run in this process, whose event loop is watched.
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { monitorEventLoopDelay } = require('node:perf_hooks');
const { setTimeout: delay } = require('node:timers/promises');
const { Snapshots } = require('../../src/checkout/snapshots');
const { FileIndex } = require('../../src/files/file-index');
const { FileLister } = require('../../src/files/file-lister');
const { Git } = require('../../src/files/git');
const { Profile } = require('../support/profile');
const { medians, report, timed } = require('./report');

const WORDS = ['user', 'account', 'service', 'model', 'view', 'index', 'parser', 'store', 'route', 'helper'];
/** A file that has changed more recently than this is read again, since its times prove nothing yet. */
const SETTLING_MS = 2100;

function nameOf(number) {
  const word = (place) => WORDS[Math.floor(number / place) % WORDS.length];
  return `packages/${word(2000)}/src/${word(200)}/${word(20)}/${word(1)}-${number}.ts`;
}

async function watched(task) {
  const loop = monitorEventLoopDelay({ resolution: 1 });
  loop.enable();
  const ms = await timed(task);
  loop.disable();
  return { ms, block: loop.max / 1e6 };
}

async function benchSnapshots(profile, git, lister) {
  const run = (...args) => execFileSync('git', args, { cwd: profile.project, env: profile.env, stdio: 'ignore' });
  for (let number = 0; number < 20_000; number++) profile.write(nameOf(number), `// ${number}\n`.repeat(200));
  await delay(SETTLING_MS);
  run('init');
  run('add', '.');
  run('-c', 'user.name=Bench', '-c', 'user.email=bench@example.test', '-c', 'gc.auto=0', 'commit', '-m', 'All');
  let snapshots;
  let stores = 0;
  const first = await medians(() => {
    snapshots = new Snapshots(path.join(profile.root, `storage-${stores++}`), git, lister).of(profile.project);
    return watched(() => snapshots.warmUp());
  });
  const warm = await medians(async () => ({
    status: await timed(() => run('status')),
    ...(await watched(() => snapshots.take())),
  }));
  report('20,000 files: git status', warm.status, 'ms');
  report('20,000 files: first snapshot', first.ms, 'ms');
  report('20,000 files: warm snapshot', warm.ms, 'ms', 5 * warm.status);
  report('20,000 files: longest block, first snapshot', first.block, 'ms', 50);
  report('20,000 files: longest block, warm snapshot', warm.block, 'ms', 50);
}

async function benchMentions() {
  const index = new FileIndex(async () => Array.from({ length: 50_000 }, (_, number) => nameOf(number)));
  while ((await index.search('', 30)).partial);
  const { slowest } = await medians(async () => {
    const times = [];
    for (const typed of ['service/parser-4', 'usrmodl'])
      for (let end = 1; end <= typed.length; end++)
        times.push(await timed(() => index.search(typed.slice(0, end), 30)));
    return { slowest: Math.max(...times) };
  });
  report('50,000 files: slowest search for a keystroke after @', slowest, 'ms', 100);
}

async function benchFiles() {
  const profile = Profile.create();
  const git = new Git(() => ({ platform: process.platform, home: profile.home, env: profile.env }));
  try {
    await benchSnapshots(profile, git, new FileLister(git, path.join(profile.root, 'empty')));
    await benchMentions();
  } finally {
    profile.remove();
  }
}

module.exports = { benchFiles };
