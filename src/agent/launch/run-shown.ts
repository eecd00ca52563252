import type { Mask } from '../../base/mask';
import type { Command } from './command';
import { ProcessGroup, type Exit } from './process';

export interface Audience {
  mask: Mask;
  stop: AbortSignal;
  onOutput: (text: string) => void;
}

/** Runs a command without input, and hands over its output masked. Nothing that it starts outlives it. */
export async function runShown(command: Command, cwd: string, { mask, stop, onOutput }: Audience): Promise<Exit> {
  const process = new ProcessGroup(command, cwd);
  const end = (): void => void process.stop();
  stop.addEventListener('abort', end);
  if (stop.aborted) end();
  process.stdin.end();
  for (const stream of [process.stdout, process.stderr]) {
    const masked = mask.stream();
    stream.setEncoding('utf8').on('data', (text: string) => onOutput(masked.write(text)));
    stream.on('end', () => onOutput(masked.end()));
  }
  const exit = await process.exited;
  await process.stop();
  stop.removeEventListener('abort', end);
  return exit;
}
