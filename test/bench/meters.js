// What work costs. Node tells neither the CPU time of its children nor the bytes it has written, so this needs Linux.
const diagnostics = require('node:diagnostics_channel');
const fs = require('node:fs');
const path = require('node:path');
const { monitorEventLoopDelay } = require('node:perf_hooks');
const { setTimeout: delay } = require('node:timers/promises');

const TICK_MS = 10;

/** That of all threads, and of the children that have ended. */
function cpuMs() {
  const fromState = fs.readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1).split(' ');
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000 + (Number(fromState[13]) + Number(fromState[14])) * TICK_MS;
}

/** To files and to pipes, by the same. */
function bytesWritten() {
  return Number(/wchar: (\d+)/.exec(fs.readFileSync('/proc/self/io', 'utf8'))[1]);
}

/** The mean of some runs, which evens out the ticks that children are timed in, and the longest stall of any. */
async function cost(task, runs = 1) {
  const loop = monitorEventLoopDelay({ resolution: 5 });
  loop.enable();
  // It sees a stall only between two of its own ticks.
  await delay(TICK_MS);
  const start = { cpu: cpuMs(), elapsed: performance.now(), written: bytesWritten() };
  for (let run = 0; run < runs; run++) await task();
  const spent = {
    cpu: (cpuMs() - start.cpu) / runs,
    elapsed: (performance.now() - start.elapsed) / runs,
    written: (bytesWritten() - start.written) / runs,
  };
  await delay(TICK_MS);
  loop.disable();
  return { ...spent, stall: loop.max / 1e6 };
}

/** The most that this process has held. `resourceUsage` would count what its parent held when it was started. */
function peakMemory() {
  return 1024 * Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]);
}

/** `bytes` is the length of the files, and `disk` is what they and their folders take up. */
function usageOf(folder) {
  const all = fs.readdirSync(folder, { recursive: true }).map((name) => fs.lstatSync(path.join(folder, name)));
  return {
    entries: all.length,
    bytes: all.reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0),
    disk: all.reduce((sum, { blocks }) => sum + 512 * blocks, 0),
  };
}

/** Returns a function that says how many child processes have been started since. */
function countProcesses() {
  let count = 0;
  diagnostics.subscribe('child_process', () => count++);
  return () => count;
}

module.exports = { cost, countProcesses, peakMemory, usageOf };
