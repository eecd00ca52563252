import { homedir } from 'node:os';
import { posix, win32, type PlatformPath } from 'node:path';
import { access, constants, stat } from '../base/fs';

export type Environment = Record<string, string | undefined>;

export interface Machine {
  platform: NodeJS.Platform;
  home: string;
  env: Environment;
}

/**
 * What the editor's terminal drops too. These break programs that are built on Electron, or come in another snap. The
 * hook is how `code` reaches a remote window.
 */
const EDITORS_OWN =
  /^(ELECTRON_|VSCODE_(?!PORTABLE|SHELL_LOGIN|ENV_(REPLACE|APPEND|PREPEND)|IPC_HOOK_CLI$)|SNAP(_|$)|GDK_PIXBUF_)/;

export function thisMachine(): Machine {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !EDITORS_OWN.test(name)));
  return { platform: process.platform, home: homedir(), env };
}

export function pathsOf({ platform }: Machine): PlatformPath {
  return platform === 'win32' ? win32 : posix;
}

/** The machine with more variables; an undefined value removes one. Windows ignores the case of their names. */
export function withEnvironment(machine: Machine, changes: Environment): Machine {
  const kept = Object.entries(machine.env).filter(
    ([name]) => !Object.keys(changes).some((changed) => sameName(machine, name, changed)),
  );
  const set = Object.entries(changes).filter(([, value]) => value !== undefined);
  return { ...machine, env: Object.fromEntries([...kept, ...set]) };
}

export function variable(machine: Machine, name: string): string | undefined {
  return Object.entries(machine.env).find(([other]) => sameName(machine, name, other))?.[1];
}

/** Relative entries are left out: they would let the open repository supply the program. */
export function pathFolders(machine: Machine): string[] {
  const paths = pathsOf(machine);
  const entries = (variable(machine, 'PATH') ?? '').split(paths.delimiter).map(unquoted);
  return [...new Set(entries.filter((entry) => paths.isAbsolute(entry)))];
}

export function filesNamed(machine: Machine, name: string, folders: string[]): string[] {
  const needsExtension = machine.platform === 'win32' && !/\.(exe|cmd|bat|com|ps1)$/i.test(name);
  const names = needsExtension ? ['exe', 'cmd', 'bat', 'ps1'].map((extension) => `${name}.${extension}`) : [name];
  return folders.flatMap((folder) => names.map((file) => pathsOf(machine).join(folder, file)));
}

/** The files that a command from the settings can mean: an absolute path, one under `~`, or a name on PATH. */
export function filesMeant(machine: Machine, command: string): string[] {
  const paths = pathsOf(machine);
  const path = unquoted(command).replace(/^~(?=[\\/])/, () => machine.home);
  if (paths.isAbsolute(path)) return filesNamed(machine, paths.basename(path), [paths.dirname(path)]);
  return paths.basename(path) === path ? filesNamed(machine, path, pathFolders(machine)) : [];
}

export async function isExecutable(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

export async function findExecutable(machine: Machine, command: string): Promise<string | undefined> {
  for (const file of filesMeant(machine, command)) if (await isExecutable(file)) return file;
  return undefined;
}

function sameName({ platform }: Machine, a: string, b: string): boolean {
  return platform === 'win32' ? a.toUpperCase() === b.toUpperCase() : a === b;
}

function unquoted(text: string): string {
  return text.replace(/^"(.*)"$/, '$1');
}
