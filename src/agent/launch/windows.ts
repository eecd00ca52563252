import { win32 } from 'node:path';
import { variable, type Machine } from '../../files/executables';
import type { Program } from './command';

/** What cmd.exe takes, less our own words. */
const MAX_LINE_LENGTH = 8100;

export function systemProgram(machine: Machine, ...names: string[]): string {
  return win32.join(variable(machine, 'SystemRoot') ?? 'C:\\Windows', 'System32', ...names);
}

/** Windows would open a PowerShell script in an editor. */
export function programFor(machine: Machine, file: string): Program {
  if (machine.platform !== 'win32' || !/\.ps1$/i.test(file)) return { command: file, args: [] };
  return {
    command: systemProgram(machine, 'WindowsPowerShell', 'v1.0', 'powershell.exe'),
    args: ['-NoProfile', '-ExecutionPolicy', 'Bypass', '-File', file],
  };
}

/** Programs write in their console's code page, so the line first switches that to UTF-8. */
export function inUtf8Console(machine: Machine, line: string): string {
  return `"${systemProgram(machine, 'chcp.com')}" 65001>nul & ${line}`;
}

/** A line for cmd.exe that runs a program with just these arguments. Undefined if it cannot carry them. */
export function lineForCmd({ command, args }: Program): string | undefined {
  const forProgram = (word: string): string => `"${word.replace(/(\\*)("|$)/g, '$1$1$2').replaceAll('"', '\\"')}"`;
  const forCmd = (word: string): string => word.replace(/["%!^&|<>()]/g, '^$&');
  const isPlain = (word: string): boolean => /^[\p{L}\w@+:./\\-]+$/u.test(word);
  const program = isPlain(command) ? win32.normalize(command) : `"${win32.normalize(command)}"`;
  const line = [program, ...args.map((word) => (isPlain(word) ? word : forCmd(forProgram(word))))].join(' ');
  return /[\r\n]/.test(line) || /[%"]/.test(command) || line.length > MAX_LINE_LENGTH ? undefined : line;
}

/** Windows has no process groups to signal. By its whole path, since a bare name is looked for in the current folder. */
export function treeKiller(machine: Machine, pid: number): Program {
  return { command: systemProgram(machine, 'taskkill.exe'), args: ['/pid', String(pid), '/t', '/f'] };
}
