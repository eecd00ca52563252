// Files that only their owner can read.
import { dirname } from 'node:path';
import { closeSync, createReadStream, mkdir, openSync, readFile, readSync } from '../base/fs';
import { isMissing, unlessMissing } from './paths';
import { appendWhole, writeWhole } from './whole-file';

export const FILE_MODE = 0o600;
export const FOLDER_MODE = 0o700;

export async function writePrivate(path: string, data: string | Buffer, durable = true): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: FOLDER_MODE });
  await writeWhole(path, data, { mode: FILE_MODE, durable });
}

export async function appendPrivate(path: string, text: string, durable = false): Promise<void> {
  await appendWhole(path, text, { mode: FILE_MODE, durable });
}

/** A file that does not exist is empty; any other failure is one. */
export async function readIfPresent(path: string): Promise<string> {
  return (await readFile(path).catch(emptyIfMissing)).toString();
}

export function readUnlessMissing(path: string): Promise<Buffer | undefined> {
  return readFile(path).catch(unlessMissing);
}

/** A file's bytes from `start` on, which are none if it does not exist. */
export function bytesIfPresent(path: string, start: number): Promise<Buffer> {
  const chunks = createReadStream(path, { start, highWaterMark: 1024 * 1024 }).toArray() as Promise<Buffer[]>;
  return chunks.then((read) => Buffer.concat(read), emptyIfMissing);
}

export function readRangeSync(path: string, start: number, end: number): Buffer {
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(end - start);
    return bytes.subarray(0, readSync(file, bytes, { position: start }));
  } finally {
    closeSync(file);
  }
}

function emptyIfMissing(error: unknown): Buffer {
  if (isMissing(error)) return Buffer.alloc(0);
  throw error;
}
