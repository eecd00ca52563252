import { resolve } from 'node:path';
import { t } from '@vscode/l10n';
import type { UnsavedFiles } from '../../api/ports';
import { errorMessage } from '../../base/text';
import type { Checkout } from '../../checkout/checkouts';
import { isSameContent, isSameVersion } from '../../checkout/version';
import type { Refusal } from '../../model/changes';
import type { Journal, Undo } from '../journal/journal';
import { MOVE, type ChangeRecord, type Write } from '../journal/lines';
import { Restorer, type Restoration } from '../losses/restorer';
import { FileView, type Choice, type Piece } from '../pending/file-view';
import { byAuthors, FileViews, type Scope } from '../pending/file-views';
import { historyOfWrite } from '../pending/history';
import { editedSince, explainNoCopy } from '../refusals';
import { dropBlockedSteps, type Plan, type Step } from './plan';

/** Which pieces of which files are to be taken out. */
export interface Request {
  scope: Scope;
  files: ReadonlyMap<string, Choice>;
  /** These files are brought back whole instead. */
  restorations?: Restoration[];
}

/** What the planner needs besides the journal and the disk. */
export interface PlannerContext {
  unsaved: UnsavedFiles;
  /** What to call the command that a tool call ran. */
  commandOf(toolId: string): string;
  /** The other chats of the folder, open or not. */
  otherChats: () => Promise<{ title: string; journal: Journal }[]>;
}

/** Works out what an undo or a redo would write, or why it must not. It writes nothing, but may save an editor. */
export class Planner {
  private readonly views: FileViews;
  private others?: ReturnType<PlannerContext['otherChats']>;

  constructor(
    private readonly checkout: Checkout,
    private readonly journal: Journal,
    private readonly context: PlannerContext,
    private readonly purpose: 'preview' | 'write',
  ) {
    this.views = new FileViews(checkout, journal);
  }

  async undo({ scope, files, restorations = [] }: Request): Promise<Plan> {
    const outcomes = await new Restorer(this.checkout, this.journal, this.context.unsaved).plan(
      restorations,
      this.purpose,
    );
    const ties = this.tiesIn(scope);
    const all = new Map(files);
    const seen = new Set(restorations.map(({ loss }) => loss.path));
    const unseen = (): string[] => [...all.keys()].filter((path) => !seen.has(path));
    for (let paths = unseen(); paths.length > 0; paths = unseen()) {
      for (const path of paths) seen.add(path);
      for await (const view of this.views.of(paths, scope, this.context.unsaved)) {
        const isChosen = all.get(view.path) ?? (() => true);
        const outcome = await this.onDisk(view.path, await this.undoIn(view, isChosen, ties), async () => {
          const saved = await this.views.one(view.path, scope);
          return saved && this.undoIn(saved, isChosen, ties);
        });
        if (outcome) outcomes.push(outcome);
        const chosen = view.pieces.filter(({ record, key }) => isChosen(record, key)).map(({ record }) => record);
        for (const { path, record } of chosen.flatMap((one) => ties.get(one.id) ?? [])) {
          // With all that lies on top of it, which the other end of a move cannot be parted from.
          if (!all.has(path))
            all.set(path, ({ id, author }) => id >= record.id && (id === record.id || author !== 'unknown'));
        }
      }
    }
    return dropBlockedSteps(this.checkout.folder, outcomes);
  }

  async redo({ writes }: Undo): Promise<Plan> {
    const outcomes: (Step | Refusal)[] = [];
    const groups = new Map<number, string[]>();
    for (const { path, to = path, group } of writes) groups.set(group, [...(groups.get(group) ?? []), to]);
    const vacated = new Set(writes.flatMap(({ path, to = path }) => (to === path ? [] : to)));
    for (const write of writes) {
      // A file that the undo deleted to make room for another comes back when that has left again.
      const isMakingWay = write.to === undefined && vacated.has(write.path);
      const redo = async (unsaved?: UnsavedFiles): Promise<Step | Refusal> =>
        this.redoWrite(
          write,
          groups.get(write.group) ?? [],
          isMakingWay ? { live: null } : await this.views.read(write.to ?? write.path, unsaved),
        );
      const outcome = await this.onDisk(write.to ?? write.path, await redo(this.context.unsaved), redo);
      if (outcome) outcomes.push(outcome);
    }
    return dropBlockedSteps(this.checkout.folder, outcomes);
  }

  /** Unsaved text is saved first if it holds the change. Text that lacks it is older than the disk, and is left to the editor. */
  private async onDisk(
    path: string,
    asSeen: Step | Refusal | undefined,
    again: () => Promise<Step | Refusal | undefined>,
  ): Promise<Step | Refusal | undefined> {
    const { unsaved } = this.context;
    const absolute = resolve(this.checkout.folder, path);
    if ((asSeen && 'reason' in asSeen) || !(await unsaved.read(absolute))) return asSeen;
    const holdsChange = asSeen && (asSeen.to !== undefined || !isSameContent(asSeen.before, asSeen.after));
    if (holdsChange && this.purpose === 'preview') return asSeen;
    if (holdsChange && !(await unsaved.save(absolute)))
      return { path, reason: t('Save it or revert it in the editor first.') };
    return again();
  }

