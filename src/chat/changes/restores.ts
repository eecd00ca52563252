import type { Outcome, Progress, Wanted } from '../../model/changes';
import { Restorer, type Restoration } from '../../review/losses/restorer';
import type { Desk } from './desk';
import { lossesOf, turnOfCard } from './loss-card';

/** Brings back what a turn has destroyed. */
export class Restores {
  constructor(private readonly desk: Desk) {}

  /** For when copies have been removed. */
  refresh(): void {
    this.desk.showLosses();
  }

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

  /** Of several versions of a file, the first is the one that the turn began with. */
  private restorationsFor({ id, rowId, isIgnored = false }: Wanted): Restoration[] {
    const { journal, attributor } = this.desk;
    const paths = new Set<string>();
    return lossesOf(journal, attributor.checkout.blobs, turnOfCard(id))
      .filter((one) => one.status === 'restorable' && (rowId ? one.id === rowId : !!one.loss.isIgnored === isIgnored))
      .filter(({ loss }) => !paths.has(loss.path) && paths.add(loss.path));
  }
}
