import { dirname } from 'node:path';
import { t } from '@vscode/l10n';
import PQueue from 'p-queue';
import { Emitter } from '../../base/emitter';
import { contentsOf, hasLeftBase, looseCommits } from '../../checkout/worktrees/contents';
import { explainGit } from '../../checkout/worktrees/maker';
import { isOnDisk, nameOf, type Worktree } from '../../checkout/worktrees/records';
import { Trees } from '../../checkout/worktrees/trees';
import { look } from '../../files/paths';
import { isBusy } from '../../model/status';
import { titleOf } from '../../model/summary';
import { createBranch, hasBranch, type BranchRequest } from '../../review/worktrees/branch';
import type { Chat } from '../chat';
import type { StoredChat } from '../store/chat-store';
import { Applier, type Applied, type ApplierHost, type Resolution, type Unapplied } from './applier';
import type { StarterHost } from './starter';

export type WorktreesHost = ApplierHost & Pick<StarterHost, 'maker' | 'hasFolder'>;

/** What removing a worktree would cost. */
export interface Stakes {
  /** The files with changes that the project lacks, and the repositories inside. */
  unapplied: string[];
  /** Those that were applied, and have been undone or changed in the project since. */
  takenBack: string[];
  commits: number;
  /** A branch that was made of it as it is now. */
  branch?: string;
  /** Its files as they were looked at. */
  tree?: string;
  isWorking: boolean;
  /** Why the rest is not known. */
  problem?: string;
}

/** What is done with a worktree once it is there, one thing at a time. */
export class Worktrees {
  private readonly changed = new Emitter<void>();
  /** One was applied, made into a branch or removed. */
  readonly onChange = this.changed.on;
  private readonly applier: Applier;
  private readonly work = new PQueue({ concurrency: 1 });

  constructor(private readonly host: WorktreesHost) {
    this.applier = new Applier(host);
  }

  of({ status }: Chat): Worktree | undefined {
    return this.host.records.at(status.identity.folder);
  }

