import { existsSync } from '../../base/fs';
import { pathsOf, variable, withEnvironment, type Machine } from '../../files/executables';
import type { Command, Program } from './command';
import { inUtf8Console, lineForCmd, systemProgram } from './windows';

const BASH = '/bin/bash';

/** Agents send a whole command line as a command without arguments. */
export function isCommandLine(machine: Machine, { command, args }: Program): boolean {
  return args.length === 0 && !(pathsOf(machine).isAbsolute(command) && existsSync(command));
}

/** How to run what an agent asks a terminal to, so that its output is UTF-8. */
export function terminalCommand(machine: Machine, program: Program): Command {
  const isLine = isCommandLine(machine, program);
  // Agents write their lines for bash.
  if (machine.platform !== 'win32')
    return { ...program, env: machine.env, shell: isLine && (existsSync(BASH) ? BASH : true) };

  // Python heeds no console when it writes to a pipe.
  const { env } = withEnvironment(machine, { PYTHONIOENCODING: variable(machine, 'PYTHONIOENCODING') ?? 'utf-8' });
  const line = isLine ? program.command : lineForCmd(program);
  if (line === undefined) return { ...program, env };
  return { command: inUtf8Console(machine, line), args: [], env, shell: systemProgram(machine, 'cmd.exe') };
}
