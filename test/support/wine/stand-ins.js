// Loaded into the tests and the scripted agent under Wine: git, and the agent's own shell, run on the Linux side.
const childProcess = require('node:child_process');
const { randomUUID } = require('node:crypto');
const { EventEmitter } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { PassThrough } = require('node:stream');
const { setTimeout: delay } = require('node:timers/promises');

const POLL_MS = 3;
/** Windows starts no program in a folder with a longer path. */
const MAX_CWD_LENGTH = 258;
const spool = process.env.WINE_TEST_SPOOL;
const { spawn, spawnSync, execFileSync } = childProcess;
const isGit = (command) => path.basename(command, '.exe') === 'git';

/** Returns a function that gives the answer once there is one. */
function ask(program, args, { cwd = process.cwd(), env = process.env, input }) {
  const file = path.join(spool, randomUUID());
  // Linux would not find the folder under another spelling.
  fs.writeFileSync(`${file}.new`, JSON.stringify({ program, args, cwd: fs.realpathSync.native(cwd), env, input }));
  fs.renameSync(`${file}.new`, `${file}.request`);
  return () => {
    if (!fs.existsSync(`${file}.answer`)) return undefined;
    const { status, stdout, stderr } = JSON.parse(fs.readFileSync(`${file}.answer`, 'utf8'));
    for (const kind of ['request', 'answer']) fs.unlinkSync(`${file}.${kind}`);
    return { status, stdout: Buffer.from(stdout, 'latin1'), stderr: Buffer.from(stderr, 'latin1') };
  };
}

function runSync(program, args, options) {
  const answer = ask(program, args, options);
  for (;;) {
    const result = answer();
    if (result) return result;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
  }
}

childProcess.spawn = (command, args, options) => {
  if (!isGit(command)) return spawn(command, args, options);
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const child = Object.assign(new EventEmitter(), { stdin, stdout, stderr });
  const run = async (input) => {
    if (options.cwd.length > MAX_CWD_LENGTH) throw Object.assign(new Error('spawn ENOENT'), { syscall: 'spawn git' });
    // A test can put a shell script beside git.exe, as it would put one on PATH.
    const script = path.join(path.dirname(command), 'git');
    const [program, ...before] = fs.existsSync(script) ? ['sh', script] : ['git'];
    const answer = ask(program, [...before, ...args], { ...options, input: Buffer.concat(input).toString('base64') });
    let result;
    while (!(result = answer())) await delay(POLL_MS);
    await Promise.all(['stdout', 'stderr'].map((name) => EventEmitter.once(child[name].end(result[name]), 'end')));
    child.emit('close', result.status);
  };
  if (typeof options.stdio?.[0] === 'number') {
    stdin.end(fs.readFileSync(options.stdio[0]));
    child.stdin = null;
  }
  stdin
    .toArray()
    .then(run)
    .catch((error) => child.emit('error', error));
  return child;
};

childProcess.execFileSync = (command, args, options) => {
  if (!isGit(command)) return execFileSync(command, args, options);
  const { status, stdout, stderr } = runSync('git', args, options);
  if (status !== 0) throw new Error(`git ${args.join(' ')}: ${stderr}`);
  return stdout;
};

childProcess.spawnSync = (command, ...rest) => {
  if (!rest[0]?.shell) return spawnSync(command, ...rest);
  const { status, stdout, stderr } = runSync('sh', ['-c', command], rest[0]);
  return { status, stdout: `${stdout}`, stderr: `${stderr}` };
};
