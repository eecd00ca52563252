import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import * as z from 'zod';
import { stat, utimes } from '../../base/fs';
import { parseJson } from '../../base/json';
import { remove, whenFree } from '../../files/held-files';
import { unlessMissing } from '../../files/paths';
import { readIfPresent, writePrivate } from '../../files/private-files';
import { isAlive } from '../../files/processes';

const RENEW_MS = 2000;
/** A host's name and a process id prove little: containers and laptops change the one, and reuse the other. */
export const STALE_MS = 15_000;

const claimSchema = z.object({ token: z.string(), host: z.string(), pid: z.int().positive() });

/**
 * Names a chat's one writer. The last claim wins and a writer checks before each write, so a user can take a chat
 * from a window that they cannot reach, such as the host of a dropped remote connection.
 */
export class Lock {
  private readonly token = randomUUID();
  private renewedAt = 0;

  constructor(private readonly path: string) {}

  async holder(): Promise<'us' | 'other' | 'nobody'> {
    const claim = parseJson(claimSchema, await readIfPresent(this.path));
    if (!claim) return 'nobody';
    if (claim.token === this.token) return 'us';
    const renewedAt = (await stat(this.path).catch(unlessMissing))?.mtimeMs ?? 0;
    // A clock can have been set back.
    if (Math.abs(Date.now() - renewedAt) > STALE_MS) return 'nobody';
    return claim.host !== hostname() || isAlive(claim.pid) ? 'other' : 'nobody';
  }

  claim(): Promise<void> {
    return writePrivate(this.path, JSON.stringify({ token: this.token, host: hostname(), pid: process.pid }));
  }

  /** For the holder. It sets the file's time, which takes no room on a full disk. */
  async renew(): Promise<void> {
    const now = new Date();
    if (Math.abs(now.getTime() - this.renewedAt) < RENEW_MS) return;
    await whenFree(
      () => this.path,
      () => utimes(this.path, now, now),
    );
    this.renewedAt = now.getTime();
  }

  async release(): Promise<void> {
    if ((await this.holder()) === 'us') await remove(this.path);
  }
}
