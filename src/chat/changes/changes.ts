import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import { unifiedDiff } from '../../base/diff/unified';
import { errorMessage } from '../../base/text';
import type { Blobs } from '../../checkout/blobs';
import type { Author, Outcome, Progress, Refusal, Selected, Source } from '../../model/changes';
import type { Journal } from '../../review/journal/journal';
import type { PieceId } from '../../review/journal/lines';
import { textLines } from '../../review/lines';
import type { ChangeList } from '../../review/pending/change-list';
import type { PendingHunk } from '../../review/pending/file-view';
import { byAuthors, unreviewed } from '../../review/pending/file-views';
import { summarize, type PendingFile } from '../../review/pending/pending-file';
import type { Staged } from '../../review/staging/stage';
import type { Request } from '../../review/undo/planner';
import { undoNote } from '../../review/undo/undoer';
import type { Briefing } from '../briefing';
import { Applies } from './applies';
import type { ChangeTracker } from './change-tracker';
import { FileRewinds } from './file-rewinds';
import { Restores } from './restores';
import type { ReviewContext } from './review-context';
import { commandOf } from './turn-reports';
import { TurnTexts } from './turn-texts';

/** What a chat has changed in its folder, and Keep, Undo and Stage of that. */
export class Changes {
  readonly journal: Journal;
  readonly list: ChangeList;
  readonly tracker: ChangeTracker;
  readonly rewinds: FileRewinds;
  readonly restores: Restores;
  readonly turns: TurnTexts;
  readonly applies: Applies;

  constructor(private readonly context: ReviewContext) {
    ({ journal: this.journal, list: this.list, tracker: this.tracker } = context);
    this.rewinds = new FileRewinds(context);
    this.restores = new Restores(context);
    this.turns = new TurnTexts(context);
    this.applies = new Applies(context);
  }

  get pending(): ReadonlyMap<string, PendingFile> {
    return this.list.files;
  }

  /** The files with an edit of the agent's that has not been undone. */
  get changedPaths(): string[] {
    const { journal } = this;
    return journal.paths.filter((path) =>
      journal
        .recordsAt(path)
        .some((record) => ['edit', 'command'].includes(record.author) && !journal.isSettled(record, 'undone')),
    );
  }

  get blobs(): Blobs {
    return this.context.attributor.checkout.blobs;
  }

  /** The agent cannot forget its work, so it is told what became of it. */
  get briefing(): Briefing {
    const text = [...this.journal.notes.values()].flat().join('\n');
    const label = 'Since your last turn (read these files again before you rely on them)';
    if (!text) return { attachments: [], onHeard: () => undefined };
    return {
      attachments: [{ id: randomUUID(), kind: 'text', label, text }],
      onHeard: () => this.journal.add({ is: 'told' }),
    };
  }

  /** Resolves when no Keep, Undo or recovery is under way. */
  settled(): Promise<void> {
    return this.context.work.onIdle();
  }

  /** Takes up what the chat's last window left unfinished, and lists what awaits review. */
  recover(): void {
    const task = async (): Promise<void> => {
      if (this.context.isOurs) {
        for (const { made, of } of await this.context.undoer().recover()) {
          const text = t(
            'An undo or redo was cut off after {0} of {1} files. What is listed is as it is on disk, and Redo Undone Changes brings back what is undone.',
            made,
            of,
          );
          if (made < of) this.context.timeline.notice({ level: 'warning', text });
        }
        await this.applies.tell();
        await this.tracker.unfinished.finish();
        this.context.showLosses();
      }
      await this.list.refresh();
    };
    this.context.work.add(task).catch((error: unknown) => this.context.host.services.log.warn(errorMessage(error)));
  }

  commandOf(source: Source): string {
    return commandOf(this.context.timeline, source);
  }

  async hunksOf(path: string): Promise<PendingHunk[]> {
    return (await this.context.views.one(path, unreviewed(this.journal), this.context.host.unsaved))?.hunks ?? [];
  }

