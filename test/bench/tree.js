// A repository of source text, in the project folder of a profile.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { setTimeout: delay } = require('node:timers/promises');
const { cost } = require('./meters');

const FILE_BYTES = 1024;
const WORDS = ['user', 'account', 'service', 'model', 'view', 'index', 'parser', 'store', 'route', 'helper'];
/** A file that has changed more recently than this is read again, since its times prove nothing yet. */
const SETTLING_MS = 2100;

/** Twenty files to a folder. */
function nameOf(number) {
  const word = (place) => WORDS[Math.floor(number / place) % WORDS.length];
  return `packages/${word(20_000)}/${word(2000)}/src/${word(200)}/${word(20)}/${word(1)}-${number}.ts`;
}

function gitIn({ project, env }, ...args) {
  const config = ['user.name=Bench', 'user.email=bench@example.test', 'gc.auto=0', 'maintenance.auto=false'];
  execFileSync('git', [...config.flatMap((setting) => ['-c', setting]), ...args], {
    cwd: project,
    env,
    stdio: 'ignore',
  });
}

/** Several blocks of a pack long, so that its repeats do not flatter the compression. */
function ownSource() {
  const root = path.join(__dirname, '..', '..', 'src');
  const names = fs.readdirSync(root, { recursive: true }).filter((name) => /\.tsx?$/.test(name));
  const texts = names.sort().map((name) => fs.readFileSync(path.join(root, name), 'utf8'));
  return texts.join('').replace(/[^\n -~]/g, '?');
}

/** Commits so many files, no two alike. Returns the cost of `git add -A`. */
async function plantTree(profile, count) {
  const source = ownSource();
  fs.rmSync(profile.project, { recursive: true });
  for (let number = 0; number < count; number++) {
    const start = (number * FILE_BYTES) % (source.length - FILE_BYTES);
    const text = `// ${number}\n${source.slice(start, start + FILE_BYTES)}`;
    profile.write(nameOf(number), `${text.slice(0, FILE_BYTES - 1)}\n`);
  }
  await settle();
  gitIn(profile, 'init');
  const added = await cost(() => gitIn(profile, 'add', '-A'));
  gitIn(profile, 'commit', '--quiet', '-m', 'All');
  return added;
}

function settle() {
  return delay(SETTLING_MS);
}

module.exports = { FILE_BYTES, gitIn, nameOf, plantTree, settle };
