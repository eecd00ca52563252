import { existsSync } from '../../base/fs';
import type { Checkouts } from '../../checkout/checkouts';
import { isInside, nameIn, resolveLinks } from '../../files/paths';
import { Attributor } from './attributor';

/** One for each folder in which the window's chats work. */
export class Attributors {
  /** By each spelling that has been asked for. */
  private readonly byFolder = new Map<string, Attributor>();

  constructor(private readonly checkouts: Checkouts) {}

  of(folder: string): Attributor {
    const known = this.byFolder.get(folder);
    if (known) return known;
    this.forgetRemoved();
    const checkout = this.checkouts.of(folder);
    const attributor = [...this.byFolder.values()].find((one) => one.checkout === checkout) ?? new Attributor(checkout);
    this.byFolder.set(folder, attributor);
    return attributor;
  }

  /** Frees the snapshots of folders that are gone, such as removed worktrees. */
  forgetRemoved(): void {
    for (const [folder, { checkout, isWatching }] of this.byFolder) {
      if (isWatching || existsSync(folder)) continue;
      this.byFolder.delete(folder);
      this.checkouts.forget(checkout);
    }
  }

  /** The editor is about to save, create, rename or delete files or folders. */
  beforeSave(...paths: string[]): Promise<void> {
    return this.forEachAround(paths, (attributor, names) =>
      attributor.isWatching ? attributor.beforeSave(names) : undefined,
    );
  }

  afterSave(...paths: string[]): Promise<void> {
    return this.forEachAround(paths, (attributor, names) => attributor.afterSave(names));
  }

  private async forEachAround(
    paths: string[],
    task: (attributor: Attributor, names: string[]) => Promise<void> | undefined,
  ): Promise<void> {
    const real = paths.map((path) => resolveLinks(path));
    for (const attributor of new Set(this.byFolder.values())) {
      const { folder } = attributor.checkout;
      const names = real.flatMap((path) => (isInside(folder, path) ? nameIn(folder, path) : []));
      // A scan that fails is made up for by the next one.
      if (names.length > 0) await task(attributor, names)?.catch(() => undefined);
    }
  }
}
