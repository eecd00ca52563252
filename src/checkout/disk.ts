// The only code that reads or writes the user's files for review.
import { randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { lstat, mkdir, readFile, readlink, realpath, rename, rm, rmdir, symlink } from 'node:fs/promises';
import { basename, dirname, join, posix } from 'node:path';
import { t } from '@vscode/l10n';
import writeFileAtomic from 'write-file-atomic';
import { isMissing, resolveLinks } from '../files/paths';
import { isLink, isSameContent, MAX_FILE_BYTES, uncaptured, type Content, type Uncaptured } from './version';

const PERMISSION_BITS = 0o7777;
const LONG_NAME_BYTES = 200;

export function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
}

export function isUncaptured(found: Content | Uncaptured): found is Uncaptured {
  return found !== null && 'gap' in found;
}

/** Does not follow a symbolic link. A folder counts as no file. */
export async function readContent(path: string): Promise<Content | Uncaptured> {
  let stats: Stats | undefined;
  try {
    stats = await lstat(path);
    const { mode } = stats;
    if (stats.isDirectory()) return null;
    if (stats.isSymbolicLink()) return { bytes: await readlink(path, 'buffer'), mode };
    if (!stats.isFile()) return uncaptured('unreadable', stampOf(stats));
    return stats.size > MAX_FILE_BYTES ? uncaptured('large', stampOf(stats)) : { bytes: await readFile(path), mode };
  } catch (error) {
    return isMissing(error) ? null : uncaptured('unreadable', stats && stampOf(stats));
  }
}

/** Puts `content` at a path of the folder, provided that `expected` is still there. */
export async function replaceContent(folder: string, name: string, expected: Content, content: Content): Promise<void> {
  const path = join(await realpath(folder), name);
  if ((await resolveLinks(dirname(path))) !== dirname(path)) {
    throw new Error(t('One of its folders has become a link to another place.'));
  }
  const found = await readContent(path);
  if (isUncaptured(found) || !isSameContent(found, expected)) throw new Error(t('It has just changed. Try again.'));

  if (found && (!content || isLink(content) || isLink(found))) await rm(path);
  if (!content) return;
  // Fails, as it should, on a folder that has something in it.
  if (!found)
    await rmdir(path).catch((error: unknown) => (isMissing(error) ? undefined : Promise.reject(error as Error)));
  await mkdir(dirname(path), { recursive: true });
  if (isLink(content)) return symlink(content.bytes, path);
  // The library's temporary name is longer than the file's, which may already be as long as names can be.
  const target = Buffer.byteLength(basename(path)) > LONG_NAME_BYTES ? join(dirname(path), randomUUID()) : path;
  await writeFileAtomic(target, content.bytes, { mode: content.mode & PERMISSION_BITS });
  if (target !== path) await rename(target, path);
}

/** Removes the folders above a file, up to and including `topmost`, as far as they are empty. */
export async function removeEmptyFolders(folder: string, name: string, topmost: string): Promise<void> {
  try {
    for (
      let parent = posix.dirname(name);
      parent.startsWith(topmost) && parent !== '.';
      parent = posix.dirname(parent)
    ) {
      await rmdir(join(folder, parent));
    }
  } catch {
    // Something else lives there.
  }
}
