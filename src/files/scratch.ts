import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mkdtemp } from '../base/fs';
import { remove } from './held-files';

/** The id of its process follows. */
export const SCRATCH_PREFIX = 'cursor-acp-scratch-';

/** Gives a task an empty folder that only this user can read, and removes it afterwards. */
export async function inScratchFolder<T>(task: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), `${SCRATCH_PREFIX}${process.pid}-`));
  return task(folder).finally(() => remove(folder, { recursive: true }).catch(() => undefined));
}
