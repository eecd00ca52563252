const { spawnSync } = require('node:child_process');

function ps(...args) {
  return spawnSync('ps', args, { encoding: 'utf8' }).stdout.trim();
}

/** A zombie has ended; only its parent has yet to notice. */
function isRunning(pid) {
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
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

module.exports = { isRunning, parentOf, familyOf, kill };
