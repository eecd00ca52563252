import type { Dialect } from './dialect';
import type { Command } from './process';

/** All that is needed to start an agent. */
export interface Launch extends Command {
  dialect: Dialect;
  insecureTls: boolean;
  /** Signs in from a terminal. Only Cursor has it. */
  login?: Command;
}

export function isSameLaunch(a: Launch, b: Launch): boolean {
  const identity = ({ command, args, env }: Launch): string => JSON.stringify([command, args, env]);
  return identity(a) === identity(b);
}