  /** Of the worktree that a file outside the window's own folders is in. */
  folderHolding(file: string | undefined): string | undefined {
    if (file === undefined || this.host.hasFolder(file)) return undefined;
    for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
      const worktree = this.host.records.at(folder);
      if (worktree) return worktree.folder;
    }
    return undefined;
  }

  /** Each with its chats, the latest first. */
  async list(): Promise<{ worktree: Worktree; chats: StoredChat[] }[]> {
    const stored = await this.host.history.list();
    return (await this.host.records.all()).map((worktree) => ({
      worktree,
      chats: stored.filter(({ folder }) => folder === worktree.folder),
    }));
  }

  /** The files as the chat found them, and as they are. */
  async workOf(given: Worktree): Promise<{ worktree: Worktree; trees: Trees; now: string }> {
    const worktree = this.usable(given);
    return {
      worktree,
      trees: Trees.of(this.host.git, worktree),
      now: (await contentsOf(this.host.git, worktree)).tree,
    };
  }

  /** A file of one of its trees. */
  async blob(folder: string, id: string): Promise<Buffer | undefined> {
    const worktree = this.host.records.at(folder);
    return worktree && Trees.ofRepository(this.host.git, worktree).blob(id);
  }

  async previewApply(worktree: Worktree): Promise<Unapplied> {
    return this.applier.preview(this.resting(worktree));
  }

  /** The next Apply then brings all the work that the project lacks, and not only what is new. */
  async forgetApplied(worktree: Worktree): Promise<void> {
    await this.change(() => this.host.records.change(this.usable(worktree), { applied: [] }));
  }

  hasLeftBase(worktree: Worktree): Promise<boolean> {
    return hasLeftBase(this.host.git, this.usable(worktree));
  }

  apply(given: Worktree, resolution?: Resolution): Promise<Applied> {
    return this.change(async () => {
      const worktree = this.resting(given);
      const [chat] = (await this.host.history.list()).filter(({ folder }) => folder === worktree.folder);
      return this.applier.apply(
        worktree,
        { title: chat?.title ? titleOf(chat) : nameOf(worktree), agentName: chat?.agentName },
        resolution,
      );
    });
  }

  createBranch(given: Worktree, request: BranchRequest): Promise<void> {
    return this.change(async () => {
      const { worktree, trees, now } = await this.workOf(this.resting(given));
      await createBranch(trees, worktree, now, request).catch((error: unknown) => {
        throw new Error(t('No branch was created. {0}', explainGit(error)), { cause: error });
      });
      await this.host.records.change(worktree, { branch: { name: request.name, tree: now } });
    });
  }

  async stakesOf(given: Worktree): Promise<Stakes> {
    const worktree = this.host.records.reread(given) ?? given;
    const none = { unapplied: [], takenBack: [], commits: 0, isWorking: this.isWorking(worktree) };
    try {
      const commits = await looseCommits(this.host.git, worktree);
      if (!look(worktree.path)) return { ...none, commits };
      const { tree, nested, arrivals, takenBack } = await this.applier.unapplied(worktree);
      const { name, tree: committed } = worktree.branch ?? {};
      const isOnBranch =
        name && committed === tree && nested.length === 0 && (await hasBranch(Trees.of(this.host.git, worktree), name));
      const branch = isOnBranch ? name : undefined;
      return { ...none, unapplied: [...arrivals.map(({ path }) => path), ...nested], takenBack, commits, branch, tree };
    } catch (error) {
      return { ...none, problem: explainGit(error) };
    }
  }

  /** `shown` is what the user agreed to lose. Its chats are closed, and stay in the history. */
  remove(worktree: Worktree, shown: Stakes): Promise<void> {
    return this.change(async () => {
      const { chats, maker } = this.host;
      if (await this.isOpenElsewhere(worktree))
        throw new Error(t('A chat of {0} is open in another window. Close it there, and try again.', nameOf(worktree)));
      const now = await this.stakesOf(worktree);
      const hasGrown =
        now.isWorking ||
        now.tree !== shown.tree ||
        now.commits > shown.commits ||
        now.unapplied.length > shown.unapplied.length;
      if (hasGrown && !shown.isWorking)
        throw new Error(t('{0} has just changed, and was not removed. Try again.', nameOf(worktree)));
      await Promise.all(this.openChatsIn(worktree).map((chat) => chats.close(chat)));
      await maker.remove(worktree);
    });
  }

  private change<T>(task: () => Promise<T>): Promise<T> {
    return this.work.add(task).finally(() => this.changed.fire());
  }

  private usable(given: Worktree): Worktree {
    const worktree = this.host.records.reread(given);
    if (!worktree || worktree.unfinished || !isOnDisk(worktree))
      throw new Error(t('The worktree {0} is no longer there.', nameOf(given)));
    if (!this.host.hasFolder(worktree.projectRoot))
      throw new Error(t('Open {0} first, which this worktree belongs to.', worktree.projectRoot));
    return worktree;
  }

  private resting(worktree: Worktree): Worktree {
    if (this.isWorking(worktree))
      throw new Error(t('The agent is still working. Stop it, or wait for the turn to end.'));
    return this.usable(worktree);
  }

  private async isOpenElsewhere({ folder }: Worktree): Promise<boolean> {
    const { chats, history, store } = this.host;
    for (const stored of await history.list()) {
      const isOurs = chats.get(stored.id)?.status.storage.elsewhere === false;
      if (stored.folder === folder && !isOurs && (await store.isHeld(stored.id))) return true;
    }
    return false;
  }

  private isWorking(worktree: Worktree): boolean {
    return this.openChatsIn(worktree).some(({ status }) => isBusy(status.conversation));
  }

  private openChatsIn({ folder }: Worktree): Chat[] {
    return this.host.chats.all.filter(({ status }) => status.identity.folder === folder);
  }
}
