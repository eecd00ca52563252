import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { remove } from './held-files';

/** Gives a task an empty folder that only this user can read, and removes it afterwards. */
export async function inScratchFolder<T>(task: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'cursor-acp-'));
  return task(folder).finally(() => remove(folder, { recursive: true }).catch(() => undefined));
}
