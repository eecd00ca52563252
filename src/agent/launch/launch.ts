import type { Dialect } from '../dialect';
import type { Command } from './process';

/** All that is needed to start an agent. */
export interface Launch extends Command {
  dialect: Dialect;
  insecureTls: boolean;
  /** The environment without stored credentials, for the commands that the agent has us run. */
  publicEnv: Command['env'];
  /** Cursor's CLI with its root flags, ready for a subcommand. */
  cli?: Command;
  /** The repository's rules, which a process reads only as it starts. */
  projectRules?: object;
}

export function isSameLaunch(a: Launch, b: Launch): boolean {
  const identity = ({ command, args, env, projectRules }: Launch): string =>
    JSON.stringify([command, args, env, projectRules]);
  return identity(a) === identity(b);
}
