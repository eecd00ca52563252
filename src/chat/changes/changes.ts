import { randomUUID } from 'node:crypto';
import { isAbsolute } from 'node:path';
import { t } from '@vscode/l10n';
import PQueue from 'p-queue';
import type { Log } from '../../base/log';
import { MASK } from '../../base/mask';
import { errorMessage, oneLine } from '../../base/text';
import type { Blobs } from '../../checkout/blobs';
import type { Git } from '../../files/git';
import { isBusy } from '../../model/status';
import type { Attributor } from '../../review/attribution/attributor';
import type { Attributors } from '../../review/attribution/attributors';
import type { Journal } from '../../review/journal/journal';
import type { Author } from '../../review/journal/lines';
import { textLines } from '../../review/lines';
import { Stager, type Staged } from '../../review/staging/stage';
import type { PieceId } from '../../review/journal/lines';
import { ChangeList } from '../../review/pending/change-list';
import type { PendingHunk } from '../../review/pending/file-view';
import {
  byAuthors,
  FileViews,
  ofTurns,
  unreviewed,
  type Scope,
  type UnsavedFiles,
} from '../../review/pending/file-views';
import { sourceOf, summarize, type PendingFile, type Source } from '../../review/pending/pending-file';
import { beforeTurn, changesOfTurn, type TurnChange } from '../../review/pending/turn-changes';
import type { Refusal } from '../../review/refusals';
import type { Neighbours, Request } from '../../review/undo/planner';
import { Undoer, undoNote, type Incoming, type Outcome } from '../../review/undo/undoer';
import type { Briefing } from '../briefing';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';
import { ChangeTracker } from './change-tracker';
import { SnapshotProgress } from './snapshot-progress';
import { commandOf, sumUp } from './turn-reports';

/** More files than this are not checked for problems either. */
const MAX_TEXTS = 100;

export interface ChangesHost {
  git: Git;
  attributors: Attributors;
  unsaved: UnsavedFiles;
  services: { log: Log };
  hasFolder(folder: string): boolean;
}

/** A chat's journal, with what only the window's list of chats can do for it. */
export interface KeptJournal extends Pick<Neighbours, 'otherChats'> {
  journal: Journal;
  persist: () => Promise<void>;
}

/** A file's changes: those of some sources, or else all. */
export interface Selected {
  path: string;
  sources?: readonly Source[];
}

export interface RewindPreview {
  files: PendingFile[];
  refused: Refusal[];
  /** Another commit is checked out than when the message was sent. */
  headMoved: boolean;
}

/** A file before and after a turn. One that is no text, or has no copy, has no lines. */
export interface TurnText {
  from?: string;
  isCreated: boolean;
  oldLines: string[];
  newLines: string[];
}

type Progress = (share: number) => void;

/** What a chat has changed in its folder, and the ways to review it. */
export class Changes {
  readonly journal: Journal;
  readonly list: ChangeList;
  readonly tracker: ChangeTracker;
  private readonly work = new PQueue({ concurrency: 1 });
  private reviewing?: Promise<unknown>;
  private closed = false;

  constructor(
    slice: Slice<'review'>,
    private readonly parts: { timeline: Timeline },
    private readonly kept: KeptJournal,
    private readonly host: ChangesHost,
  ) {
    const { journal, persist } = kept;
    const attributor = (): Attributor | undefined =>
      this.isTrusted && !parts.timeline.status.storage.elsewhere ? this.attributor : undefined;
    this.journal = journal;
    this.list = new ChangeList(
      journal,
      () => (this.isTrusted ? this.attributor.checkout : undefined),
      (paths) => this.tracker.findMoves(paths),
    );
    const progress = new SnapshotProgress(slice);
    this.tracker = new ChangeTracker({
      timeline: parts.timeline,
      journal,
      list: this.list,
      progress,
      log: host.services.log,
      attributor,
      persist,
    });
  }

  get pending(): ReadonlyMap<string, PendingFile> {
    return this.list.files;
  }

