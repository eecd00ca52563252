const { spawnSync } = require('node:child_process');
const { isWindows } = require('./platform');

function ps(...args) {
  return spawnSync('ps', args, { encoding: 'utf8' }).stdout.trim();
}

/** A zombie has ended; only its parent has yet to notice. */
function isRunning(pid) {
  if (isWindows) return signal(pid, 0);
  return /^[^Z]/.test(ps('-o', 'stat=', '-p', String(pid)));
}

function parentOf(pid) {
  return Number(ps('-o', 'ppid=', '-p', String(pid)));
}

/** A process and all that descends from it, whatever their process groups. */
function familyOf(pid) {
  const pairs = ps('-A', '-o', 'pid=,ppid=')
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const family = [pid];
  for (const member of family) family.push(...pairs.filter(([, parent]) => parent === member).map(([child]) => child));
  return family;
}

function kill(pid) {
  signal(pid, 'SIGKILL');
}

/** False if there is no such process. */
function signal(pid, name) {
  try {
    return process.kill(pid, name);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
    return false;
  }
}

module.exports = { isRunning, parentOf, familyOf, kill };
