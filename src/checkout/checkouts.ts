import { join } from 'node:path';
import type { FileLister } from '../files/file-lister';
import type { Git } from '../files/git';
import { storedNameOf } from '../files/hashes';
import { isInside, nameIn, resolveLinks } from '../files/paths';
import { volumeAt } from '../files/spelling';
import { Blobs } from './blobs';
import { DiskClock } from './disk-clock';
import type { CopyPolicy } from './ignored/ignored-copies';
import { IgnoredFiles } from './ignored/ignored-files';
import { Observer } from './observer';
import { prune, type Needs } from './prune';
import { Repositories } from './repositories';
import { FolderSnapshots } from './snapshots/folder-snapshots';
import { Spellings } from './spellings';

/** A folder in which agents work. The chats of a window share it. */
export interface Checkout {
  /** As the disk spells it. */
  folder: string;
  clock: DiskClock;
  spellings: Spellings;
  blobs: Blobs;
  snapshots: FolderSnapshots;
  repositories: Repositories;
  observer: Observer;
  ignored: IgnoredFiles;
}

export class Checkouts {
  readonly blobs: Blobs;
  private readonly inUse = new Map<string, Checkout>();

  constructor(
    private readonly storage: string,
    private readonly git: Git,
    private readonly lister: FileLister,
    policy: CopyPolicy,
  ) {
    this.blobs = new Blobs(storage, policy);
  }

  /** The same for every spelling of a folder. */
  of(given: string): Checkout {
    const folder = resolveLinks(given);
    const checkout = this.inUse.get(folder) ?? this.open(folder);
    this.inUse.set(folder, checkout);
    return checkout;
  }

  forget({ folder }: Checkout): void {
    this.inUse.delete(folder);
  }

  /** What was written since `beforeMs` may be on its way into a chat, and stays. */
  prune(findNeeds: () => Promise<Needs | undefined>, beforeMs: number): Promise<void> {
    return prune(this.blobs, this.latestFolder, findNeeds, beforeMs);
  }

  private open(folder: string): Checkout {
    const { blobs, lister } = this;
    const storage = resolveLinks(this.storage);
    const spellings = new Spellings(volumeAt(folder), process.platform);
    // A home folder holds our own storage, whose copies must not be copied again.
    const own = isInside(folder, storage) ? nameIn(folder, storage) : undefined;
    const clock = new DiskClock(folder);
    const latestPath = join(this.latestFolder, `${storedNameOf(folder)}.json`);
    const snapshots = new FolderSnapshots(folder, latestPath, blobs, clock, {
      visit: (each) =>
        spellings.respell(
          (take) => lister.visit(folder, take),
          own === undefined ? each : (path) => path.startsWith(`${own}/`) || each(path),
        ),
      onDisk: () => spellings.onDisk(),
      ignoredAmong: async (paths) => (await lister.ignoredAmong(folder, paths)).add(own ?? ''),
    });
    const repositories = new Repositories(this.git, folder, spellings, clock);
    const observer = new Observer(snapshots, repositories, spellings, clock);
    return {
      folder,
      clock,
      spellings,
      blobs,
      snapshots,
      repositories,
      observer,
      ignored: new IgnoredFiles(folder, blobs, clock),
    };
  }

  private get latestFolder(): string {
    return join(this.storage, 'checkouts');
  }
}
