import { basename, dirname, join } from 'node:path';
import { existsSync, readdir } from '../../base/fs';
import { variable, type Machine } from '../../files/executables';
import type { Command } from '../launch/command';

/** `YYYY.MM.DD-hash` or `YYYY.MM.DD-HH-MM-SS-hash`. A month or a day may have one digit. */
const VERSION = /^(\d{4}\.\d\d?\.\d\d?)(-\d\d-\d\d-\d\d)?-[0-9a-f]+$/;

/**
 * What Cursor's shim would run: the program beside it, or else the newest complete version. Going there directly keeps
 * the arguments away from cmd.exe and PowerShell. `env` is what the shim would add.
 */
export async function behindWindowsShim(machine: Machine, shim: string): Promise<Command | undefined> {
  if (machine.platform !== 'win32' || !/\.(cmd|ps1)$/i.test(shim)) return undefined;
  const versions = join(dirname(shim), 'versions');
  const age = (name: string): string => name.replace(VERSION, '$1$2');
  const newestFirst = (await readdir(versions).catch(() => []))
    .filter((name) => VERSION.test(name))
    .sort((a, b) => age(b).localeCompare(age(a), 'en', { numeric: true }));
  const folder = [dirname(shim), ...newestFirst.map((name) => join(versions, name))].find((one) =>
    ['node.exe', 'index.js'].every((name) => existsSync(join(one, name))),
  );
  if (!folder) return undefined;
  const data = variable(machine, 'LOCALAPPDATA');
  const env = {
    CURSOR_INVOKED_AS: basename(shim),
    ...(data && { NODE_COMPILE_CACHE: join(data, 'cursor-compile-cache') }),
  };
  return { command: join(folder, 'node.exe'), args: [join(folder, 'index.js')], env };
}
