import type { Machine } from '../../files/executables';
import type { Command } from './command';

/** What decides how agents are started. Each is read again for every start. */
export interface LaunchSources {
  machine(): Machine;
  settings(): unknown;
}

/** All that is needed to start an agent. */
export interface Launch extends Command {
  insecureTls: boolean;
  /** The environment without stored credentials, for the commands that the agent has us run. */
  publicEnv: Command['env'];
  /** Signs in from a terminal, for an agent that does not offer that through ACP. */
  login?: Command;
  /** What else the process reads only as it starts. A change calls for a new one. */
  readAtStart?: object;
}

export function isSameLaunch(a: Launch, b: Launch): boolean {
  const identity = ({ command, args, env, readAtStart }: Launch): string =>
    JSON.stringify([command, args, env, readAtStart]);
  return identity(a) === identity(b);
}
