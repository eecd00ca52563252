// Runs programs for the tests under Wine, which has no git and no POSIX shell. Requests and answers are files.
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

/** `driveC` is the folder that Wine shows as C:. */
function serveLinuxPrograms(spool, driveC) {
  const toLinux = (text) => text.replace(/\b[Cc]:([\\/][^\0\n]*)/g, (_, rest) => driveC + rest.replaceAll('\\', '/'));
  const answer = (name, result) => {
    fs.writeFileSync(path.join(spool, `${name}.draft`), JSON.stringify(result));
    fs.renameSync(path.join(spool, `${name}.draft`), path.join(spool, `${name}.answer`));
  };
  const taken = new Set();
  return fs.watch(spool, (_, file) => {
    const { name, ext } = path.parse(file);
    if (ext !== '.request' || taken.has(name)) return;
    taken.add(name);
    const { program, args, cwd, env, input } = JSON.parse(fs.readFileSync(path.join(spool, file), 'utf8'));
    const variables = Object.fromEntries(Object.entries(env).map(([key, value]) => [key, toLinux(value)]));
    const options = { cwd: toLinux(cwd), env: { ...variables, PATH: '/usr/bin:/bin' }, encoding: 'latin1' };
    const child = execFile(program, args.map(toLinux), { ...options, maxBuffer: Infinity }, (error, stdout, stderr) =>
      answer(name, {
        status: error ? Number(error.code) || 1 : 0,
        // As Git for Windows spells paths.
        stdout: args.includes('rev-parse') ? stdout.replaceAll(driveC, 'C:') : stdout,
        stderr,
      }),
    );
    const bytes = Buffer.from(input ?? '', 'base64');
    child.stdin.on('error', () => {}).end(args.includes('--stdin-paths') ? toLinux(bytes.toString()) : bytes);
  });
}

module.exports = { serveLinuxPrograms };
