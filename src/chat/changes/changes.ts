import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import PQueue from 'p-queue';
import type { Log } from '../../base/log';
import { oneLine } from '../../base/text';
import type { Blobs } from '../../checkout/blobs';
import type { Snapshots } from '../../checkout/snapshots';
import type { Attachment } from '../../model/entries';
import type { Ledger } from '../../review/ledger';
import type { Refusal, UnsavedFiles } from '../../review/restorer';
import { Review, type Outcome } from '../../review/review';
import { filesToRewind, type RewoundFile } from '../../review/rewind';
import type { Draft } from '../draft/draft';
import type { Timeline } from '../timeline';
import { ChangeTracker } from './change-tracker';

export interface ChangesHost {
  snapshots: Snapshots;
  unsaved: UnsavedFiles;
  services: { log: Log };
  hasFolder(folder: string): boolean;
}

export interface RewindPreview {
  files: RewoundFile[];
  refused: Refusal[];
  /** Another commit is checked out than when the message was sent. */
  headMoved: boolean;
}

/** What a chat has changed in its folder, and the ways to review it. */
export class Changes {
  readonly tracker: ChangeTracker;
  private readonly work = new PQueue({ concurrency: 1 });
  private reviewing?: unknown;
  private closed = false;

  constructor(
    private readonly timeline: Timeline,
    private readonly draft: Draft,
    readonly ledger: Ledger,
    private readonly host: ChangesHost,
  ) {
    this.tracker = new ChangeTracker(timeline, ledger, this.work, host.snapshots, host.services.log);
  }

  get blobs(): Blobs {
    return this.host.snapshots.of(this.timeline.status.folder ?? '').blobs;
  }

  /** Starts what can be done ahead of a turn, in a folder that this window trusts. */
  prepare(): void {
    const { folder, elsewhere } = this.timeline.status;
    if (folder !== null && !elsewhere && this.host.hasFolder(folder)) this.tracker.warmUp(folder);
  }

  async recover(): Promise<void> {
    const { folder } = this.timeline.status;
    if (folder !== null && this.host.hasFolder(folder)) await this.tracker.recover(folder);
  }

  /** For looking. It need not wait for what is being recorded. */
  get view(): Pick<Review, 'hunksOf' | 'original' | 'preview'> {
    return this.review;
  }

  keep<T>(task: (review: Pick<Review, 'keep' | 'keepHunk' | 'followSave'>) => T | Promise<T>): Promise<T> {
    return this.work.add(async () => {
      if (this.timeline.status.elsewhere) throw new Error(t('This chat was opened in another window'));
      if (this.closed) throw new Error(t('This chat has been closed. Open it from Chat History, and try again.'));
      return (this.reviewing = task(this.review));
    });
  }

  /** Lets a Keep or an Undo that is under way finish, and refuses later ones, which could not be recorded. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled([this.reviewing]);
  }

  /** For what writes files, which must not race the agent. */
  restore(task: (review: Review) => Promise<Outcome>): Promise<Outcome> {
    return this.keep(() => {
      this.assertCanRestore();
      return task(this.review);
    });
  }

  assertCanRestore(): void {
    const { phase, folder } = this.timeline.status;
    if (phase !== 'idle') throw new Error(t('The agent is still working. Stop it, or wait for the turn to end.'));
    if (!this.host.hasFolder(folder ?? '')) throw new Error(t("This chat's folder is not open"));
  }

  async previewRewind(promptId: string): Promise<RewindPreview> {
    this.assertCanRestore();
    const from = await this.work.add(() => this.firstStepFrom(promptId));
    const { steps } = this.ledger;
    const head = await this.host.snapshots.git.head(this.timeline.status.folder ?? '');
    const preview: RewindPreview = {
      files: [],
      refused: [],
      headMoved: from < steps.length && steps[from]?.head !== head,
    };
    for (const file of filesToRewind(steps, from)) {
      const result = await this.review.preview(file);
      if (result === true) preview.files.push(file);
      else if (result) preview.refused.push(result);
    }
    return preview;
  }

  /** Restores files to before a message, and puts the message back in the composer. */
  rewind(promptId: string, files: RewoundFile[]): Promise<Outcome> {
    return this.restore(async (review) => {
      const message = this.timeline.get(promptId);
      if (message?.kind !== 'user') return { done: [], refused: [] };
      const start = oneLine(message.text, 60);
      const note = `I rewound to before my message "${start}". Disregard it and all that followed.`;
      const outcome = await review.rewind(files, this.firstStepFrom(promptId), note);
      const text = t('Rewound to before "{0}". Files restored: {1}.', start, outcome.done.length);
      this.timeline.notice({ level: 'info', text });
      this.timeline.patch({ retryId: null, queueHeld: true });
      this.draft.takeBack(message);
      return outcome;
    });
  }

  /** The agent cannot forget its work, so it is told what became of it. */
  get news(): Attachment[] {
    const { notes } = this.ledger;
    const label = 'Since your last turn (read these files again before you rely on them)';
    return notes.length > 0 ? [{ id: randomUUID(), kind: 'text', label, text: notes.join('\n') }] : [];
  }

  markNewsTold(): void {
    if (this.ledger.notes.length === 0) return;
    this.ledger.notes = [];
    this.ledger.changed.fire();
  }

  private get review(): Review {
    const { snapshots, unsaved } = this.host;
    const onWrite = (path: string): void => snapshots.writes.fire({ path, by: this.tracker });
    return new Review(this.ledger, snapshots.of(this.timeline.status.folder ?? ''), unsaved, onWrite);
  }

  /** A message that never reached the agent has no step of its own. */
  private firstStepFrom(promptId: string): number {
    const { state } = this.timeline;
    const later = new Set(state.rows.slice(Math.max(0, state.rowOf(promptId))));
    const index = this.ledger.steps.findIndex((step) => step.kind === 'turn' && later.has(step.promptId));
    return index === -1 ? this.ledger.steps.length : index;
  }
}
