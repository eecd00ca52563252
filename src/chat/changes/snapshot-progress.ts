import type { Subscription } from '../../base/emitter';
import type { FolderSnapshots } from '../../checkout/snapshots/folder-snapshots';
import type { Slice } from '../status-board';

/** A snapshot that is done by then needs no progress shown. */
const QUICK_MS = 400;

export class SnapshotProgress {
  private waits = 0;

  constructor(private readonly slice: Slice<'review'>) {}

  /** Shows how far the folder's snapshot has come, for as long as a task takes. */
  async during<T>(snapshots: FolderSnapshots, task: Promise<T>): Promise<T> {
    const show = (snapshotPercent: number | null): void => this.slice.set({ snapshotPercent });
    let progress: Subscription | undefined;
    const timer = setTimeout(() => {
      show(this.slice.value.snapshotPercent ?? 0);
      progress = snapshots.onProgress((share) => show(Math.floor(share * 100)));
    }, QUICK_MS);
    this.waits++;
    try {
      return await task;
    } finally {
      clearTimeout(timer);
      progress?.dispose();
      if (--this.waits === 0) show(null);
    }
  }
}
