import PQueue from 'p-queue';
import type { Subscription } from '../base/emitter';
import type { Log } from '../base/log';
import { errorMessage } from '../base/text';
import type { Checkouts } from '../checkout/checkouts';
import type { Needs } from '../checkout/prune';
import { removeLeftovers } from '../files/leftovers';
import type { Chats } from './chats';
import type { ChatStore } from './store/chat-store';
import { FORMAT } from './store/format';

/** Another window may have written a copy that its chat's file does not name yet. */
const GRACE_MS = 60 * 60_000;
const FIRST_RUN_MS = 2 * 60_000;

/** Removes the copies of files that no chat needs any more, and what killed windows have left behind. */
export class Pruner {
  private readonly runs = new PQueue({ concurrency: 1 });

  constructor(
    private readonly chats: Chats,
    private readonly store: ChatStore,
    private readonly checkouts: Checkouts,
    private readonly storage: string,
    private readonly log: Log,
  ) {}

  schedule(): Subscription {
    const run = (): void => void this.run();
    const timers = [setTimeout(run, FIRST_RUN_MS), setInterval(run, GRACE_MS)];
    return { dispose: () => timers.forEach(clearTimeout) };
  }

  async run(graceMs = GRACE_MS): Promise<void> {
    try {
      await this.runs.add(() => this.checkouts.prune(() => this.needs(), Date.now() - graceMs));
      await removeLeftovers(this.storage, Date.now() - GRACE_MS);
    } catch (error) {
      this.log.warn(`Could not prune the snapshots: ${errorMessage(error)}`);
    }
  }

  /** Undefined if the needs of some chat cannot be known: it is unreadable, or a newer version has stored it. */
  private async needs(): Promise<Needs | undefined> {
    const problems: unknown[] = [];
    const stored = await this.store.list((error) => problems.push(error));
    if (problems.length > 0 || stored.some(({ format }) => format > FORMAT)) return undefined;
    const chats = this.chats.all.map(({ status, changes }) => ({
      folder: status.identity.folder,
      ...changes.journal.needed,
      damagedAt: 0,
    }));
    for (const { id, folder } of stored) {
      const { journal, damagedAt } = await this.store.journalOf(id);
      chats.push({ folder, ...journal.needed, damagedAt });
    }
    return {
      blobs: chats.flatMap(({ blobs }) => blobs),
      snapshots: chats.flatMap(({ snapshots }) => snapshots),
      ignoredLists: chats.flatMap(({ ignoredLists }) => ignoredLists),
      folders: chats.flatMap(({ folder }) => folder ?? []),
      damagedAtMs: chats.reduce((last, { damagedAt }) => Math.max(last, damagedAt), 0),
    };
  }
}