  /** The files with an edit of the agent's that has not been undone. */
  get editedPaths(): string[] {
    const { journal } = this;
    return journal.paths.filter((path) =>
      journal.recordsAt(path).some((record) => record.author === 'edit' && !journal.isSettled(record, 'undone')),
    );
  }

  get blobs(): Blobs {
    return this.attributor.checkout.blobs;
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
    return this.work.onIdle();
  }

  /** Takes up what the chat's last window left unfinished, and lists what awaits review. */
  recover(): void {
    const task = async (): Promise<void> => {
      if (this.isTrusted && !this.parts.timeline.status.storage.elsewhere) {
        for (const { made, of } of await this.undoer().recover()) {
          const text = t(
            'An undo or redo was cut off after {0} of {1} files. What is listed is as it is on disk, and Redo Undone Changes brings back what is undone.',
            made,
            of,
          );
          if (made < of) this.parts.timeline.notice({ level: 'warning', text });
        }
        await this.tracker.recover();
      }
      await this.list.refresh();
    };
    this.work.add(task).catch((error: unknown) => this.host.services.log.warn(errorMessage(error)));
  }

  commandOf(source: Source): string {
    return commandOf(this.parts.timeline, source);
  }

  async hunksOf(path: string): Promise<PendingHunk[]> {
    return (await this.views.one(path, unreviewed(this.journal), this.host.unsaved))?.hunks ?? [];
  }

  /** The other side of a diff with the live file: it has everybody else's edits, so that only the chat's show. */
  async original(path: string): Promise<Buffer | undefined> {
    const view = await this.views.one(path, unreviewed(this.journal), this.host.unsaved);
    const from = this.pending.get(path)?.from;
    if (view && !view.original && from !== undefined) return this.original(from);
    return (view ? view.original : (await this.views.read(path, this.host.unsaved)).live)?.bytes;
  }

  /** The same for a file as a turn left it. */
  async originalOfTurn(turnId: string, path: string): Promise<Buffer | undefined> {
    const change = changesOfTurn(this.journal, turnId, [path])[0];
    return change && (await beforeTurn(this.views, change)).before?.bytes;
  }

  /** The files in the folder that the last turn for a message changed and left. Undefined if it changed nothing. */
  filesLeftBy(promptId: string): string[] | undefined {
    const changes = this.changesFor(promptId);
    return changes.length > 0 ? changes.flatMap(({ path, after }) => (after.is === 'absent' ? [] : path)) : undefined;
  }

  async textsOf(promptId: string): Promise<Map<string, TurnText>> {
    const texts = new Map<string, TurnText>();
    for (const change of this.changesFor(promptId).slice(0, MAX_TEXTS)) {
      const { before, after } = await beforeTurn(this.views, change);
      const from = change.records.find((record) => record.from !== undefined)?.from;
      texts.set(change.path, {
        from,
        isCreated: change.isCreated,
        oldLines: textLines(before),
        newLines: textLines(after),
      });
    }
    return texts;
  }

  /** The files that a command may have changed and that staging would take along, if asked to. */
  async unstagedOfCommands(): Promise<string[]> {
    const paths = [];
    for await (const view of this.views.of(this.journal.paths.sort(), byAuthors(this.journal, ['command'])))
      if (summarize(view)) paths.push(view.path);
    return paths;
  }

  /** Puts the work of these authors, kept or not, into git's index. No file in the folder changes. */
  stage(authors: Author[]): Promise<Staged> {
    return this.restore(() => this.stager(authors).stage());
  }

  /** For a chat that has changed nothing yet. Nothing is written unless `beforeWriting` succeeds. */
  bringIn(id: string, files: Incoming[], beforeWriting: () => Promise<unknown>): Promise<Outcome> {
    return this.restore(() =>
      this.undoer().bringIn(id, files, async () => {
        await sumUp(this.parts.timeline, this.journal, this.views, id);
        await beforeWriting();
      }),
    );
  }

