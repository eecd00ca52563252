import { join } from 'node:path';
import { storedNameOf } from '../../files/hashes';
import { resolveLinks } from '../../files/paths';
import { readIfPresent, writePrivate } from '../../files/private-files';

/** The command that each project was last run with until it passed. It is in our storage, where no repository can set it. */
export class CheckCommands {
  constructor(private readonly storage: string) {}

  of(project: string): Promise<string> {
    return readIfPresent(this.pathOf(project));
  }

  remember(project: string, command: string): Promise<void> {
    return writePrivate(this.pathOf(project), command);
  }

  private pathOf(project: string): string {
    return join(this.storage, 'checks', storedNameOf(resolveLinks(project)));
  }
}
