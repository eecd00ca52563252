import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import { errorMessage } from '../../base/text';
import { storeIn } from '../../checkout/blobs';
import { missingFolderOf } from '../../checkout/disk';
import { isSameContent, type Content, type Version } from '../../checkout/version';
import type { Outcome, Refusal } from '../../model/changes';
import type { NewRecord, Subscriber } from '../attribution/activity';
import type { Attributor } from '../attribution/attributor';
import { Recorder } from '../attribution/recorder';
import type { Journal, Undo } from '../journal/journal';
import { ALL, type PieceId, type Write } from '../journal/lines';
import { FileViews } from '../pending/file-views';
import type { Plan, Step } from './plan';
import { Planner, type PlannerContext, type Request } from './planner';
import { finishWrites, makeWrites } from './writer';

const MAX_NOTES = 200;

export type IncomingWrite = Pick<Step, 'path' | 'before' | 'after' | 'emptiedFolder'>;

/** The work of the worktree whose folder is `from`. */
export interface Incoming {
  from: string;
  files: IncomingWrite[];
}

export interface UndoParts extends PlannerContext {
  subscriber?: Subscriber;
  /** Resolves when the journal is on the disk, and fails if it cannot be put there. */
  persist(): Promise<void>;
  onProgress?(share: number): void;
}

/** One that was refused must not stand in the way of those before it. */
const triedToRedo = new WeakSet<Undo>();

/** Undoes and redoes. What it is about to write is journalled first. Its caller runs one operation at a time. */
export class Undoer {
  constructor(
    private readonly attributor: Attributor,
    private readonly journal: Journal,
    private readonly parts: UndoParts,
  ) {}

  preview(request: Request): Promise<Plan> {
    return this.planner('preview').undo(request);
  }

  /** `describe` words it for the agent, given the files that were restored. */
  async undo(request: Request, describe: (paths: string[]) => string[]): Promise<Outcome> {
    const outcome = await this.perform(await this.planner('write').undo(request));
    this.note(outcome.undoId ?? randomUUID(), describe(outcome.done));
    return outcome;
  }

  /** Takes back an undo: the given one, or the last. What it brings back is pending again. */
  async redo(undoId?: string): Promise<Outcome> {
    const undos = this.journal.redoable.filter(({ id }) => (undoId ?? id) === id);
    const undo = undos.findLast((one) => !triedToRedo.has(one)) ?? undos.at(-1);
    if (!undo) throw new Error(t('There is nothing to redo.'));
    const outcome = await this.perform(await this.planner('write').redo(undo), undo.id);
    if (outcome.refused.length > 0) triedToRedo.add(undo);
    this.noteRedo(undo, outcome.done);
    return outcome;
  }

  /**
   * Makes changes that come from elsewhere, all or none, as a turn of the chat's. They go on record as undone and are
   * then redone, so that the journal says after a crash whether they stand. `beforeWriting` runs between the two.
   */
  async bringIn(turnId: string, { from, files }: Incoming, beforeWriting: () => Promise<unknown>): Promise<Outcome> {
    const { journal } = this;
    const { folder, blobs, repositories } = this.attributor.checkout;
    await blobs.packs.refresh();
    const batch = blobs.batch();
    const newRecords: NewRecord[] = [];
    for (const { path, before, after } of files) {
      const { head } = await repositories.at('').position();
      const versions = { before: storeIn(batch, before), after: storeIn(batch, after) };
      newRecords.push({
        turnId,
        path,
        ...versions,
        author: 'edit',
        toolIds: [],
        head,
        newFolder: missingFolderOf(folder, path),
      });
    }
    await batch.commit();
    journal.add({
      is: 'turn',
      id: turnId,
      promptId: turnId,
      head: newRecords[0]?.head,
      at: Date.now(),
      isApply: true,
      from,
    });
    journal.add({ is: 'turnEnd', turnId });
    await new Recorder(journal, blobs).take(newRecords);

    const piecesAt = (path: string): PieceId[] =>
      journal.recordsAt(path).flatMap((record): PieceId[] => (record.turnId === turnId ? [[record.id, ALL]] : []));
    const id = turnId;
    const writes = newRecords.map(({ path, before, after }) => ({
      path,
      before: after,
      after: before,
      pieces: piecesAt(path),
      group: 0,
    }));
    journal.add({ is: 'intent', id, writes });
    journal.add({ is: 'done', id, skipped: [] });
    this.note(id, ['The changes that I meant to bring in from a worktree were not made.']);
    await this.parts.persist();
    await beforeWriting();

    const steps = files.map((file, index) => ({
      ...file,
      pieces: piecesAt(file.path),
      tiedTo: [],
      group: 0,
      emptiedFolder: file.after ? newRecords[index]?.newFolder : file.emptiedFolder,
    }));
    const outcome = await this.perform({ steps, refused: [] }, id);
    if (outcome.done.length > 0) this.noteRedo(journal.undos.get(id) as Undo, outcome.done);
    return outcome;
  }

