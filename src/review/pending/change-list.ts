import { resolve } from 'node:path';
import PQueue from 'p-queue';
import { Emitter } from '../../base/emitter';
import { inSlices } from '../../base/time-slices';
import type { Checkout } from '../../checkout/checkouts';
import { stampOf } from '../../checkout/snapshots/file-table';
import { lstatOrUndefined } from '../../files/paths';
import type { Journal } from '../journal/journal';
import { FileViews, unreviewed } from './file-views';
import { summarize, type PendingFile } from './pending-file';

/** A file that has changed more recently than this may change again without a trace. */
const SETTLING_MS = 50;

interface Derived {
  /** What it was derived from, if that can be relied on to change with it. */
  basis?: string;
  file?: PendingFile;
  wasThere: boolean;
}

/** What awaits review. It is derived from the journal, the disk and HEAD, and only remembered for as long as they stand. */
export class ChangeList {
  files: ReadonlyMap<string, PendingFile> = new Map();
  /** In a git repository, there is work to review, or kept work that was done on the present commit. */
  hasUncommittedWork = false;
  private readonly changed = new Emitter<void>();
  readonly onChange = this.changed.on;
  private readonly derived = new Map<string, Derived>();
  private readonly work = new PQueue({ concurrency: 1 });
  private waiting?: Promise<void>;

  /** `findMoves` looks at the whole folder, so that the records of a file that is missing can follow it. */
  constructor(
    private readonly journal: Journal,
    private readonly checkout: () => Checkout | undefined,
    private readonly findMoves: (paths: string[]) => Promise<void>,
  ) {}

  /** Cheap when nothing has changed: a look at each file that has something unreviewed, and at a few of git's. */
  refresh(): Promise<void> {
    if (this.work.size > 0 && this.waiting) return this.waiting;
    return (this.waiting = this.work.add(() => this.update()));
  }

  private async update(): Promise<void> {
    const checkout = this.checkout();
    if (!checkout) return;
    const { files, hasUncommittedWork, journal } = this;
    await this.derive(checkout);
    const repository = checkout.repositories.at('');
    if (journal.paths.length > 0 && (await repository.findFolders()))
      this.hasUncommittedWork = this.files.size > 0 || journal.hasWorkOn((await repository.position()).head);
    if (files !== this.files || hasUncommittedWork !== this.hasUncommittedWork) this.changed.fire();
  }

  private async derive(checkout: Checkout): Promise<void> {
    const { journal, derived } = this;
    const openPaths = (): string[] =>
      journal.paths.filter((path) => journal.recordsAt(path).some((record) => !journal.isSettled(record)));
    let open = new Set(openPaths());
    let outdated = await this.outdatedAmong(open, checkout);
    const hasGone = (path: string): boolean =>
      outdated.get(path)?.wasThere === false &&
      derived.get(path)?.wasThere !== false &&
      journal.leftAt(path)?.is === 'present';
    const missing = [...outdated.keys()].filter(hasGone);
    if (missing.length > 0) {
      await this.findMoves(missing);
      open = new Set(openPaths());
      outdated = await this.outdatedAmong(open, checkout);
    }

    const gone = [...derived.keys()].filter((path) => !open.has(path));
    if (outdated.size + gone.length === 0) return;
    for await (const view of new FileViews(checkout, journal).of(outdated.keys(), unreviewed(journal))) {
      const entry = outdated.get(view.path);
      if (entry) entry.file = summarize(view);
    }
    for (const path of gone) derived.delete(path);
    for (const [path, entry] of outdated) derived.set(path, entry);
    this.files = withMovesAsOneRow([...derived.values()].flatMap(({ file }) => file ?? []));
  }

  private async outdatedAmong(
    paths: Set<string>,
    { folder, clock, repositories }: Checkout,
  ): Promise<Map<string, Derived>> {
    const outdated = new Map<string, Derived>();
    for (const [root, files] of repositories.sort([...paths].map((path) => ({ path })))) {
      const { head } = (await repositories.positions([root]))[root] ?? {};
      await inSlices(files, ({ path }) => {
        const stats = lstatOrUndefined(resolve(folder, path));
        const isStampReliable = (stats?.ctimeMs ?? 0) < clock.now() - SETTLING_MS;
        const basis = isStampReliable
          ? [this.journal.revisionOf(path), head, stats && stampOf(stats)].join()
          : undefined;
        if (!basis || basis !== this.derived.get(path)?.basis)
          outdated.set(path, { basis, wasThere: stats !== undefined });
      });
    }
    return outdated;
  }
}

/** A file that was written anew under another name, and then deleted. Work of another source on the old one keeps its own row. */
function withMovesAsOneRow(all: PendingFile[]): Map<string, PendingFile> {
  const files = new Map(all.map((file) => [file.path, file]));
  for (const file of all) {
    for (const other of file.tiedTo.flatMap((path) => files.get(path) ?? [])) {
      const [gone, come] = file.kind === 'deleted' ? [file, other] : [other, file];
      const isSameWork = gone.parts.every((part) => come.parts.some(({ source }) => source === part.source));
      if (
        !isSameWork ||
        gone.kind !== 'deleted' ||
        come.kind !== 'created' ||
        files.get(come.path) !== come ||
        !files.delete(gone.path)
      )
        continue;
      files.set(come.path, { ...come, from: gone.path, kind: 'modified', tiedTo: [gone.path] });
    }
  }
  return files;
}
