import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readdir } from '../base/fs';
import { remove } from './held-files';
import { lstatOrUndefined } from './paths';
import { isAlive } from './processes';
import { SCRATCH_PREFIX } from './scratch';
import { isUnfinishedWrite } from './whole-file';

/** No file of ours lies deeper in the storage. */
const DEPTH = 3;

/** Removes the temporary files that killed windows have left in our storage and in the system's folder for them. */
export async function removeLeftovers(storage: string, beforeMs: number): Promise<void> {
  const isAbandoned = (name: string): boolean =>
    name.startsWith(SCRATCH_PREFIX) && !isAlive(parseInt(name.slice(SCRATCH_PREFIX.length)));
  const scratch = (await readdir(tmpdir()).catch(() => [])).filter(isAbandoned).map((name) => join(tmpdir(), name));
  for (const path of [...scratch, ...(await unfinishedIn(storage, DEPTH))])
    if ((lstatOrUndefined(path)?.mtimeMs ?? 0) < beforeMs)
      await remove(path, { recursive: true }).catch(() => undefined);
}

async function unfinishedIn(folder: string, depth: number): Promise<string[]> {
  const found: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if (isUnfinishedWrite(entry.name)) found.push(path);
    else if (entry.isDirectory() && depth > 0) found.push(...(await unfinishedIn(path, depth - 1)));
  }
  return found;
}
