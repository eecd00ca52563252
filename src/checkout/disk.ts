// The only code that reads or writes the user's files for review.
import { closeSync, constants, lstatSync, openSync, readlinkSync, readSync, type Stats } from 'node:fs';
import { mkdir, rename, rm, rmdir } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { t } from '@vscode/l10n';
import { isMissing, resolveLinks, unlessMissing } from '../files/paths';
import { writeLink, writeWhole } from '../files/whole-file';
import { isLink, isSameContent, MAX_FILE_BYTES, uncaptured, type Content, type Uncaptured } from './version';

/** In case the file has just been replaced by a link or a pipe. Windows has neither flag. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export function isUncaptured(found: Content | Uncaptured): found is Uncaptured {
  return found !== null && 'gap' in found;
}

/** Does not follow a symbolic link. Undefined for what is not there, or cannot be seen. */
export function look(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Does not follow a symbolic link. A folder counts as no file. A file that fits is read into `scratch`. */
export function readContent(
  path: string,
  known?: { mode: number; size: number },
  scratch?: Buffer,
): Content | Uncaptured {
  const gap = (why: 'large' | 'unreadable', stats = look(path)): Uncaptured =>
    uncaptured(why, stats && `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}`);
  try {
    const { mode, size } = known ?? lstatSync(path);
    const type = mode & constants.S_IFMT;
    if (type === constants.S_IFDIR) return null;
    if (type === constants.S_IFLNK) return { bytes: readlinkSync(path, 'buffer'), mode };
    if (type !== constants.S_IFREG) return gap('unreadable');
    const bytes = size > MAX_FILE_BYTES ? undefined : readAll(path, size, scratch);
    return bytes ? { bytes, mode } : gap('large');
  } catch (error) {
    return isMissing(error) ? null : gap('unreadable');
  }
}

/** With the size known, this takes half the system calls of `readFileSync`. Undefined if the file has grown too large. */
function readAll(path: string, size: number, scratch?: Buffer): Buffer | undefined {
  const file = openSync(path, READ_FLAGS);
  try {
    let bytes = scratch && size < scratch.length ? scratch : Buffer.allocUnsafe(size + 1);
    let length = readSync(file, bytes, 0, bytes.length, null);
    if (length === size) return bytes.subarray(0, length);
    for (let read = length; read > 0; length += read) {
      if (length > MAX_FILE_BYTES) return undefined;
      if (length === bytes.length) bytes = Buffer.concat([bytes], 2 * length);
      read = readSync(file, bytes, length, bytes.length - length, null);
    }
    return bytes.subarray(0, length);
  } finally {
    closeSync(file);
  }
}

/** Puts `content` at a path of the folder, provided that `expected` is still there. */
export async function replaceContent(folder: string, name: string, expected: Content, content: Content): Promise<void> {
  const path = checkedPath(folder, name, expected);
  if (!content) return expected ? rm(path) : undefined;
  if (!expected) await makeRoom(path);
  await (isLink(content) ? writeLink(path, content.bytes) : writeWhole(path, content.bytes, { mode: content.mode }));
}

/** Renames a file, provided that it is as expected and its new name is free. */
export async function moveFile(folder: string, from: string, to: string, expected: Content): Promise<void> {
  const source = checkedPath(folder, from, expected);
  const target = checkedPath(folder, to, isSameFile(folder, from, to) ? expected : null);
  if (!isSameFile(folder, from, to)) await makeRoom(target);
  await rename(source, target);
}

/** Two names that differ only in case are one file on many disks. */
export function isSameFile(folder: string, a: string, b: string): boolean {
  const [first, second] = [a, b].map((name) => look(join(folder, name)));
  const fold = (name: string): string => name.normalize().toLowerCase();
  return fold(a) === fold(b) && first !== undefined && first.ino === second?.ino && first.nlink === 1;
}

function checkedPath(folder: string, name: string, expected: Content): string {
  const path = join(resolveLinks(folder), name);
  if (resolveLinks(dirname(path)) !== dirname(path)) {
    throw new Error(t('One of its folders has become a link to another place.'));
  }
  const found = readContent(path);
  if (isUncaptured(found) || !isSameContent(found, expected)) throw new Error(t('It has just changed. Try again.'));
  return path;
}

/** Fails, as it should, on a folder that has something in it. */
async function makeRoom(path: string): Promise<void> {
  await rmdir(path).catch(unlessMissing);
  await mkdir(dirname(path), { recursive: true });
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
