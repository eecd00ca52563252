// Every file that the extension writes, the user's or its own, is written here.
import { randomBytes } from 'node:crypto';
import type { Stats } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import { open, stat, symlink, truncate } from '../base/fs';
import { remove, renameFile, whenFree } from './held-files';

const PERMISSION_BITS = 0o7777;
const NO_ROOM = ['ENOSPC', 'EDQUOT', 'EFBIG'];

interface WriteOptions {
  /** Without one, a file keeps its mode. */
  mode?: number;
  /** False spares the wait for the disk, for what a power cut may take. */
  durable?: boolean;
  /** Runs just before the file is replaced, and throws if it must not be. */
  check?: () => unknown;
}

export function isOutOfRoom(error: unknown): boolean {
  return NO_ROOM.includes((error as NodeJS.ErrnoException).code ?? '');
}

/** Whether a name is that of a file that `writeWhole` has not finished. A killed process leaves one behind. */
export function isUnfinishedWrite(name: string): boolean {
  return /(^|\/)\.cursor-acp-[\da-f]{12}\.tmp$/.test(name);
}

/** Not named after the file, whose name may already be as long as names can be. */
export function draftIn(folder: string): string {
  return join(folder, `.cursor-acp-${randomBytes(6).toString('hex')}.tmp`);
}

/** Afterwards the file holds all of the data, or is as it was. A symbolic link is replaced, not followed. */
export async function writeWhole(path: string, data: string | Uint8Array, options: WriteOptions = {}): Promise<void> {
  const old = await stat(path).catch(() => undefined);
  const { mode = old?.mode, durable = true, check } = options;
  await replaceWith(path, check, async (draft) => {
    const file = await open(draft, 'wx', mode === undefined ? undefined : mode & 0o777);
    try {
      const written = await writeAll(file, data, 0);
      // Only root may give a file away, and need not always be able to.
      if (old && (old.uid !== written.uid || old.gid !== written.gid))
        await file.chown(old.uid, old.gid).catch(() => undefined);
      if (mode !== undefined && (written.mode ^ mode) & PERMISSION_BITS) await file.chmod(mode & PERMISSION_BITS);
      if (durable) await file.sync();
    } finally {
      await file.close();
    }
  });
}

export async function writeLink(path: string, target: Buffer, check?: () => unknown): Promise<void> {
  const isToFolder = (await stat(resolve(dirname(path), target.toString())).catch(() => undefined))?.isDirectory();
  // Only Windows has kinds of link. Anyone may make a junction, which is what an absolute link to a folder usually is.
  const kind = isToFolder ? (isAbsolute(target.toString()) ? 'junction' : 'dir') : 'file';
  await replaceWith(path, check, (draft) =>
    symlink(process.platform === 'win32' ? target.toString() : target, draft, kind).catch((error: unknown) => {
      throw explainLinkFailure(error, process.platform);
    }),
  );
}

export function explainLinkFailure(error: unknown, platform: NodeJS.Platform): unknown {
  if (platform !== 'win32' || (error as NodeJS.ErrnoException).code !== 'EPERM') return error;
  return new Error(t('It is a symbolic link, which Windows lets you create only in Developer Mode.'), { cause: error });
}

async function replaceWith(
  path: string,
  check: WriteOptions['check'],
  create: (draft: string) => Promise<void>,
): Promise<void> {
  const draft = draftIn(dirname(path));
  try {
    await create(draft);
    await renameFile(draft, path, check);
  } catch (error) {
    await remove(draft).catch(() => undefined);
    throw explained(error, path);
  }
}

/** Adds all of the data or none of it. `flags` decide whether a missing file is created. Returns where the data starts. */
export async function appendWhole(
  path: string,
  data: string | Uint8Array,
  { flags = 'a', mode, durable }: WriteOptions & { flags?: string | number },
): Promise<number> {
  try {
    const file = await whenFree(
      () => path,
      () => open(path, flags, mode),
    );
    try {
      const { size } = await file.stat();
      await writeAll(file, data, size)
        // A network disk may find only then that it is full.
        .then(() => (durable ? file.sync() : undefined))
        .catch(async (error: unknown) => {
          // By its path, since Windows lets a file that is open for appending only grow.
          await truncate(path, size).catch(() => undefined);
          throw error;
        });
      return size;
    } finally {
      await file.close();
    }
  } catch (error) {
    throw explained(error, path);
  }
}

/** `writeFile` goes on after a short write. The length is checked all the same, since a file system can lie. */
async function writeAll(file: FileHandle, data: string | Uint8Array, start: number): Promise<Stats> {
  await file.writeFile(data);
  const stats = await file.stat();
  if (stats.size < start + Buffer.byteLength(data)) throw Object.assign(new Error('Short write'), { code: 'ENOSPC' });
  return stats;
}

function explained(error: unknown, path: string): unknown {
  if (!isOutOfRoom(error)) return error;
  const message = t('There is no room on the disk for {0}. Free some space, and try again.', basename(path));
  return Object.assign(new Error(message, { cause: error }), { code: (error as NodeJS.ErrnoException).code });
}
