import { t } from '@vscode/l10n';
import PQueue from 'p-queue';
import type { UnsavedFiles } from '../../api/ports';
import type { Log } from '../../base/log';
import type { Git } from '../../files/git';
import type { Author, Outcome, Progress, Selected } from '../../model/changes';
import { isBusy } from '../../model/status/status';
import type { Attributor } from '../../review/attribution/attributor';
import type { Attributors } from '../../review/attribution/attributors';
import type { Journal } from '../../review/journal/journal';
import { ChangeList } from '../../review/pending/change-list';
import { FileViews, unreviewed, type Scope } from '../../review/pending/file-views';
import { sourceOf } from '../../review/pending/pending-file';
import { Stager } from '../../review/staging/stage';
import type { PlannerContext, Request } from '../../review/undo/planner';
import { Undoer } from '../../review/undo/undoer';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';
import { ChangeTracker, type TrackerParts } from './change-tracker';
import { showLosses } from './loss-card';
import { SnapshotProgress } from './snapshot-progress';
import { commandOf } from './turn-reports';

export interface ChangesHost {
  git: Git;
  attributors: Attributors;
  unsaved: UnsavedFiles;
  services: { log: Log };
  /** For how long after its end a command may still write. */
  patience: { aftermathMs: number };
  hasFolder(folder: string): boolean;
  hasFolderNow(folder: string): boolean;
}

/** A chat's journal, with what only the window's list of chats can do for it. */
export interface StoredJournal extends Pick<PlannerContext, 'otherChats'> {
  journal: Journal;
  persist: () => Promise<void>;
}

/** What the ways of reviewing a chat's changes share: its folder's parts, and the queue in which they take turns. */
export class ReviewContext {
  readonly timeline: Timeline;
  readonly journal: Journal;
  readonly list: ChangeList;
  readonly tracker: ChangeTracker;
  readonly work = new PQueue({ concurrency: 1 });
  private reviewing?: Promise<unknown>;
  private closed = false;

  constructor(
    slice: Slice<'review'>,
    { timeline, onlyReads, onMove }: Pick<TrackerParts, 'timeline' | 'onlyReads' | 'onMove'>,
    private readonly kept: StoredJournal,
    readonly host: ChangesHost,
  ) {
    const { journal, persist } = kept;
    this.timeline = timeline;
    this.journal = journal;
    this.list = new ChangeList(
      journal,
      () => (this.isTrusted ? this.attributor.checkout : undefined),
      async (paths) => this.tracker.subscriber?.findMoves(paths),
    );
    this.tracker = new ChangeTracker({
      ...{ timeline, journal, persist, onlyReads, onMove },
      list: this.list,
      progress: new SnapshotProgress(slice),
      log: host.services.log,
      patience: host.patience,
      attributor: () => (this.isOurs ? this.attributor : undefined),
    });
  }

  /** The window has the chat and its folder. */
  get isOurs(): boolean {
    return this.isTrusted && !this.timeline.status.storage.elsewhere;
  }

  get attributor(): Attributor {
    return this.host.attributors.of(this.folder);
  }

  get views(): FileViews {
    return new FileViews(this.attributor.checkout, this.journal);
  }

  stager(authors: Author[]): Stager {
    return new Stager(this.host.git, this.attributor.checkout, this.journal, authors);
  }

  undoer(onProgress?: Progress): Undoer {
    const { persist, otherChats } = this.kept;
    return new Undoer(this.attributor, this.journal, {
      ...{ persist, otherChats, onProgress },
      subscriber: this.tracker.subscriber,
      unsaved: this.host.unsaved,
      commandOf: (id) => commandOf(this.timeline, id),
    });
  }

  requestFor(selected: Selected[], scope: Scope = unreviewed(this.journal)): Request {
    const wanted = new Map<string, Selected[]>();
    for (const one of selected) wanted.set(one.path, [...(wanted.get(one.path) ?? []), one]);
    const files: Request['files'] = new Map(
      [...wanted].map(([path, all]) => [
        path,
        (record) => all.some(({ sources }) => sources?.includes(sourceOf(record)) ?? true),
      ]),
    );
    return { scope, files };
  }

  /** For what writes nothing, and tells what a writing would do. */
  preview<T>(task: () => Promise<T>): Promise<T> {
    return this.work.add(() => {
      this.assertCanWrite();
      return task();
    });
  }

  enqueue<T>(task: () => Promise<T>): Promise<T> {
    return this.work.add(async () => {
      if (this.timeline.status.storage.elsewhere) throw new Error(t('This chat was opened in another window'));
      if (this.closed) throw new Error(t('This chat has been closed. Open it from Chat History, and try again.'));
      const result = await (this.reviewing = task());
      this.showLosses();
      await this.list.refresh();
      return result;
    });
  }

  /** For what writes files, which must not race the agent. */
  enqueueWrite<T>(task: () => Promise<T>): Promise<T> {
    return this.enqueue(async () => {
      this.assertCanWrite();
      return task();
    });
  }

  /** `describe` words it for the agent, given the files that have changed. */
  async undo(request: Request, describe: (paths: string[]) => string[], onProgress?: Progress): Promise<Outcome> {
    const outcome = await this.undoer(onProgress).undo(request, describe);
    // The undo has happened, whatever git says.
    const stillStaged = await this.stager(['edit', 'command'])
      .stillStaged(outcome.done)
      .catch(() => []);
    return stillStaged.length > 0 ? { ...outcome, stillStaged } : outcome;
  }

  /** Brings the cards of losses up to date with what has been restored, and with the copies that there are. */
  showLosses(): void {
    const { lost } = this.journal.losses;
    if (this.isOurs) showLosses(this.timeline, this.journal, this.attributor.checkout.blobs, lost.keys());
  }

  /** Lets a Keep or an Undo that is under way finish, and refuses later ones, which could not be recorded. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled([this.reviewing]);
    this.tracker.dispose();
  }

  private get folder(): string {
    return this.timeline.status.identity.folder ?? '';
  }

  private get isTrusted(): boolean {
    return this.folder !== '' && this.host.hasFolder(this.folder);
  }

  private assertCanWrite(): void {
    if (isBusy(this.timeline.status.conversation))
      throw new Error(t('The agent is still working. Stop it, or wait for the turn to end.'));
    if (this.folder === '' || !this.host.hasFolderNow(this.folder))
      throw new Error(t("This chat's folder is not open"));
  }
}
