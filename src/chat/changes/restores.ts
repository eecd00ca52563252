import type { Outcome, Progress, Wanted } from '../../model/changes';
import { Restorer, type Restoration } from '../../review/losses/restorer';
import { lossesOf, turnOfCard } from './loss-card';
import type { ReviewContext } from './review-context';

/** Brings back what a turn has destroyed. */
export class Restores {
  constructor(private readonly context: ReviewContext) {}

  /** For when copies have been removed. */
  refresh(): void {
    this.context.showLosses();
  }

  /** The files that have changed again, and are replaced only if the user agrees. */
  newerAmong(wanted: Wanted): Promise<string[]> {
    const { attributor, journal, host } = this.context;
    return this.context.preview(async () => {
      const restorer = new Restorer(attributor.checkout, journal, host.unsaved);
      const newer: string[] = [];
      for (const one of this.restorationsFor(wanted))
        if ((await restorer.prospectOf(one)) === 'newer') newer.push(one.loss.path);
      return newer;
    });
  }

  /** A file that is newer is refused, unless it is among `overwritten`. */
  restore(wanted: Wanted, overwritten: readonly string[] = [], onProgress?: Progress): Promise<Outcome> {
    const { context } = this;
    return context.enqueueWrite(() => {
      const agreed = new Set(overwritten);
      const restorations = this.restorationsFor(wanted).map((one) => ({
        ...one,
        overwrites: agreed.has(one.loss.path),
      }));
      const describe = (paths: string[]): string[] => paths.map((path) => `I restored ${path}, which had lost work.`);
      return context.undoer(onProgress).undo({ ...context.requestFor([]), restorations }, describe);
    });
  }

  /** Of several versions of a file, the first is the one that the turn began with. */
  private restorationsFor({ id, rowId, isIgnored = false }: Wanted): Restoration[] {
    const { journal, attributor } = this.context;
    const paths = new Set<string>();
    return lossesOf(journal, attributor.checkout.blobs, turnOfCard(id))
      .filter((one) => one.status === 'restorable' && (rowId ? one.id === rowId : !!one.loss.isIgnored === isIgnored))
      .filter(({ loss }) => !paths.has(loss.path) && paths.add(loss.path));
  }
}
