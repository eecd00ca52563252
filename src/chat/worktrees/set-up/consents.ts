import { join } from 'node:path';
import { hashOfText, storedNameOf } from '../../../files/hashes';
import { resolveLinks } from '../../../files/paths';
import { readIfPresent, writePrivate } from '../../../files/private-files';
import type { SetUp } from './read';

/** By project, the set-up that the user allowed last. */
export class SetUpConsents {
  constructor(private readonly storage: string) {}

  async has(projectRoot: string, setUp: SetUp): Promise<boolean> {
    return (await readIfPresent(this.fileFor(projectRoot))) === fingerprintOf(setUp);
  }

  give(projectRoot: string, setUp: SetUp): Promise<void> {
    return writePrivate(this.fileFor(projectRoot), fingerprintOf(setUp));
  }

  private fileFor(projectRoot: string): string {
    return join(this.storage, 'set-ups', storedNameOf(resolveLinks(projectRoot)));
  }
}

export function fingerprintOf({ commands, script }: SetUp): string {
  return hashOfText(JSON.stringify([commands, script?.name, script?.text]));
}
