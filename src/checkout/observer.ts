import type { DiskClock } from './disk-clock';
import { differencesIn, type FileChange, type FileChanges } from './file-changes';
import type { Positions, Repositories } from './repositories';
import type { FolderSnapshots, Taken } from './snapshots/folder-snapshots';
import type { Snapshot } from './snapshots/snapshot';
import type { Spellings } from './spellings';

/** The state of a folder from which a later scan can go on. */
export interface Checkpoint {
  snapshot: string;
  positions: Positions;
  /** When the folder was last listed, by its disk's clock. */
  at: number;
}

export interface Scan extends FileChanges {
  isWhole: boolean;
  /** Of a window's first scan: what has changed since the last one of an earlier window. */
  unobserved?: FileChange[];
  snapshot: Snapshot;
  from: Checkpoint;
  to: Checkpoint;
}

/** Knows the last version of every file of a checkout, and where its git stood. Its caller takes one scan at a time. */
export class Observer {
  private last?: Checkpoint;
  private nested?: { of: Snapshot['surroundings']; roots: string[] };

  constructor(
    private readonly snapshots: FolderSnapshots,
    private readonly repositories: Repositories,
    private readonly spellings: Spellings,
    private readonly clock: DiskClock,
  ) {}

  get checkpoint(): Checkpoint | undefined {
    return this.last;
  }

  /** What has changed since the last scan, anywhere or at some paths. The first of a window finds nothing. */
  async scan(only?: string[]): Promise<Scan> {
    if (!this.last) this.clock.set();
    const startedAt = this.clock.now();
    const earlier = this.last;
    const atStart = earlier && !only && (await this.repositories.positions(Object.keys(earlier.positions)));
    const taken = await this.snapshots.take(earlier && only);
    const { snapshot, id, isWhole } = taken;
    // What git did to the other files is yet to be seen, and must then be known for its doing.
    const positions =
      earlier && !isWhole ? earlier.positions : await this.repositories.positions(this.rootsIn(snapshot));
    const to = { snapshot: id, positions, at: isWhole ? startedAt : (earlier?.at ?? startedAt) };
    const found = earlier ? await this.changesIn(taken, earlier.at) : { differences: [], hidden: [] };
    const since = earlier ? undefined : taken.previousListedAt;
    const unobserved = since ? (await this.changesIn(taken, since)).differences : undefined;
    // If git moved while the folder was being read, the next scan may find more of its work.
    this.last = atStart ? { ...to, positions: { ...positions, ...atStart } } : to;
    return { ...found, isWhole, unobserved, snapshot, from: earlier ?? to, to };
  }

  /** What has changed between a checkpoint, perhaps of another window, and the last scan. */
  async since(from: Checkpoint): Promise<Scan> {
    const taken = await this.snapshots.since(from.snapshot);
    const found = await this.changesIn(taken, from.at);
    return { ...found, isWhole: true, snapshot: taken.snapshot, from, to: this.last ?? from };
  }

  private changesIn(taken: Taken, since: number): Promise<FileChanges> {
    return differencesIn(this.snapshots.folder, taken, since, this.spellings);
  }

  private rootsIn({ surroundings }: Snapshot): string[] {
    if (this.nested?.of !== surroundings) {
      const roots = [...surroundings.keys()].flatMap((path) =>
        path.endsWith('/.git') ? path.slice(0, -'/.git'.length) : [],
      );
      this.nested = { of: surroundings, roots: ['', ...roots] };
    }
    return this.nested.roots;
  }
}