  /** The other side of a diff with the live file: it has everybody else's edits, so that only the chat's show. */
  async original(path: string): Promise<Buffer | undefined> {
    const view = await this.context.views.one(path, unreviewed(this.journal), this.context.host.unsaved);
    const from = this.pending.get(path)?.from;
    if (view && !view.original && from !== undefined) return this.original(from);
    return (view ? view.original : (await this.context.views.read(path, this.context.host.unsaved)).live)?.bytes;
  }

  /** The files that a command may have changed and that staging would take along, if asked to. */
  async unstagedOfCommands(): Promise<string[]> {
    const paths = [];
    for await (const view of this.context.views.of(this.journal.paths.sort(), byAuthors(this.journal, ['command'])))
      if (summarize(view)) paths.push(view.path);
    return paths;
  }

  /** The chat's own lines that no commit has yet, kept or not, as a unified diff. */
  async uncommittedDiff(): Promise<string> {
    const patches = [];
    const scope = byAuthors(this.journal, ['edit', 'command']);
    for await (const view of this.context.views.of(this.journal.paths.sort(), scope))
      if (summarize(view)) patches.push(unifiedDiff(view.path, textLines(view.original), textLines(view.live)));
    return patches.join('');
  }

  /** As `stage`, but into another index than git's own. */
  stageInto(index: string, authors: Author[]): Promise<Staged> {
    return this.context.preview(() => this.context.stager(authors).stage(index));
  }

  /** Puts the work of these authors, kept or not, into git's index. No file in the folder changes. */
  stage(authors: Author[]): Promise<Staged> {
    return this.context.enqueueWrite(() => this.context.stager(authors).stage());
  }

  keep(selected: Selected[]): Promise<void> {
    return this.keepPieces(this.requestFor(selected));
  }

  keepHunk(path: string, id: string): Promise<void> {
    return this.keepPieces(this.requestForHunk(path, id));
  }

  /** The files that an undo would leave as they are. */
  async previewUndo(selected: Selected[]): Promise<Refusal[]> {
    return (await this.context.preview(() => this.context.undoer().preview(this.requestFor(selected)))).refused;
  }

  undo(selected: Selected[], onProgress?: Progress): Promise<Outcome> {
    return this.context.enqueueWrite(() =>
      this.context.undo(this.requestFor(selected), (paths) => paths.map(undoNote), onProgress),
    );
  }

  undoHunk(path: string, id: string): Promise<Outcome> {
    return this.context.enqueueWrite(async () => {
      const hunks = await this.hunksOf(path);
      const line = (hunks.find((hunk) => hunk.id === id)?.live.start ?? 0) + 1;
      const note = hunks.length > 1 ? `I undid one of the changes to ${path}, at line ${line}.` : undoNote(path);
      return this.context.undo(this.requestForHunk(path, id), (paths) => paths.map(() => note));
    });
  }

  redo(undoId?: string, onProgress?: Progress): Promise<Outcome> {
    return this.context.enqueueWrite(() => this.context.undoer(onProgress).redo(undoId));
  }

  /** The user has saved a file, perhaps after the editor's own undo. */
  followSave(path: string): Promise<void> {
    return this.context.enqueue(() => this.context.undoer().followSave(path));
  }

  close(): Promise<void> {
    return this.context.close();
  }

  /** The other end of a move has no row of its own. */
  private requestFor(selected: Selected[]): Request {
    const ends = selected.flatMap(({ path, sources }) => {
      const { from, tiedTo = [] } = this.pending.get(path) ?? {};
      return from !== undefined && tiedTo.includes(from) ? { path: from, sources } : [];
    });
    return this.context.requestFor([...selected, ...ends]);
  }

  private requestForHunk(path: string, id: string): Request {
    const pieces = id.split(' ');
    return {
      scope: unreviewed(this.journal),
      files: new Map([[path, (record, key) => pieces.includes(`${record.id}:${key}`)]]),
    };
  }

  private keepPieces({ scope, files }: Request): Promise<void> {
    return this.context.enqueue(async () => {
      const pieces: PieceId[] = [];
      for await (const view of this.context.views.of(files.keys(), scope))
        for (const { record, key } of view.pieces)
          if (files.get(view.path)?.(record, key)) pieces.push([record.id, key]);
      if (pieces.length > 0) this.journal.add({ is: 'kept', pieces });
    });
  }
}
