// One file has many spellings. Its identity is the one that the disk gives it, which `resolveLinks` finds.
import type { Stats } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep, win32 } from 'node:path';
import { lstatSync, readdirSync, readlinkSync, realpathSync, stat } from '../base/fs';

const MAX_LINK_HOPS = 8;

/** Compares two paths as they are written. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}

/** Whether a path leads into a folder, however the two are spelled. */
export function isWithin(folder: string, path: string): boolean {
  return isInside(folder, path) || isInside(resolveLinks(folder), resolveLinks(path));
}

/** Relative with forward slashes, as git writes it. A path outside the folder stays absolute. */
export function nameIn(folder: string, path: string): string {
  return isInside(folder, path) ? relative(folder, path).replaceAll(sep, '/') : path;
}

/** The folders of a name with forward slashes, the topmost first. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** The name under which review knows a file that the editor or an agent has spelled in its own way. */
export function nameOnDisk(folder: string, path: string): string {
  return nameIn(resolveLinks(folder), resolveLinks(path));
}

/** Does not follow a symbolic link. Undefined for what is not there, or cannot be seen. */
export function lstatOrUndefined(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The names in a folder. None for one that is not there, or cannot be read. */
export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function isMissing(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '');
}

/** For `catch`: a file that is not there gives undefined, and any other failure is one. */
export function unlessMissing(error: unknown): undefined {
  if (!isMissing(error)) throw error;
}

/**
 * A path as the disk spells it: without links, and in the case and Unicode form in which each name is stored. Its end,
 * or its last link's target, need not exist.
 */
export function resolveLinks(given: string, hops = 0): string {
  const path = resolve(given);
  const real = unlessFailing(() => onItsDrive(path, (one) => realpathSync.native(one)));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const parent = resolveLinks(dirname(path), hops);
  const target = hops < MAX_LINK_HOPS && unlessFailing(() => readlinkSync(path));
  return target ? resolveLinks(resolve(parent, target), hops + 1) : join(parent, basename(path));
}

/** Windows resolves a mapped drive to its server, which the editor blocks unless the user has allowed that host. */
export function onItsDrive(path: string, realpath: (path: string) => string): string {
  const real = realpath(path);
  const drive = /^[a-z]:\\/i.exec(path)?.[0].toUpperCase();
  if (!drive || !real.startsWith('\\\\')) return real;
  const route = win32.relative(realpath(drive), real);
  return route.split('\\')[0] === '..' || win32.isAbsolute(route) ? real : drive + route;
}

function unlessFailing(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function resolvePath(folder: string | null, path: string): string {
  return resolve(folder ?? homedir(), path.replace(/^~(?=[\\/])/, homedir));
}

export function statOrUndefined(path: string): Promise<Stats | undefined> {
  return stat(path).catch(() => undefined);
}
