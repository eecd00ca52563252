import { dirname } from 'node:path';
import { t } from '@vscode/l10n';
import PQueue from 'p-queue';
import type { RemovalCost, SetUpUser } from '../../api/worktrees';
import { Emitter } from '../../base/emitter';
import { editedAmong, ignoredAtStart, noteIgnored } from '../../checkout/worktrees/ignored';
import { looseCommits } from '../../checkout/worktrees/lineage';
import { gitDirOf, isOnDisk, type Apply, type Worktree } from '../../checkout/worktrees/records';
import { assertAtRest, readSource } from '../../checkout/worktrees/source';
import { Trees } from '../../checkout/worktrees/trees';
import { branchesOf } from '../../files/git-branches';
import { explainGit } from '../../files/git-failures';
import { lstatOrUndefined } from '../../files/paths';
import { isBusy } from '../../model/status/status';
import { hasBegun, titleOf } from '../../model/status/summary';
import type { Notice } from '../../model/transcript/entries';
import { accountOf, type Account } from '../../review/worktrees/account';
import { createBranch, type BranchRequest } from '../../review/worktrees/branch';
import type { Chat } from '../chat';
import { asOfProject } from '../draft/fresh';
import type { StoredChat } from '../store/chat-store';
import { Applier, type Applied, type ApplierHost, type Resolution, type Unapplied } from './applier';
import { copiedTo } from './attachments';
import { isAnyStillApplied, undoAttempt } from './earlier-applies';
import type { StarterHost } from './starter';

export type WorktreesHost = ApplierHost & Pick<StarterHost, 'git' | 'maker' | 'setUps' | 'closed' | 'hasFolder'>;

export interface Listed {
  worktree: Worktree;
  /** The latest first. */
  chats: StoredChat[];
  label: string;
}

/** What is done with a worktree once it is there, one thing at a time. */
export class Worktrees {
  private readonly changed = new Emitter<void>();
  /** One was applied, set up again, made into a branch or removed. */
  readonly onChange = this.changed.on;
  private readonly applier: Applier;
  private readonly work = new PQueue({ concurrency: 1 });
  /** The folders of those whose set-up is running again. That can take minutes, and holds up no other. */
  private readonly inSetUp = new Set<string>();

  constructor(private readonly host: WorktreesHost) {
    this.applier = new Applier(host);
  }

  of({ status }: Chat): Worktree | undefined {
    return this.host.records.at(status.identity.folder);
  }

