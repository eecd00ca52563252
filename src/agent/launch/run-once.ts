import { stripVTControlCharacters } from 'node:util';
import type { Command } from './command';
import { ProcessGroup } from './process';

const TIMEOUT_MS = 30_000;
const MAX_OUTPUT_CHARACTERS = 100_000;

const running = new Set<ProcessGroup>();

/** For a closing window, which takes the timers with it. */
export async function endAllRuns(): Promise<void> {
  await Promise.all([...running].map((child) => child.stop()));
}

/** Runs one of a CLI's subcommands to its end. One that waits for input finds none, and one that hangs is ended. */
export async function runOnce(cli: Command, args: string[], cwd: string): Promise<{ ok: boolean; output: string }> {
  const child = new ProcessGroup({ ...cli, args: [...cli.args, ...args] }, cwd);
  const timer = setTimeout(() => void child.stop(), TIMEOUT_MS);
  let output = '';
  running.add(child);
  child.stdin.end();
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-MAX_OUTPUT_CHARACTERS)));
  }
  const { code, error } = await child.exited;
  clearTimeout(timer);
  running.delete(child);
  return { ok: code === 0, output: error?.message ?? stripVTControlCharacters(output).trim() };
}
