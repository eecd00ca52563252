import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { holds, isUncaptured, missingFolderOf, readContent } from '../../checkout/disk';
import { hashOf } from '../../checkout/packs/batch';
import { isSameVersion, type Content } from '../../checkout/version';
import { contentsOf, type Contents } from '../../checkout/worktrees/contents';
import { explainGit } from '../../checkout/worktrees/maker';
import { gitDirOf, type Worktree, type WorktreeRecords } from '../../checkout/worktrees/records';
import { assertAtRest, readSource } from '../../checkout/worktrees/source';
import { Trees } from '../../checkout/worktrees/trees';
import type { Git } from '../../files/git';
import type { Journal } from '../../review/journal/journal';
import type { ChangeRecord } from '../../review/journal/lines';
import type { UnsavedFiles } from '../../review/pending/file-views';
import type { Refusal } from '../../review/refusals';
import type { Incoming } from '../../review/undo/undoer';
import { changesNothing, planApply, type Arrival } from '../../review/worktrees/apply-plan';
import type { Chat } from '../chat';
import type { Chats } from '../chats';
import type { History } from '../history';
import type { ChatStore } from '../store/chat-store';

export interface ApplierHost {
  git: Git;
  records: WorktreeRecords;
  chats: Chats;
  history: History;
  store: ChatStore;
  unsaved: UnsavedFiles;
}

/** What a worktree has and its project lacks. */
export interface Unapplied extends Contents {
  arrivals: Arrival[];
  /** The earlier ones that still stand. */
  applied: Worktree['applied'];
  /** The files that those brought, and that have been undone or changed in the project since. */
  takenBack: string[];
}

/** What the user wants done with the conflicts in these files. */
export interface Resolution {
  paths: readonly string[];
  way: 'skip' | 'mark' | 'overwrite';
}

export interface Applied {
  /** The chat in the project that has the change to review, if there was one. */
  chat?: Chat;
  left: Refusal[];
}

/** Merges a worktree's work into its project. */
export class Applier {
  constructor(private readonly host: ApplierHost) {}

  async unapplied(worktree: Worktree): Promise<Unapplied> {
    const { git, unsaved } = this.host;
    const applied = await this.standing(worktree);
    const contents = await contentsOf(git, worktree);
    const trees = Trees.of(git, worktree);
    const since = async (tree: string): Promise<Arrival[]> =>
      (await planApply(trees, worktree, await trees.changes(tree, contents.tree), unsaved)).filter(
        (one) => !changesNothing(one),
      );
    const arrivals = await since(applied.at(-1)?.tree ?? worktree.start);
    const named = new Set(arrivals.map(({ path }) => path));
    const takenBack = (applied.length > 0 ? await since(worktree.start) : []).flatMap(({ path }) =>
      named.has(path) ? [] : path,
    );
    return { ...contents, arrivals, applied, takenBack };
  }

  /** The same, or the reason that there can be no Apply now. */
  async preview(worktree: Worktree): Promise<Unapplied> {
    await readSource(this.host.git, worktree.projectRoot);
    assertAtRest(gitDirOf(worktree), worktree.path);
    return this.unapplied(worktree);
  }

