import type { Subscription } from '../base/emitter';
import type { Log } from '../base/log';
import { errorMessage } from '../base/text';
import type { Needed, Snapshots } from '../checkout/snapshots';
import type { Chats } from './chats';
import type { ChatStore } from './store/chat-store';
import { FORMAT } from './store/format';

/** Another window may have written a copy that its chat's file does not name yet. */
const GRACE_MS = 60 * 60_000;
const FIRST_RUN_MS = 2 * 60_000;

/** Removes the copies of files that no chat needs any more. */
export class Pruner {
  constructor(
    private readonly chats: Chats,
    private readonly store: ChatStore,
    private readonly snapshots: Snapshots,
    private readonly log: Log,
  ) {}

  schedule(): Subscription {
    const run = (): void => void this.run();
    const timers = [setTimeout(run, FIRST_RUN_MS), setInterval(run, GRACE_MS)];
    return { dispose: () => timers.forEach(clearTimeout) };
  }

  async run(graceMs = GRACE_MS): Promise<void> {
    const beforeMs = Date.now() - graceMs;
    try {
      const needed = await this.needed();
      if (needed) await this.snapshots.prune(needed, beforeMs);
    } catch (error) {
      this.log.warn(`Could not prune the snapshots: ${errorMessage(error)}`);
    }
  }

  /** Undefined if the needs of some chat cannot be known: it is unreadable, or a newer version has stored it. */
  private async needed(): Promise<Map<string, Needed> | undefined> {
    const needed = new Map<string, Needed>();
    const add = (folder: string | null, more: Needed): void => {
      const { blobs = [], snapshots = [] } = needed.get(folder ?? '') ?? {};
      needed.set(folder ?? '', { blobs: blobs.concat(more.blobs), snapshots: snapshots.concat(more.snapshots) });
    };
    const problems: unknown[] = [];
    for (const { id, folder, format } of await this.store.list((error) => problems.push(error))) {
      const ledger = await this.store.ledgerOf(id);
      if (format > FORMAT || ledger.isDamaged) return undefined;
      add(folder, ledger.needed);
    }
    if (problems.length > 0) return undefined;
    for (const { status, changes } of this.chats.all) add(status.identity.folder, changes.ledger.needed);
    return needed;
  }
}
