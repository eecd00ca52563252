import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import PQueue from 'p-queue';
import type { Log } from '../../base/log';
import { MASK } from '../../base/mask';
import { oneLine } from '../../base/text';
import type { Blobs } from '../../checkout/blobs';
import type { Snapshots } from '../../checkout/snapshots';
import { isBusy } from '../../model/status';
import type { Ledger } from '../../review/ledger';
import type { Refusal, UnsavedFiles } from '../../review/restorer';
import { Review, type Outcome } from '../../review/review';
import { filesToRewind, type RewoundFile } from '../../review/rewind';
import type { Briefing } from '../briefing';
import type { Conversation } from '../conversation/conversation';
import type { Draft } from '../draft/draft';
import type { Slice } from '../status-board';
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
    slice: Slice<'review'>,
    private readonly parts: { timeline: Timeline; draft: Draft; conversation: Conversation },
    readonly ledger: Ledger,
    private readonly host: ChangesHost,
  ) {
    this.tracker = new ChangeTracker(slice, parts.timeline, ledger, this.work, host.snapshots, host.services.log);
  }

  get blobs(): Blobs {
    return this.host.snapshots.of(this.folder).blobs;
  }

  /** Starts what can be done ahead of a turn, in a folder that this window trusts. */
  prepare(): void {
    if (this.isTrusted && !this.parts.timeline.status.storage.elsewhere) this.tracker.warmUp(this.folder);
  }

  async recover(): Promise<void> {
    if (this.isTrusted) await this.tracker.recover(this.folder);
  }

  /** For looking. It need not wait for what is being recorded. */
  get view(): Pick<Review, 'hunksOf' | 'original' | 'preview'> {
    return this.review;
  }

  keep<T>(task: (review: Pick<Review, 'keep' | 'keepHunk' | 'followSave'>) => T | Promise<T>): Promise<T> {
    return this.work.add(async () => {
      if (this.parts.timeline.status.storage.elsewhere) throw new Error(t('This chat was opened in another window'));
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
    if (isBusy(this.parts.timeline.status.conversation))
      throw new Error(t('The agent is still working. Stop it, or wait for the turn to end.'));
    if (!this.isTrusted) throw new Error(t("This chat's folder is not open"));
  }

  async previewRewind(promptId: string): Promise<RewindPreview> {
    this.assertCanRestore();
    const from = await this.work.add(() => this.firstStepFrom(promptId));
    const { steps } = this.ledger;
    const head = await this.host.snapshots.git.head(this.folder);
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
      const message = this.parts.timeline.original(promptId);
      if (message?.kind !== 'user') return { done: [], refused: [] };
      const start = oneLine(this.parts.timeline.mask.text(message.text), 60);
      // The note is stored, so it quotes only the part before any secret.
      const [quote = ''] = start.split(MASK);
      const note = `I rewound to before my message "${quote === start ? start : `${quote}…`}". Disregard it and all that followed.`;
      const outcome = await review.rewind(files, this.firstStepFrom(promptId), note);
      const text = t('Rewound to before "{0}". Files restored: {1}.', start, outcome.done.length);
      this.parts.timeline.notice({ level: 'info', text });
      this.parts.conversation.dispatch({ type: 'rewound' });
      this.parts.draft.takeBack(message);
      return outcome;
    });
  }

  /** The agent cannot forget its work, so it is told what became of it. */
  get briefing(): Briefing {
    const { ledger } = this;
    const text = ledger.notes.join('\n');
    const label = 'Since your last turn (read these files again before you rely on them)';
    if (!text) return { attachments: [], onHeard: () => undefined };
    const onHeard = (): void => {
      ledger.notes = [];
      ledger.changed.fire();
    };
    return { attachments: [{ id: randomUUID(), kind: 'text', label, text }], onHeard };
  }

  private get folder(): string {
    return this.parts.timeline.status.identity.folder ?? '';
  }

  private get isTrusted(): boolean {
    return this.folder !== '' && this.host.hasFolder(this.folder);
  }

  private get review(): Review {
    const { snapshots, unsaved } = this.host;
    const onWrite = (path: string): void => snapshots.writes.fire({ path, by: this.tracker });
    return new Review(this.ledger, snapshots.of(this.folder), unsaved, onWrite);
  }

  /** A message that never reached the agent has no step of its own. */
  private firstStepFrom(promptId: string): number {
    const { state } = this.parts.timeline;
    const later = new Set(state.rows.slice(Math.max(0, state.rowOf(promptId))));
    const index = this.ledger.steps.findIndex((step) => step.kind === 'turn' && later.has(step.promptId));
    return index === -1 ? this.ledger.steps.length : index;
  }
}