  keep(selected: Selected[]): Promise<void> {
    // The other end of a move has no row of its own.
    const ends = selected.flatMap(({ path, sources }) => {
      const { from, tiedTo = [] } = this.pending.get(path) ?? {};
      return from !== undefined && tiedTo.includes(from) ? { path: from, sources } : [];
    });
    return this.keepPieces(this.requestFor([...selected, ...ends]));
  }

  keepHunk(path: string, id: string): Promise<void> {
    return this.keepPieces(this.requestForHunk(path, id));
  }

  /** The files that an undo would leave as they are. */
  async previewUndo(selected: Selected[]): Promise<Refusal[]> {
    this.assertCanRestore();
    return (await this.work.add(() => this.undoer().preview(this.requestFor(selected)))).refused;
  }

  undo(selected: Selected[], onProgress?: Progress): Promise<Outcome> {
    return this.restore(() => this.takeOut(this.requestFor(selected), (paths) => paths.map(undoNote), onProgress));
  }

  undoHunk(path: string, id: string): Promise<Outcome> {
    return this.restore(async () => {
      const hunks = await this.hunksOf(path);
      const line = (hunks.find((hunk) => hunk.id === id)?.live.start ?? 0) + 1;
      const note = hunks.length > 1 ? `I undid one of the changes to ${path}, at line ${line}.` : undoNote(path);
      return this.takeOut(this.requestForHunk(path, id), (paths) => paths.map(() => note));
    });
  }

  redo(undoId?: string, onProgress?: Progress): Promise<Outcome> {
    return this.restore(() => this.undoer(onProgress).redo(undoId));
  }

  /** The user has saved a file, perhaps after the editor's own undo. */
  followSave(path: string): Promise<void> {
    return this.review(() => this.undoer().followSave(path));
  }

  async previewRewind(promptId: string): Promise<RewindPreview> {
    this.assertCanRestore();
    return this.work.add(async () => {
      const turns = this.turnsFrom(promptId);
      const scope = ofTurns(this.journal, new Set(turns.map(({ id }) => id)));
      const all: PendingFile[] = [];
      for await (const view of this.views.of(this.journal.paths.sort(), scope, this.host.unsaved))
        all.push(...[summarize(view) ?? []].flat());
      const { refused } = await this.undoer().preview(this.requestFor(all, scope));
      const stuck = new Set(refused.map(({ path }) => path));
      const { head } = await this.attributor.checkout.repositories.at('').position();
      return {
        files: all.filter(({ path }) => !stuck.has(path)),
        refused,
        headMoved: turns.length > 0 && turns[0]?.head !== head,
      };
    });
  }

  /** Restores files to before a message. An agent that `remembers` the message is told. */
  rewind(promptId: string, selected: Selected[], remembers: boolean, onProgress?: Progress): Promise<Outcome> {
    const { timeline } = this.parts;
    return this.restore(async () => {
      const message = timeline.original(promptId);
      if (message?.kind !== 'user') return { done: [], refused: [] };
      const start = oneLine(timeline.mask.text(message.text), 60);
      // The note is stored, so it quotes only the part before any secret.
      const [quote = ''] = start.split(MASK);
      const note = `I rewound to before my message "${quote === start ? start : `${quote}…`}". Disregard it and all that followed.`;
      const scope = ofTurns(this.journal, new Set(this.turnsFrom(promptId).map(({ id }) => id)));
      const describe = (paths: string[]): string[] =>
        remembers ? [note, ...paths.map((path) => `I restored ${path} to how it was before that message.`)] : [];
      return this.takeOut(this.requestFor(selected, scope), describe, onProgress);
    });
  }

  /** For a session that never hears of the turns from a message on: what of their work is still there. */
  async noteLeftovers(promptId: string): Promise<void> {
    const { files, refused } = await this.previewRewind(promptId);
    const notes = [...files, ...refused].map(
      ({ path }) => `${path} has changes from an attempt that you are not shown.`,
    );
    if (notes.length > 0) this.journal.add({ is: 'notes', undoId: randomUUID(), notes });
  }

