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
    const checkout = this.checkouts.of(folder);
    const attributor = [...this.byFolder.values()].find((one) => one.checkout === checkout) ?? new Attributor(checkout);
    this.byFolder.set(folder, attributor);
    return attributor;
  }

  /** The editor is about to save a file. */
  beforeSave(path: string): Promise<void> {
    return this.forEachAround(path, (attributor, name) =>
      attributor.isWatching ? attributor.beforeSave(name) : undefined,
    );
  }

  afterSave(path: string): Promise<void> {
    return this.forEachAround(path, (attributor, name) => attributor.afterSave(name));
  }

  private async forEachAround(
    path: string,
    task: (attributor: Attributor, name: string) => Promise<void> | undefined,
  ): Promise<void> {
    const real = resolveLinks(path);
    for (const attributor of new Set(this.byFolder.values())) {
      const { folder } = attributor.checkout;
      // A look that fails is made up for by the next one.
      if (isInside(folder, real)) await task(attributor, nameIn(folder, real))?.catch(() => undefined);
    }
  }
}
