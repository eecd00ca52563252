// The only code that reads or writes the user's files for review.
import type { Stats } from 'node:fs';
import { lstat, mkdir, readFile, readlink, realpath, rm, rmdir, symlink } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { t } from '@vscode/l10n';
import { isMissing, resolveLinks } from '../files/paths';
import { writeWhole } from '../files/whole-file';
import { isLink, isSameContent, MAX_FILE_BYTES, uncaptured, type Content, type Uncaptured } from './version';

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

  if (found && (!content || isLink(content))) await rm(path);
  if (!content) return;
  // Fails, as it should, on a folder that has something in it.
  if (!found)
    await rmdir(path).catch((error: unknown) => (isMissing(error) ? undefined : Promise.reject(error as Error)));
  await mkdir(dirname(path), { recursive: true });
  if (isLink(content)) return symlink(content.bytes, path);
  await writeWhole(path, content.bytes, { mode: content.mode });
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
