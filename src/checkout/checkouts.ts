import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { FileLister } from '../files/file-lister';
import type { Git } from '../files/git';
import { isInside, nameIn } from '../files/paths';
import { Blobs } from './blobs';
import { Observer } from './observer';
import { prune, type Needs } from './prune';
import { Repositories } from './repositories';
import { FolderSnapshots } from './snapshots/folder-snapshots';

/** A folder in which agents work. The chats of a window share it. */
export interface Checkout {
  folder: string;
  blobs: Blobs;
  snapshots: FolderSnapshots;
  repositories: Repositories;
  observer: Observer;
}

export class Checkouts {
  readonly blobs: Blobs;
  private readonly inUse = new Map<string, Checkout>();

  constructor(
    private readonly storage: string,
    private readonly git: Git,
    private readonly lister: FileLister,
  ) {
    this.blobs = new Blobs(storage);
  }

  of(folder: string): Checkout {
    const checkout = this.inUse.get(folder) ?? this.open(folder);
    this.inUse.set(folder, checkout);
    return checkout;
  }

  /** What was written since `beforeMs` may be on its way into a chat, and stays. */
  prune(findNeeds: () => Promise<Needs | undefined>, beforeMs: number): Promise<void> {
    return prune(this.blobs, this.latestFolder, findNeeds, beforeMs);
  }

  private open(folder: string): Checkout {
    const { blobs, lister, storage } = this;
    // A home folder holds our own storage, whose copies must not be copied again.
    const own = isInside(folder, storage) ? nameIn(folder, storage) : undefined;
    const latestPath = join(
      this.latestFolder,
      `${createHash('sha256').update(folder).digest('hex').slice(0, 32)}.json`,
    );
    const snapshots = new FolderSnapshots(folder, latestPath, blobs, {
      visit: (each) =>
        lister.visit(folder, own === undefined ? each : (path) => path.startsWith(`${own}/`) || each(path)),
      ignoredAmong: async (paths) => (await lister.ignoredAmong(folder, paths)).add(own ?? ''),
    });
    const repositories = new Repositories(this.git, folder);
    return { folder, blobs, snapshots, repositories, observer: new Observer(snapshots, repositories) };
  }

  private get latestFolder(): string {
    return join(this.storage, 'checkouts');
  }
}