  at(folder: string): Worktree {
    const worktree = this.host.records.at(folder);
    if (!worktree) throw new Error(t('This worktree is no longer there.'));
    return worktree;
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

  async list(): Promise<Listed[]> {
    const stored = await this.host.history.list();
    return (await this.host.records.all()).map((worktree) => withChats(worktree, stored));
  }

  async describe(worktree: Worktree): Promise<Listed> {
    return withChats(worktree, await this.host.history.list());
  }

  async accountOf(worktree: Worktree): Promise<Account> {
    return accountOf(this.host.git, this.usable(worktree));
  }

  /** The same, or the reason that its work cannot be taken now. */
  async finishedAccountOf(given: Worktree): Promise<Account> {
    const worktree = this.resting(given);
    await assertAtRest(this.host.git, gitDirOf(worktree), worktree.path);
    const [unmerged] = await Trees.of(this.host.git, worktree).names([
      'diff-files',
      '-z',
      '--name-only',
      '--diff-filter=U',
    ]);
    if (unmerged !== undefined)
      throw new Error(t('{0} has a merge conflict in the worktree. Have it resolved and added there first.', unmerged));
    return accountOf(this.host.git, worktree);
  }

  /** A file of one of its trees, as a checkout would write it. */
  async blob(folder: string, id: string, path: string): Promise<Buffer | undefined> {
    const worktree = this.host.records.at(folder);
    return worktree && Trees.of(this.host.git, this.usable(worktree)).blob(id, path);
  }

  async previewApply(worktree: Worktree, again = false): Promise<Unapplied> {
    return this.applier.unapplied(await this.accountToApply(worktree), again);
  }

  /** Whether all that an Apply can bring has been applied, and is still there. */
  async isInProject(account: Account): Promise<boolean> {
    if (account.worktree.applied.length === 0) return false;
    const { plannedFiles, takenBack } = await this.applier.unapplied(account);
    return plannedFiles.length + takenBack.length === 0;
  }

  /** `shown` is the account that the user agreed to. */
  apply(worktree: Worktree, resolution?: Resolution, shown?: Account): Promise<Applied> {
    return this.change(async () => {
      const account = asShown(await this.accountToApply(worktree), shown);
      const { label, chats } = await this.describe(worktree);
      return this.applier.apply(account, { title: label, agentName: chats[0]?.agentName }, resolution);
    });
  }

  /** The labels of the other attempts at its message whose work is in the project. */
  async appliedRivalsOf(worktree: Worktree): Promise<string[]> {
    return (await this.rivalsOf(worktree)).map(({ label }) => label);
  }

  undoRivalsOf(worktree: Worktree): Promise<void> {
    return this.change(async () => {
      for (const { label, applied } of await this.rivalsOf(worktree)) await undoAttempt(this.host, label, applied);
    });
  }

  createBranch(worktree: Worktree, request: BranchRequest, shown?: Account): Promise<void> {
    return this.change(async () => {
      const account = asShown(await this.finishedAccountOf(worktree), shown);
      await createBranch(account, request).catch((error: unknown) => {
        throw new Error(t('No branch was created. {0}', explainGit(error)), { cause: error });
      });
      await this.host.records.change(worktree, { branch: { name: request.name, tree: account.now } });
    });
  }

  /** Its open chats are told how it went. Returns the same. */
  async setUpAgain(given: Worktree, setUpUser: SetUpUser): Promise<Notice[]> {
    const { git, setUps, records, chats, closed } = this.host;
    const worktree = this.resting(given);
    const agent = { hasWorked: false };
    const watch = chats.onStatus(() => (agent.hasWorked ||= this.isWorking(worktree)));
    this.inSetUp.add(worktree.folder);
    try {
      const before = await accountOf(git, worktree);
      const edited = editedAmong(await ignoredAtStart(worktree), worktree);
      const caution = edited.length > 0 ? t('It may overwrite what was edited in: {0}.', edited.join(', ')) : undefined;
      const stop = AbortSignal.any([setUpUser.stop, closed]);
      const { hasRun, notices } = await setUps.run(worktree, { ...setUpUser, stop }, new Map(), caution);
      if (hasRun) {
        await noteIgnored(git, worktree, [...edited, ...before.ignored]);
        const { trees, now } = await accountOf(git, worktree);
        const names = (await trees.changes(before.now, now)).map(({ path }) => path).join('\n');
        // What it makes of the chat's work, such as a lock file, belongs with that work.
        const isUnused = before.now === worktree.start && !agent.hasWorked;
        if (isUnused) await trees.hold(worktree, { start: now });
        if (isUnused) await this.change(() => records.change(worktree, { start: now }));
        const text = isUnused
          ? t("These files changed meanwhile, and count as the set-up's:")
          : t("These files changed meanwhile, and count as the chat's work, since that had begun:");
        if (names) notices.push({ level: 'info', text, detail: names });
      }
      const [end, ...remarks] = notices;
      for (const { timeline } of this.openChatsIn(worktree)) {
        if (end) timeline.notice(end);
        for (const remark of remarks)
          if (remark.detail) timeline.notice(remark);
          else timeline.noticeOnce(remark);
      }
      return notices;
    } finally {
      watch.dispose();
      this.inSetUp.delete(worktree.folder);
    }
  }

  async removalCostOf(given: Worktree): Promise<RemovalCost> {
    const { git, records } = this.host;
    const worktree = records.reread(given) ?? given;
    const none = {
      unapplied: [],
      stranded: [],
      takenBack: [],
      ignored: [],
      commits: 0,
      isWorking: this.isWorking(worktree),
    };
    try {
      const commits = await looseCommits(git, worktree);
      if (!lstatOrUndefined(worktree.path)) return { ...none, commits };
      const { account, plannedFiles, takenBack } = await this.applier.unapplied(await accountOf(git, worktree));
      const { now: tree, stranded, trees } = account;
      const ignored = [...account.ignored, ...account.heldBack.map(({ path }) => path)];
      const { name = '', tree: committed } = worktree.branch ?? {};
      const isOnBranch = committed === tree && (await branchesOf(trees)).includes(name);
      const unapplied = [...plannedFiles, ...stranded].map(({ path }) => path);
      return {
        ...none,
        unapplied,
        stranded: stranded.map(({ path }) => path),
        takenBack,
        ignored,
        commits,
        branch: isOnBranch ? name : undefined,
        tree,
      };
    } catch (error) {
      return { ...none, problem: explainGit(error) };
    }
  }

  /** `shown` is what the user agreed to lose. Its chats are closed, and stay in the history. */
  remove(worktree: Worktree, shown: RemovalCost): Promise<void> {
    return this.change(async () => {
      const { chats, maker, records } = this.host;
      this.assertNotInSetUp(worktree);
      const { label, chats: stored } = await this.describe(worktree);
      if (await this.isOpenElsewhere(stored))
        throw new Error(t('The chat "{0}" is open in another window. Close it there, and try again.', label));
      const now = await this.removalCostOf(worktree);
      const hasGrown =
        now.isWorking ||
        now.tree !== shown.tree ||
        now.commits > shown.commits ||
        now.unapplied.length > shown.unapplied.length;
      if (hasGrown && !shown.isWorking)
        throw new Error(t('The worktree of "{0}" has just changed, and was not removed. Try again.', label));
      await Promise.all(this.openChatsIn(worktree).map((chat) => chats.close(chat)));
      const { attempt, applied } = records.reread(worktree) ?? worktree;
      await maker.remove(worktree);
      for (const other of attempt && applied.length > 0 ? await this.groupMatesOf(worktree) : [])
        await records.change(other, {
          removedRivals: [...(other.removedRivals ?? []), { label: attempt?.label ?? '', applied }],
        });
    });
  }

  /** Hands a chat's draft to another. If the first has not begun and its worktree holds nothing, both go. */
  async replaceUnused(old: Chat, fresh: Chat): Promise<void> {
    const worktree = this.of(old);
    const removalCost = worktree && (await this.removalCostOf(worktree));
    const { text, attachments } = old.status.draft;
    if (hasBegun(old.timeline.state)) return;
    fresh.draft.takeBack({
      text,
      attachments: await copiedTo(
        fresh,
        attachments.map((one) => asOfProject(one, old.status.identity)),
        this.host.store,
      ),
    });
    if (!removalCost || removalCost.problem !== undefined) return;
    if (removalCost.unapplied.length + removalCost.ignored.length + removalCost.commits > 0) return;
    await this.remove(worktree, removalCost);
    await this.host.history.delete(old.id);
  }

  private async accountToApply(worktree: Worktree): Promise<Account> {
    await readSource(this.host.git, this.resting(worktree).projectRoot);
    return this.finishedAccountOf(worktree);
  }

  private async rivalsOf(given: Worktree): Promise<{ label: string; applied: Apply[] }[]> {
    const { removedRivals = [], projectRoot } = this.usable(given);
    const others = (await this.groupMatesOf(given)).map(({ attempt, applied }) => ({
      label: attempt?.label ?? '',
      applied,
    }));
    const rivals = [];
    for (const rival of [...others, ...removedRivals])
      if (await isAnyStillApplied(this.host, rival.applied, projectRoot)) rivals.push(rival);
    return rivals;
  }

  private async groupMatesOf({ attempt, path }: Worktree): Promise<Worktree[]> {
    const all = attempt ? await this.host.records.all() : [];
    return all.filter((other) => other.attempt?.group === attempt?.group && other.path !== path);
  }

  private change<T>(task: () => Promise<T>): Promise<T> {
    return this.work.add(task).finally(() => this.changed.fire());
  }

  private usable(given: Worktree): Worktree {
    const worktree = this.host.records.reread(given);
    if (!worktree || worktree.unfinished || !isOnDisk(worktree))
      throw new Error(t('This worktree is no longer there.'));
    if (!this.host.hasFolder(worktree.projectRoot))
      throw new Error(t('Open {0} first, which this worktree belongs to.', worktree.projectRoot));
    return worktree;
  }

  private resting(worktree: Worktree): Worktree {
    if (this.isWorking(worktree))
      throw new Error(t('The agent is still working. Stop it, or wait for the turn to end.'));
    this.assertNotInSetUp(worktree);
    return this.usable(worktree);
  }

  private assertNotInSetUp({ folder }: Worktree): void {
    if (this.inSetUp.has(folder)) throw new Error(t('Its set-up is still running. Cancel it, or wait for it to end.'));
  }

  private async isOpenElsewhere(stored: StoredChat[]): Promise<boolean> {
    const { chats, store } = this.host;
    for (const { id } of stored)
      if (chats.get(id)?.status.storage.elsewhere !== false && (await store.isHeld(id))) return true;
    return false;
  }

  private isWorking(worktree: Worktree): boolean {
    return this.openChatsIn(worktree).some(({ status }) => isBusy(status.conversation));
  }

  private openChatsIn({ folder }: Worktree): Chat[] {
    return this.host.chats.all.filter(({ status }) => status.identity.folder === folder);
  }
}

/** A worktree goes by the title of its chat. */
function withChats(worktree: Worktree, stored: StoredChat[]): Listed {
  const chats = stored.filter(({ folder }) => folder === worktree.folder);
  const titled = chats.find(({ title }) => title) ?? chats[0];
  return { worktree, chats, label: titled ? titleOf(titled) : (worktree.attempt?.label ?? t('No chat')) };
}

function asShown(account: Account, shown: Account | undefined): Account {
  if (shown && (shown.now !== account.now || shown.commit !== account.commit))
    throw new Error(t('The worktree has just changed, so nothing was done. Try again.'));
  return account;
}
