// The only code that reads or writes the user's files for review.
import type { Stats } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { t } from '@vscode/l10n';
import { closeSync, constants, lstatSync, mkdir, openSync, readlinkSync, readSync, rmdir } from '../base/fs';
import { remove, renameFile } from '../files/held-files';
import { isMissing, lstatOrUndefined, resolveLinks } from '../files/paths';
import { fold } from '../files/spelling';
import { MAX_FILE_BYTES } from '../files/text-files';
import { writeLink, writeWhole } from '../files/whole-file';
import { isLink, isSameContent, uncaptured, type Content, type Uncaptured } from './version';

/** In case the file has just been replaced by a link or a pipe. Windows has neither flag. */
const READ_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export function isUncaptured(found: Content | Uncaptured): found is Uncaptured {
  return found !== null && 'gap' in found;
}

/** What changes when a file does. */
export function traceOf({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
}

/** Does not follow a symbolic link. A folder counts as no file. A file that fits is read into `scratch`. */
export function readContent(
  path: string,
  known?: { mode: number; size: number },
  scratch?: Buffer,
): Content | Uncaptured {
  const gap = (why: 'large' | 'unreadable', stats = lstatOrUndefined(path)): Uncaptured =>
    uncaptured(why, stats && traceOf(stats));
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

export function holds(path: string, content: Content): boolean {
  const found = readContent(path);
  return !isUncaptured(found) && isSameContent(found, content);
}

/** Puts `content` at a path of the folder, provided that `expected` is still there. */
export async function replaceContent(folder: string, name: string, expected: Content, content: Content): Promise<void> {
  const path = unlinkedPath(folder, name);
  const check = (): void => expect(path, expected);
  if (!content) {
    if (expected) await remove(path, { check });
    else check();
    return;
  }
  if (!expected) await makeRoom(path);
  if (isLink(content)) await writeLink(path, content.bytes, check);
  else await writeWhole(path, content.bytes, { mode: content.mode, check });
}

/** Renames a file, provided that it is as expected and its new name is free. */
export async function moveFile(folder: string, from: string, to: string, expected: Content): Promise<void> {
  const [source, target] = [unlinkedPath(folder, from), unlinkedPath(folder, to)];
  const isRespelling = isSameFile(folder, from, to);
  const check = (): void => {
    expect(source, expected);
    if (!isRespelling) expect(target, null);
  };
  check();
  if (!isRespelling) await makeRoom(target);
  await renameFile(source, target, check);
}

/** Two names that differ only in case are one file on many disks. */
export function isSameFile(folder: string, a: string, b: string): boolean {
  const [first, second] = [a, b].map((name) => lstatOrUndefined(join(folder, name)));
  return fold(a) === fold(b) && first !== undefined && first.ino === second?.ino && first.nlink === 1;
}

/** The name of a folder may have changed its case, which leaves it the same folder. */
export function hasLinkedFolder(path: string): boolean {
  return fold(resolveLinks(dirname(path))) !== fold(dirname(path));
}

export function leadsElsewhere(): string {
  return t('One of its folders has become a link to another place.');
}

function unlinkedPath(folder: string, name: string): string {
  const path = join(folder, name);
  if (hasLinkedFolder(path)) throw new Error(leadsElsewhere());
  return path;
}

function expect(path: string, expected: Content): void {
  const found = readContent(path);
  if (isUncaptured(found) && found.gap === 'unreadable') throw new Error(cannotBeRead());
  if (isUncaptured(found) || !isSameContent(found, expected)) throw new Error(t('It has just changed. Try again.'));
}

export function cannotBeRead(): string {
  return t('It cannot be read. Another program may be using it.');
}

/** Fails, as it should, on a folder that has something in it. */
async function makeRoom(path: string): Promise<void> {
  if (lstatOrUndefined(path)?.isDirectory()) await rmdir(path);
  await mkdir(dirname(path), { recursive: true });
}

/** The topmost of a file's folders that is not there. */
export function missingFolderOf(folder: string, name: string): string | undefined {
  let missing: string | undefined;
  for (
    let parent = posix.dirname(name);
    parent !== '.' && !lstatOrUndefined(join(folder, parent))?.isDirectory();
    parent = posix.dirname(parent)
  )
    missing = parent;
  return missing;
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