  /** The editor's own undo brings back what ours took out. */
  async followSave(path: string): Promise<void> {
    const { journal, attributor } = this;
    const isFor = (write: Write): boolean => write.path === path && write.to === undefined;
    const undo = [...journal.undos.values()].findLast(({ isDone, writes }) => isDone && writes.some(isFor));
    const write = undo?.writes.find(isFor);
    if (!undo || !write) return;
    const { live } = await new FileViews(attributor.checkout, journal).read(path);
    if (!isSameContent(live, await attributor.checkout.blobs.load(write.before))) return;
    const id = randomUUID();
    journal.add({
      is: 'intent',
      id,
      redoes: undo.id,
      writes: [{ ...write, before: write.after, after: write.before }],
    });
    journal.add({ is: 'done', id, skipped: [] });
    this.noteRedo(undo, [path]);
  }

  /** Brings the journal in line with what an undo or redo had written when its window went away. Returns how far each had come. */
  async recover(): Promise<{ made: number; of: number }[]> {
    const cutOff = [...this.journal.undos.values()].filter(({ isDone }) => !isDone);
    const results = [];
    for (const { id, redoes, writes } of cutOff) {
      const skipped = await this.write(id, writes, () => finishWrites(this.attributor.checkout, writes));
      const paths = writes.flatMap((write) => (skipped.has(write) ? [] : (write.to ?? write.path)));
      const undo = this.journal.undos.get(redoes ?? '');
      if (undo) this.noteRedo(undo, paths);
      else this.note(id, paths.map(undoNote));
      // An Apply is all or nothing, and has words of its own.
      if (!this.journal.turns.has(redoes ?? '')) results.push({ made: paths.length, of: writes.length });
    }
    return results;
  }

  private async perform({ steps, refused }: Plan, redoes?: string): Promise<Outcome> {
    if (steps.length === 0) return { done: [], refused };
    const { folder, blobs } = this.attributor.checkout;
    const id = randomUUID();
    const writes: Write[] = [];
    try {
      await blobs.packs.refresh();
      const batch = blobs.batch();
      const keep = async (content: Content, isIgnored?: boolean): Promise<Version> => {
        if (!content || !isIgnored) return storeIn(batch, content);
        const hash = await blobs.ignored.add(content.bytes, true);
        if (!hash) throw new Error(blobs.ignored.obstacleTo(content.bytes));
        return { is: 'present', hash, mode: content.mode };
      };
      for (const { path, to, pieces, group, emptiedFolder, isIgnored, restores, before, after } of steps) {
        const versions = { before: await keep(before, isIgnored), after: await keep(after, isIgnored) };
        writes.push({ path, to, pieces, group, emptiedFolder, isIgnored, restores, ...versions });
      }
      await batch.commit();
      // What is about to be overwritten must really be on the disk.
      await blobs.packs.sync();
      this.journal.add({ is: 'intent', id, redoes, writes });
      await this.parts.persist();
    } catch (error) {
      this.journal.add({ is: 'done', id, skipped: [...steps.keys()] });
      const reason = t('The copy needed for Redo could not be saved. {0}', errorMessage(error));
      return { done: [], refused: [...refused, ...steps.map(({ path }) => ({ path, reason }))] };
    }

    const failures: Refusal[] = [];
    const skipped = await this.write(id, writes, async () => {
      const failed = await makeWrites(folder, steps, (share) => this.parts.onProgress?.(share));
      for (const [{ path }, reason] of failed) failures.push({ path, reason });
      return new Set(writes.filter((_, index) => failed.has(steps[index] as (typeof steps)[number])));
    });
    const done = writes.flatMap((write) => (skipped.has(write) ? [] : redoes ? (write.to ?? write.path) : write.path));
    return { done, refused: [...refused, ...failures], undoId: done.length > 0 ? id : undefined };
  }

  /** `task` resolves to the writes that it has not made, and so does this. */
  private async write(id: string, writes: Write[], task: () => Promise<Set<Write>>): Promise<Set<Write>> {
    let skipped = new Set(writes);
    const paths = writes.flatMap(({ path, to = path }) => [path, to]);
    await this.attributor.whileWriting(this.parts.subscriber, paths, async () => {
      skipped = await task();
      this.journal.add({
        is: 'done',
        id,
        skipped: writes.flatMap((write, index) => (skipped.has(write) ? index : [])),
      });
      return writes.flatMap((write) =>
        write.to === undefined || skipped.has(write) ? [] : { from: write.path, to: write.to },
      );
    });
    return skipped;
  }

  /** An undo that the agent never heard of need not be mentioned at all. */
  private noteRedo({ id, writes }: Undo, paths: string[]): void {
    if (writes.length === 0 && this.journal.notes.has(id)) this.journal.add({ is: 'notes', undoId: id, notes: [] });
    else
      this.note(
        randomUUID(),
        paths.map((path) => `I brought back the changes to ${path} that I had undone.`),
      );
  }

  private note(undoId: string, sentences: string[]): void {
    const notes =
      sentences.length > MAX_NOTES ? [...sentences.slice(0, MAX_NOTES), 'More files were affected.'] : sentences;
    if (notes.length > 0) this.journal.add({ is: 'notes', undoId, notes });
  }

  private planner(purpose: 'preview' | 'write'): Planner {
    return new Planner(this.attributor.checkout, this.journal, this.parts, purpose);
  }
}

export function undoNote(path: string): string {
  return `I undid the changes to ${path}.`;
}
