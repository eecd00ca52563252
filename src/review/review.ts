import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { t } from '@vscode/l10n';
import type { FolderSnapshots } from '../checkout/snapshots';
import { gapOf, isSameContent, type Content, type Version } from '../checkout/version';
import { Comparison, Conflict, lengthOf, type Hunk } from './hunks';
import type { Change, Ledger, Pending, Step } from './ledger';
import { refusal, Restorer, type Refusal, type Transform, type UnsavedFiles } from './restorer';
import type { RewoundFile } from './rewind';

export interface Outcome {
  done: string[];
  refused: Refusal[];
  /** What to redo, if anything changed. */
  stepId?: string;
}

/** A hunk of a pending file. */
export type PendingHunk = Hunk & { id: string; removed: Buffer };

interface Task {
  subject: Pick<Change, 'path' | 'origin' | 'firstStep'>;
  transform: Transform;
  goal?: Version;
  /** Brings the ledger up to date. There is no change if the file was already as wanted. */
  settle(change: Change | undefined, step: Step): unknown;
}

/** One that was refused must not stand in the way of those before it. */
const triedToRedo = new WeakSet<Step>();

/** Keeps and undoes what a chat has changed. Its caller runs one operation at a time. */
export class Review {
  private readonly restorer: Restorer;

  constructor(
    private readonly ledger: Ledger,
    private readonly snapshots: FolderSnapshots,
    unsaved: UnsavedFiles,
    private readonly onWrite: (path: string) => void,
  ) {
    this.restorer = new Restorer(snapshots, unsaved);
  }

  /** None for a file that can only be kept or undone whole. */
  async hunksOf(path: string): Promise<PendingHunk[]> {
    const { pending, comparison } = await this.compare(path);
    if (!pending || !comparison) return [];
    return comparison.hunks.map((hunk) => ({ ...hunk, id: idOf(pending, hunk), removed: comparison.removedBy(hunk) }));
  }

  /** The other side of a diff with the live file: it has the user's later edits, so that only the agent's show. */
  async original(path: string): Promise<Buffer | undefined> {
    const { pending, comparison } = await this.compare(path);
    if (comparison) return comparison.liveWithout(comparison.hunks);
    return (await (pending ? this.snapshots.blobs.load(pending.before) : this.restorer.live(path)))?.bytes;
  }

  keep(paths: string[]): void {
    for (const path of paths) this.ledger.pending.delete(path);
    this.ledger.changed.fire();
  }

  async keepHunk(path: string, id: string): Promise<void> {
    const { pending, comparison } = await this.compare(path);
    const hunk = findHunk(pending, comparison, id);
    if (!pending || !comparison || !hunk) return;
    if (comparison.hunks.length === 1) this.ledger.pending.delete(path);
    else await this.revise(pending, 'before', comparison.beforeWith(hunk));
    this.ledger.changed.fire();
  }

  /** Follows what the user has done to a change by other means: put it back, wholly or in part, or undone an undo. */
  async followSave(path: string): Promise<void> {
    const { ledger } = this;
    const { blobs } = this.snapshots;
    const last = ledger.steps.findLast(({ changes }) => changes.some((change) => change.path === path));
    const undone = last?.kind === 'undo' ? last.changes.find((change) => change.path === path) : undefined;
    if (!undone && !ledger.pending.has(path)) return;
    const onDisk = await this.restorer.onDisk(path);
    if (last && undone && isSameContent(onDisk, await blobs.load(undone.before))) {
      const change = { ...undone, before: undone.after, after: undone.before };
      const step: Step = { id: randomUUID(), kind: 'redo', changes: [change] };
      ledger.steps.push(step);
      await ledger.accumulate(change, step, blobs);
      last.redone = last.changes.length === 1;
      if (!last.redone || !ledger.retractNotes(last)) ledger.note(step, [redoNote(path)]);
    }
    const { pending, comparison, contents } = await this.compare(path);
    if (!pending || gapOf(pending)) return;
    const sum = (side: 'before' | 'after'): number =>
      (comparison?.hunks ?? []).reduce((total, hunk) => total + lengthOf(hunk[side]), 0);
    const isGone = comparison
      ? comparison.hunks.length === 0 && onDisk?.mode === contents[0]?.mode
      : isSameContent(onDisk, contents[0]);
    if (isGone) ledger.pending.delete(path);
    else if (comparison) ledger.pending.set(path, { ...pending, added: sum('after'), removed: sum('before') });
    ledger.changed.fire();
  }

  /** Whether undoing would change the file, or why it cannot be done. */
  preview({ path, changes }: Pick<RewoundFile, 'path' | 'changes'>): Promise<boolean | Refusal> {
    return this.restorer
      .preview(path, this.restorer.reverting(changes))
      .catch((error: unknown) => refusal(path, error));
  }

  async undo(paths: string[]): Promise<Outcome> {
    const files = paths.flatMap((path) => this.ledger.pending.get(path) ?? []);
    const tasks = files.map((pending) =>
      this.revertTask(pending, [pending], () => this.ledger.pending.delete(pending.path)),
    );
    return this.perform('undo', tasks, (paths) => paths.map((path) => `I undid the changes to ${path}.`));
  }

