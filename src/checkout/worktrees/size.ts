import { join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { lstatSync } from '../../base/fs';
import { entriesOf } from '../../files/paths';
import type { Worktree } from './records';

/** In bytes. It follows no link. */
export async function sizeOf({ path }: Worktree, stop: AbortSignal): Promise<number> {
  let size = 0;
  const folders = [path];
  for (const folder of folders) {
    await yieldToEventLoop();
    stop.throwIfAborted();
    for (const name of entriesOf(folder)) {
      const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
      if (stats?.isDirectory()) folders.push(join(folder, name));
      else size += stats?.size ?? 0;
    }
  }
  return size;
}
