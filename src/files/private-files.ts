// Files that only their owner can read.
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { isMissing } from './paths';

export const FILE_MODE = 0o600;
export const FOLDER_MODE = 0o700;

export async function writePrivate(path: string, data: string | Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: FOLDER_MODE });
  await writeFileAtomic(path, data, { mode: FILE_MODE });
}

export function appendPrivate(path: string, text: string): Promise<void> {
  return appendFile(path, text, { mode: FILE_MODE });
}

/** A file that does not exist is empty; any other failure is one. */
export async function bytesIfPresent(path: string): Promise<Buffer> {
  try {
    return await readFile(path);
  } catch (error) {
    if (isMissing(error)) return Buffer.alloc(0);
    throw error;
  }
}

export async function readIfPresent(path: string): Promise<string> {
  return (await bytesIfPresent(path)).toString();
}