  async undoHunk(path: string, id: string): Promise<Outcome> {
    const { pending, comparison, contents } = await this.compare(path);
    const shown = findHunk(pending, comparison, id);
    if (!pending || !comparison || !shown) return { done: [], refused: [] };
    if (comparison.hunks.length === 1) return this.undo([path]);
    // Placed again in what is about to be written over, since saving may have moved it.
    const transform: Transform = (live) => {
      const current = Comparison.of(contents[0], contents[1], live);
      const hunk = findHunk(pending, current, id);
      if (!live || !current || !hunk || hunk.conflict) throw new Conflict(hunk?.live.start);
      return { ...live, bytes: current.liveWithout([hunk]) };
    };
    const settle = (): Promise<void> => this.revise(pending, 'after', comparison.afterWithout(shown));
    const note = `I undid one of the changes to ${path}, at line ${shown.live.start + 1}.`;
    return this.perform('undo', [{ subject: pending, transform, settle }], (paths) => paths.map(() => note));
  }

  /** `from` is the index of the first step that is taken back. */
  rewind(files: RewoundFile[], from: number, ...notes: string[]): Promise<Outcome> {
    const { ledger } = this;
    const tasks = files.map((file) =>
      this.revertTask({ ...file, firstStep: from }, file.changes, async (change, step) => {
        const pending = ledger.pending.get(file.path);
        if (!pending || pending.firstStep >= from) ledger.pending.delete(file.path);
        else if (change) await ledger.accumulate({ ...change, origin: pending.origin }, step, this.snapshots.blobs);
      }),
    );
    return this.perform('undo', tasks, (paths) => [
      ...notes,
      ...paths.map((path) => `I restored ${path} to how it was before that message.`),
    ]);
  }

  /** Takes back an undo: the given one, or the last. What it brings back is pending again. */
  async redo(stepId?: string): Promise<Outcome> {
    const undos = this.ledger.steps.filter(
      ({ id, kind, redone }) => kind === 'undo' && !redone && (stepId ?? id) === id,
    );
    const undo = undos.findLast((step) => !triedToRedo.has(step)) ?? undos.at(-1);
    if (!undo) throw new Error(t('There is no undo to take back.'));
    triedToRedo.add(undo);
    const tasks = undo.changes.map((undone) =>
      this.revertTask(
        undone,
        [undone],
        (change, step) => change && this.ledger.accumulate(change, step, this.snapshots.blobs),
      ),
    );
    const outcome = await this.perform('redo', tasks, (paths) =>
      paths.length === tasks.length && this.ledger.retractNotes(undo) ? [] : paths.map(redoNote),
    );
    undo.redone = outcome.refused.length === 0;
    this.ledger.changed.fire();
    return outcome;
  }

  private revertTask(subject: Task['subject'], changes: Change[], settle: Task['settle']): Task {
    return { subject, transform: this.restorer.reverting(changes), goal: changes[0]?.before, settle };
  }

  private async perform(
    kind: 'undo' | 'redo',
    tasks: Task[],
    describe: (paths: string[]) => string[],
  ): Promise<Outcome> {
    const { ledger } = this;
    const step: Step = { id: randomUUID(), kind, changes: [] };
    const outcome: Outcome = { done: [], refused: [] };
    ledger.steps.push(step);
    // Deletions first, since a file may have to come back where there is a folder now.
    const deletes = ({ goal }: Task): number => Number(goal?.is === 'absent');
    for (const task of tasks.toSorted((a, b) => deletes(b) - deletes(a))) {
      const { path, origin, firstStep } = task.subject;
      try {
        const versions = await this.restorer.apply(path, task.transform, task.goal);
        const change = versions && { ...versions, path, origin, firstStep, added: 0, removed: 0, toolIds: [] };
        if (change) step.changes.push(change);
        if (change) this.onWrite(resolve(this.snapshots.folder, path));
        await task.settle(change, step);
        outcome.done.push(path);
      } catch (error) {
        outcome.refused.push(refusal(path, error));
      }
      ledger.changed.fire();
    }
    if (step.changes.length === 0) ledger.steps.pop();
    else outcome.stepId = step.id;
    ledger.note(step, describe(step.changes.map(({ path }) => path)));
    ledger.changed.fire();
    return outcome;
  }

  private async compare(
    path: string,
  ): Promise<{ pending?: Pending; comparison?: Comparison; contents: [Content, Content] }> {
    const pending = this.ledger.pending.get(path);
    if (!pending || gapOf(pending)) return { pending, contents: [null, null] };
    const { blobs } = this.snapshots;
    const [before, after, live] = await Promise.all([
      blobs.load(pending.before),
      blobs.load(pending.after),
      this.restorer.live(path).catch(() => null),
    ]);
    return { pending, comparison: Comparison.of(before, after, live), contents: [before, after] };
  }

  private async revise(pending: Pending, side: 'before' | 'after', bytes: Buffer): Promise<void> {
    const { blobs } = this.snapshots;
    await this.ledger.revise(blobs, { ...pending, [side]: { ...pending[side], hash: await blobs.write(bytes) } });
  }
}

function redoNote(path: string): string {
  return `I brought back the changes to ${path} that I had undone.`;
}

/** Names a hunk twice, by its place on each side. Keeping or undoing another hunk changes only one of the sides. */
function idOf(pending: Pending, hunk: Hunk): string {
  const size = [lengthOf(hunk.before), lengthOf(hunk.after)];
  const placeIn = (side: 'before' | 'after'): string =>
    [side, pending[side].is === 'present' && pending[side].hash, hunk[side].start, ...size].join();
  return `${placeIn('before')} ${placeIn('after')}`;
}

function findHunk(pending: Pending | undefined, comparison: Comparison | undefined, id: string): Hunk | undefined {
  const names = id.split(' ');
  return (
    pending &&
    comparison?.hunks.find((hunk) =>
      idOf(pending, hunk)
        .split(' ')
        .some((name) => names.includes(name)),
    )
  );
}
