import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Program } from '../launch/process';

/** `YYYY.MM.DD-hash` or `YYYY.MM.DD-HH-MM-SS-hash`. */
const VERSION = /^(\d{4}\.\d\d\.\d\d)(-\d\d-\d\d-\d\d)?-[0-9a-f]+$/;

/**
 * What Cursor's `.cmd` shim would run: the newest complete version beside it. Going there directly keeps the
 * arguments away from cmd.exe and PowerShell, which the shim passes them through.
 */
export async function behindWindowsShim(shim: string): Promise<Program | undefined> {
  if (!/\.cmd$/i.test(shim)) return undefined;
  const versions = join(dirname(shim), 'versions');
  const age = (name: string): string => name.replace(VERSION, '$1$2');
  return (await readdir(versions).catch(() => []))
    .filter((name) => VERSION.test(name))
    .sort((a, b) => age(b).localeCompare(age(a)))
    .map((name) => ({ command: join(versions, name, 'node.exe'), args: [join(versions, name, 'index.js')] }))
    .find(({ command, args }) => [command, ...args].every((file) => existsSync(file)));
}
