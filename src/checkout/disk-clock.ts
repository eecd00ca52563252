import { join } from 'node:path';
import { rmSync, writeFileSync } from '../base/fs';
import { lstatOrUndefined } from '../files/paths';
import { draftIn } from '../files/whole-file';

/** A disk's clock moves in steps, so it is a little behind even when it is the machine's own. */
export const CLOCK_LAG_MS = 10;
/** File systems keep times in steps of up to two seconds, and a second change within a step leaves no trace. */
export const TIME_STEP_MS = 2000;

/** The time as a folder's disk stamps it on files. A network or VM mount can be seconds from ours. */
export class DiskClock {
  private lead = 0;

  constructor(private readonly folder: string) {}

  now(): number {
    return Date.now() + this.lead;
  }

  /** Reads it from an empty file that is made and removed at once, in git's folder if there is one. */
  set(): void {
    const git = join(this.folder, '.git');
    const path = draftIn(lstatOrUndefined(git)?.isDirectory() ? git : this.folder);
    try {
      const before = Date.now();
      writeFileSync(path, '', { flag: 'wx' });
      const stamped = lstatOrUndefined(path)?.ctimeMs ?? before;
      const after = Date.now();
      this.lead = stamped < before - CLOCK_LAG_MS || stamped > after + 1 ? stamped - after : 0;
      rmSync(path);
    } catch {
      // Where we cannot write, neither can an agent.
    }
  }
}
