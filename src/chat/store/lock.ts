import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import * as z from 'zod';
import { parseJson } from '../../base/json';
import { readIfPresent, writePrivate } from '../../files/private-files';

const claimSchema = z.object({ token: z.string(), host: z.string(), pid: z.int().positive() });

/**
 * Names a chat's one writer. The last claim wins and a writer checks before each write, so a user can take a chat
 * from a window that they cannot reach, such as the host of a dropped remote connection.
 */
export class Lock {
  private readonly token = randomUUID();

  constructor(private readonly path: string) {}

  async holder(): Promise<'us' | 'other' | 'nobody'> {
    const claim = parseJson(claimSchema, await readIfPresent(this.path));
    if (!claim) return 'nobody';
    if (claim.token === this.token) return 'us';
    return claim.host !== hostname() || isAlive(claim.pid) ? 'other' : 'nobody';
  }

  claim(): Promise<void> {
    return writePrivate(this.path, JSON.stringify({ token: this.token, host: hostname(), pid: process.pid }));
  }

  async release(): Promise<void> {
    if ((await this.holder()) === 'us') await rm(this.path, { force: true });
  }
}

/** A process that we may not signal is another user's, and so has merely inherited the id. */
function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