  /** Lets a Keep or an Undo that is under way finish, and refuses later ones, which could not be recorded. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.allSettled([this.reviewing]);
    this.tracker.dispose();
  }

  private get folder(): string {
    return this.parts.timeline.status.identity.folder ?? '';
  }

  private get isTrusted(): boolean {
    return this.folder !== '' && this.host.hasFolder(this.folder);
  }

  private get attributor(): Attributor {
    return this.host.attributors.of(this.folder);
  }

  private get views(): FileViews {
    return new FileViews(this.attributor.checkout, this.journal);
  }

  private stager(authors: Author[]): Stager {
    return new Stager(this.host.git, this.attributor.checkout, this.journal, authors);
  }

  private async takeOut(
    request: Request,
    describe: (paths: string[]) => string[],
    onProgress?: Progress,
  ): Promise<Outcome> {
    const outcome = await this.undoer(onProgress).undo(request, describe);
    // The undo has happened, whatever git says.
    const stillStaged = await this.stager(['edit', 'command'])
      .stillStaged(outcome.done)
      .catch(() => []);
    return stillStaged.length > 0 ? { ...outcome, stillStaged } : outcome;
  }

  private undoer(onProgress?: Progress): Undoer {
    const { persist, otherChats } = this.kept;
    const parts = { party: this.tracker, unsaved: this.host.unsaved, commandOf: (id: string) => this.commandOf(id) };
    return new Undoer(this.attributor, this.journal, { ...parts, persist, otherChats, onProgress });
  }

  private requestFor(selected: Selected[], scope: Scope = unreviewed(this.journal)): Request {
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

  private requestForHunk(path: string, id: string): Request {
    const pieces = id.split(' ');
    return {
      scope: unreviewed(this.journal),
      files: new Map([[path, (record, key) => pieces.includes(`${record.id}:${key}`)]]),
    };
  }

  private keepPieces({ scope, files }: Request): Promise<void> {
    return this.review(async () => {
      const pieces: PieceId[] = [];
      for await (const view of this.views.of(files.keys(), scope))
        for (const { record, key } of view.pieces)
          if (files.get(view.path)?.(record, key)) pieces.push([record.id, key]);
      if (pieces.length > 0) this.journal.add({ is: 'kept', pieces });
    });
  }

  private review<T>(task: () => Promise<T>): Promise<T> {
    return this.work.add(async () => {
      if (this.parts.timeline.status.storage.elsewhere) throw new Error(t('This chat was opened in another window'));
      if (this.closed) throw new Error(t('This chat has been closed. Open it from Chat History, and try again.'));
      const result = await (this.reviewing = task());
      await this.list.refresh();
      return result;
    });
  }

  /** For what writes files, which must not race the agent. */
  private restore<T>(task: () => Promise<T>): Promise<T> {
    return this.review(async () => {
      this.assertCanRestore();
      return task();
    });
  }

  private assertCanRestore(): void {
    if (isBusy(this.parts.timeline.status.conversation))
      throw new Error(t('The agent is still working. Stop it, or wait for the turn to end.'));
    if (!this.isTrusted) throw new Error(t("This chat's folder is not open"));
  }

  private changesFor(promptId: string): TurnChange[] {
    const turn = [...this.journal.turns.values()].findLast((one) => one.promptId === promptId);
    return turn ? changesOfTurn(this.journal, turn.id).filter(({ path }) => !isAbsolute(path)) : [];
  }

  /** A message that never reached the agent has no turn of its own. */
  private turnsFrom(promptId: string): { id: string; head?: string }[] {
    const { state } = this.parts.timeline;
    const later = new Set(state.rows.slice(Math.max(0, state.rowOf(promptId))));
    return [...this.journal.turns.values()].filter((turn) => later.has(turn.promptId));
  }
}
