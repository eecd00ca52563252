import { join } from 'node:path';
import { t } from '@vscode/l10n';
import type { UnsavedFiles } from '../../api/ports';
import type { ConflictWay } from '../../api/worktrees';
import { holds, missingFolderOf } from '../../checkout/disk';
import type { Content } from '../../checkout/version';
import type { Apply, WorktreeRecords } from '../../checkout/worktrees/records';
import { explainGit } from '../../files/git-failures';
import type { Refusal } from '../../model/changes';
import type { IncomingWrite } from '../../review/undo/undoer';
import type { Account } from '../../review/worktrees/account';
import { changesNothing, planApply, type PlannedFile } from '../../review/worktrees/apply-plan';
import type { Chat } from '../chat';
import type { History } from '../history';
import { stillApplied, type AppliesHost } from './earlier-applies';

export interface ApplierHost extends AppliesHost {
  records: WorktreeRecords;
  history: History;
  unsaved: UnsavedFiles;
}

/** What a worktree has and its project lacks. */
export interface Unapplied {
  account: Account;
  plannedFiles: PlannedFile[];
  /** The earlier ones that still stand. */
  applied: Apply[];
  /** The files that those brought, and that have been undone or changed in the project since. */
  takenBack: string[];
}

/** What the user wants done with the conflicts in these files. */
export interface Resolution {
  paths: readonly string[];
  way: ConflictWay;
  /** Brings all the work that the project lacks, and not only what is new since the last Apply. */
  again?: boolean;
}

export interface Applied {
  /** The chat in the project that has the change to review, if there was one. */
  chat?: Chat;
  left: Refusal[];
}

interface Origin {
  title: string;
  agentName?: string;
}

/** Merges a worktree's work into its project. */
export class Applier {
  constructor(private readonly host: ApplierHost) {}

  async unapplied(account: Account, again = false): Promise<Unapplied> {
    const { worktree } = account;
    const applied = await stillApplied(this.host, worktree.applied, worktree.projectRoot);
    const since = async (apply?: Apply): Promise<PlannedFile[]> =>
      (await planApply(account, apply, this.host.unsaved)).filter((one) => !changesNothing(one));
    const plannedFiles = await since(again ? undefined : applied.at(-1));
    const named = new Set(plannedFiles.map(({ path }) => path));
    const takenBack = (applied.length > 0 ? await since() : []).flatMap(({ path }) => (named.has(path) ? [] : path));
    return { account, plannedFiles, applied, takenBack };
  }

  /** It writes all that it is to write, or nothing. */
  async apply(account: Account, origin: Origin, resolution?: Resolution): Promise<Applied> {
    const { records, chats, history, unsaved } = this.host;
    const { worktree, trees } = account;
    const { plannedFiles, applied } = await this.unapplied(account, resolution?.again);
    const decided = new Set(resolution?.paths);
    const open = plannedFiles.find(({ is, path }) => is === 'conflict' && !decided.has(path));
    if (open) throw new Error(t('Nothing was applied, since {0} has just come into conflict. Try again.', open.path));

    const files: IncomingWrite[] = [];
    const skipped: PlannedFile[] = [];
    for (const planned of plannedFiles) {
      const { path } = planned;
      const after = contentFor(planned, resolution?.way);
      if (after === undefined || planned.is === 'stuck') skipped.push(planned);
      else files.push({ path, before: planned.live, after, emptiedFolder: missingFolderOf(worktree.folder, path) });
    }
    const left = leftBehind(account, skipped);
    if (files.length === 0) return { left };
    for (const { path } of files)
      if (!(await unsaved.save(join(worktree.projectRoot, path))))
        throw new Error(t('Nothing was applied, since {0} could not be saved.', path));

    const tree = await trees.edited(account.now, new Map(skipped.map(({ change }) => [change.path, change.before])));
    await trees.hold(worktree, { [`applied-${tree}`]: tree, [`commit-${account.shared}`]: account.shared });
    const earlier = await this.openEarlierChat(worktree.reviewChatId);
    const chat = earlier ?? this.newChat(worktree.projectRoot, origin);
    chats.activate(chat);
    try {
      const { refused } = await chat.bringIn({ from: worktree.folder, files }, async (turnId) => {
        await chats.flush();
        const apply = { chatId: chat.id, turnId, tree, commit: account.shared };
        await records.change(worktree, { applied: [...applied, apply], reviewChatId: chat.id });
      });
      if (refused[0]) throw new Error(refused[0].reason);
    } catch (error) {
      // After a failure that could not be put back, the chat has the only copies of what was there.
      if (!files.every(({ path, before }) => holds(join(worktree.projectRoot, path), before))) throw error;
      await records
        .change(worktree, { applied })
        .then(() => (earlier ? undefined : history.delete(chat.id)))
        .catch(() => undefined);
      throw new Error(t('Nothing was applied. {0}', explainGit(error)), { cause: error });
    }
    const marked = resolution?.way === 'mark' ? files.flatMap(({ path }) => (decided.has(path) ? path : [])) : [];
    if (marked.length > 0)
      chat.timeline.notice({ level: 'warning', text: t('There are conflict markers in {0}.', marked.join(', ')) });
    if (left.length > 0) {
      const detail = left.map(({ path, reason }) => `${path}: ${reason}`).join('\n');
      chat.timeline.notice({ level: 'warning', text: t('Not applied, and still in the worktree:'), detail });
    }
    return { chat, left };
  }

  /** Undefined if it has been deleted, or this window cannot write it. */
  private async openEarlierChat(id: string | undefined): Promise<Chat | undefined> {
    const chat = id === undefined ? undefined : await this.host.chats.load(id).catch(() => undefined);
    return chat?.status.storage.elsewhere ? undefined : chat;
  }

  private newChat(folder: string, { title, agentName }: Origin): Chat {
    const chat = this.host.chats.create({ folder, ...(agentName && { agentName }) });
    chat.identity.rename(t('Changes from {0}', title));
    return chat;
  }
}

/** What an Apply does not bring, with the reason. */
export function leftBehind({ stranded, heldBack }: Account, skipped: PlannedFile[]): Refusal[] {
  const reasonFor = (one: PlannedFile): string => (one.is === 'stuck' ? one.reason : t('It conflicts with your work.'));
  return [...skipped.map((one) => ({ path: one.path, reason: reasonFor(one) })), ...stranded, ...heldBack];
}

/** Undefined for a file that is left as it is. */
function contentFor(planned: PlannedFile, way: Resolution['way'] = 'skip'): Content | undefined {
  if (planned.is !== 'conflict') return planned.is === 'clean' ? planned.merged : undefined;
  return { skip: undefined, mark: planned.marked, overwrite: planned.theirs }[way];
}
