import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

const MAX_LINK_HOPS = 8;

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}

/** Relative with forward slashes, as git writes it. A path outside the folder stays absolute. */
export function nameIn(folder: string, path: string): string {
  return isInside(folder, path) ? relative(folder, path).replaceAll(sep, '/') : path;
}

export function isMissing(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '');
}

/** For `catch`: a file that is not there gives undefined, and any other failure is one. */
export function unlessMissing(error: unknown): undefined {
  if (!isMissing(error)) throw error;
}

/** Resolves the links in a path whose end, or whose last link's target, may not exist. */
export function resolveLinks(given: string, hops = 0): string {
  const path = resolve(given);
  const real = unlessFailing(() => realpathSync.native(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const parent = resolveLinks(dirname(path), hops);
  const target = hops < MAX_LINK_HOPS && unlessFailing(() => readlinkSync(path));
  return target ? resolveLinks(resolve(parent, target), hops + 1) : join(parent, basename(path));
}

function unlessFailing(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
