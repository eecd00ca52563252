import { Restorer, type Restoration } from '../../review/losses/restorer';
import type { Outcome } from '../../review/undo/undoer';
import type { Desk, Progress } from './desk';
import { restorableIn, turnOfCard } from './loss-card';

/** Of a turn's card of losses: one file, or else one of its two groups. */
export interface Wanted {
  id: string;
  path?: string;
  isIgnored?: boolean;
}

/** Brings back what a turn has destroyed. */
export class Restores {
  constructor(private readonly desk: Desk) {}

  /** The files that have changed again, and are replaced only if the user agrees. */
  newerAmong(wanted: Wanted): Promise<string[]> {
    const { attributor, journal, host } = this.desk;
    return this.desk.preview(async () => {
      const restorer = new Restorer(attributor.checkout, journal, host.unsaved);
      const newer: string[] = [];
      for (const one of this.restorationsFor(wanted))
        if ((await restorer.prospectOf(one)) === 'newer') newer.push(one.loss.path);
      return newer;
    });
  }

  /** A file that is newer is refused, unless it is among `overwritten`. */
  restore(wanted: Wanted, overwritten: readonly string[] = [], onProgress?: Progress): Promise<Outcome> {
    const { desk } = this;
    return desk.write(() => {
      const agreed = new Set(overwritten);
      const restorations = this.restorationsFor(wanted).map((one) => ({
        ...one,
        overwrites: agreed.has(one.loss.path),
      }));
      const describe = (paths: string[]): string[] => paths.map((path) => `I restored ${path}, which had lost work.`);
      return desk.undoer(onProgress).undo({ ...desk.requestFor([]), restorations }, describe);
    });
  }

  private restorationsFor({ id, path, isIgnored = false }: Wanted): Restoration[] {
    const turnId = turnOfCard(id);
    return restorableIn(this.desk.journal, turnId)
      .filter((loss) => (path === undefined ? !!loss.isIgnored === isIgnored : loss.path === path))
      .map((loss) => ({ turnId, loss }));
  }
}
