import type { Checkouts } from '../../checkout/checkouts';
import { isInside, nameIn, resolveLinks } from '../../files/paths';
import { Attributor } from './attributor';

/** One for each folder in which the window's chats work. */
export class Attributors {
  private readonly byFolder = new Map<string, Attributor>();

  constructor(private readonly checkouts: Checkouts) {}

  of(folder: string): Attributor {
    const attributor = this.byFolder.get(folder) ?? new Attributor(this.checkouts.of(folder));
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
    for (const [given, attributor] of this.byFolder) {
      const folder = resolveLinks(given);
      // A look that fails is made up for by the next one.
      if (isInside(folder, real)) await task(attributor, nameIn(folder, real))?.catch(() => undefined);
    }
  }
}