  /** It writes all that it is to write, or nothing. */
  async apply(
    worktree: Worktree,
    from: { title: string; agentName?: string },
    resolution?: Resolution,
  ): Promise<Applied> {
    const { git, records, chats, history, unsaved } = this.host;
    const { tree, nested, arrivals, applied } = await this.preview(worktree);
    const decided = new Set(resolution?.paths);
    const open = arrivals.find(({ is, path }) => is === 'conflict' && !decided.has(path));
    if (open) throw new Error(t('Nothing was applied, since {0} has just come into conflict. Try again.', open.path));

    const files: Incoming[] = [];
    const skipped: Arrival[] = [];
    for (const arrival of arrivals) {
      const { path } = arrival;
      const after = contentFor(arrival, resolution?.way);
      if (after === undefined || arrival.is === 'stuck') skipped.push(arrival);
      else files.push({ path, before: arrival.live, after, emptiedFolder: missingFolderOf(worktree.folder, path) });
    }
    const left = [
      ...skipped.map((one) => ({
        path: one.path,
        reason: one.is === 'stuck' ? one.reason : t('It conflicts with your work.'),
      })),
      ...nested.map((path) => ({ path, reason: t('It is a repository of its own, or its name is not UTF-8.') })),
    ];
    if (files.length === 0) return { left };
    for (const { path } of files)
      if (!(await unsaved.save(join(worktree.projectRoot, path))))
        throw new Error(t('Nothing was applied, since {0} could not be saved.', path));

    const trees = Trees.of(git, worktree);
    const reached = await trees.edited(tree, new Map(skipped.map(({ change }) => [change.path, change.before])));
    await trees.hold(worktree, { [`applied-${reached}`]: reached });
    const chat = chats.create({ folder: worktree.projectRoot, ...(from.agentName && { agentName: from.agentName }) });
    chat.identity.rename(t('Applied: {0}', from.title));
    chat.timeline.notice({ level: 'info', text: t('From the worktree of "{0}", to keep or undo:', from.title) });
    try {
      const { refused } = await chat.bringIn(files, async () => {
        await chats.flush();
        await records.change(worktree, { applied: [...applied, { chatId: chat.id, tree: reached }] });
      });
      if (refused[0]) throw new Error(refused[0].reason);
    } catch (error) {
      // After a failure that could not be put back, the chat has the only copies of what was there.
      if (files.every(({ path, before }) => holds(join(worktree.projectRoot, path), before))) {
        await records
          .change(worktree, { applied })
          .then(() => history.delete(chat.id))
          .catch(() => undefined);
        throw new Error(t('Nothing was applied. {0}', explainGit(error)), { cause: error });
      }
      throw error;
    }
    const marked = resolution?.way === 'mark' ? files.flatMap(({ path }) => (decided.has(path) ? path : [])) : [];
    if (marked.length > 0)
      chat.timeline.notice({ level: 'warning', text: t('These files have conflict markers: {0}', marked.join(', ')) });
    if (left.length > 0) {
      const detail = left.map(({ path, reason }) => `${path}: ${reason}`).join('\n');
      chat.timeline.notice({ level: 'warning', text: t('These were not applied, and stay in the worktree:'), detail });
    }
    return { chat, left };
  }

  /**
   * An Apply that its chat knows to be taken back whole no longer counts. Forgetting one is safe, since a merge
   * leaves alone what is there already.
   */
  private async standing({ applied, projectRoot }: Worktree): Promise<Worktree['applied']> {
    const { chats, store } = this.host;
    const isBack = (journal: Journal, record: ChangeRecord): boolean => {
      const found = readContent(join(projectRoot, record.path));
      if (journal.isSettled(record, 'undone') || isUncaptured(found)) return !isUncaptured(found);
      return isSameVersion(
        record.before,
        found ? { is: 'present', hash: hashOf(found.bytes), mode: found.mode } : { is: 'absent' },
      );
    };
    for (const [nth, { chatId }] of applied.entries()) {
      const journal = chats.get(chatId)?.changes.journal ?? (await store.journalOf(chatId)).journal;
      const [turnId] = journal.turns.keys();
      const records = journal.paths.flatMap((path) => journal.recordsAt(path)).filter((one) => one.turnId === turnId);
      if (records.length > 0 && records.every((record) => isBack(journal, record))) return applied.slice(0, nth);
    }
    return applied;
  }
}

/** Undefined for a file that is left as it is. */
function contentFor(arrival: Arrival, way: Resolution['way'] = 'skip'): Content | undefined {
  if (arrival.is !== 'conflict') return arrival.is === 'clean' ? arrival.merged : undefined;
  return { skip: undefined, mark: arrival.marked, overwrite: arrival.theirs }[way];
}