  private async undoIn(view: FileView, isChosen: Choice, ties: Ties): Promise<Step | Refusal | undefined> {
    const { path, live } = view;
    const { content: left, pieces } = view.without(isChosen);
    // A turn without a copy stays listed, and does not stand in the way of the others.
    const copied = pieces.filter(({ gap }) => !gap);
    const gap = copied.length === 0 ? pieces[0]?.gap : undefined;
    if (gap) return { path, reason: explainNoCopy(gap) };
    const stuck = copied.findLast(({ obstacle }) => obstacle);
    if (stuck) return this.explain(view, stuck, isChosen);
    if (copied.length === 0) return undefined;
    const content = left?.bytes.length === 0 && (await this.isOnUndoneCreation(path, copied)) ? null : left;
    const first = copied.findLast(({ record, key }) => key === MOVE || record.before.is === 'absent')?.record;
    const to = content ? copied.findLast(({ key }) => key === MOVE)?.record.from : undefined;
    return {
      path,
      to: to === path ? undefined : to,
      before: live,
      after: content,
      pieces: copied.map(({ record, key }) => [record.id, key]),
      tiedTo: copied.flatMap(({ record }) => ties.get(record.id) ?? []).map((tie) => tie.path),
      emptiedFolder:
        copied.find(({ record }) => record.path === path && record.newFolder)?.record.newFolder ?? first?.newFolder,
    };
  }

  /** A chat has undone the file's creation, and it stayed only for the sake of these pieces. */
  private async isOnUndoneCreation(path: string, pieces: Piece[]): Promise<boolean> {
    const oldest = pieces.at(-1)?.record;
    if (!oldest) return false;
    const others = await (this.others ??= this.context.otherChats());
    return [this.journal, ...others.map(({ journal }) => journal)].some((journal) => {
      const records = journal.recordsAt(path).filter(({ id }) => journal !== this.journal || id < oldest.id);
      const created = records.findLastIndex(({ before }) => before.is === 'absent');
      const since = created < 0 ? [] : records.slice(created);
      return (
        since.some(({ after }) => isSameVersion(after, oldest.before)) &&
        since.every((record) => journal.isSettled(record, 'undone'))
      );
    });
  }

  private async redoWrite(
    write: Write,
    tiedTo: string[],
    { live, problem }: Awaited<ReturnType<FileViews['read']>>,
  ): Promise<Step | Refusal> {
    const { blobs } = this.checkout;
    const path = write.to ?? write.path;
    try {
      if (problem) return { path, reason: problem };
      // A redo takes the undo out of the file, as an undo does a record.
      const view = new FileView(path, live, await historyOfWrite(blobs, write), () => true);
      const { content: after, pieces } = view.without(() => true);
      const stuck = pieces.find(({ obstacle }) => obstacle);
      if (stuck) return editedSince(path, view.placeOf(stuck)?.start);
      return {
        path,
        to: write.to && write.path,
        before: live,
        after,
        pieces: write.pieces,
        tiedTo,
        isIgnored: write.isIgnored,
      };
    } catch (error) {
      return { path, reason: errorMessage(error) };
    }
  }

  /** Names who stands in the way, as far as that is known. */
  private async explain(view: FileView, piece: Piece, isChosen: Choice): Promise<Refusal> {
    const { path } = view;
    const place = view.placeOf(piece);
    const line = place?.start;
    const because = (reason: string): Refusal => ({ path, reason, conflict: { line } });
    if (piece.problem) return { path, reason: piece.problem };
    if (piece.obstacle === 'commit') return because(t('A part of this change has been committed.'));
    const overlaps = (other: FileView, some: Piece): boolean => {
      const { start = 0, end = Infinity } = other.placeOf(some) ?? {};
      return (
        !!some.hunk &&
        !some.obstacle &&
        (!place || (start === end ? place.start <= start && end <= place.end : start < place.end && place.start < end))
      );
    };
    const isLaterCommand = ({ record, key }: Piece): boolean =>
      record.author === 'command' && record.id > piece.record.id && !isChosen(record, key);
    const [toolId] = view.pieces.find((one) => isLaterCommand(one) && overlaps(view, one))?.record.toolIds ?? [];
    if (toolId !== undefined)
      return because(
        t('The command {0} has changed the same lines since. Undo that too.', this.context.commandOf(toolId)),
      );
    for (const { title, journal } of await (this.others ??= this.context.otherChats())) {
      const scope = byAuthors(journal, ['edit', 'command']);
      const theirs = await new FileViews(this.checkout, journal).one(path, scope, this.context.unsaved);
      if (theirs?.pieces.some((one) => overlaps(theirs, one)))
        return because(t('The chat "{0}" has changed the same lines since.', title));
    }
    return view.live ? editedSince(path, line) : { path, reason: t('It has been moved or deleted since.') };
  }

  /** By record, the other end of each tie, in both directions. */
  private tiesIn(scope: Scope): Ties {
    const { journal } = this;
    const all = journal.paths.flatMap((path) =>
      journal.recordsAt(path).flatMap((record) => (scope.hasRecord(record) ? { path, record } : [])),
    );
    const byName = new Map<string, typeof all>();
    for (const end of all) byName.set(end.record.path, [...(byName.get(end.record.path) ?? []), end]);
    const ties: Ties = new Map();
    for (const end of all) {
      for (const name of end.record.tiedTo ?? []) {
        const distance = ({ record }: (typeof all)[number]): number => Math.abs(record.id - end.record.id);
        const [other] = (byName.get(name) ?? [])
          .filter(({ record }) => record.turnId === end.record.turnId)
          .sort((a, b) => distance(a) - distance(b));
        if (!other) continue;
        ties.set(end.record.id, [...(ties.get(end.record.id) ?? []), other]);
        ties.set(other.record.id, [...(ties.get(other.record.id) ?? []), end]);
      }
    }
    return ties;
  }
}

type Ties = Map<number, { path: string; record: ChangeRecord }[]>;
