// What Apply and Create Branch would do, to be shown before they do it.
import { t } from '@vscode/l10n';
import type { ApplyPreview, BranchDraft } from '../../api/worktrees';
import { writeCommitMessage } from '../../chat/commit-message';
import type { HiddenChats } from '../../chat/hidden-chats';
import type { History } from '../../chat/history';
import { leftBehind } from '../../chat/worktrees/applier';
import type { Worktrees } from '../../chat/worktrees/worktrees';
import type { Worktree } from '../../checkout/worktrees/records';
import type { Git } from '../../files/git';
import { faultOfName } from '../../files/git-branches';
import { changesBetween } from '../../files/git-diffs';
import { carriedFiles, planBranch } from '../../review/worktrees/branch';

export async function previewApply(worktrees: Worktrees, worktree: Worktree, again: boolean): Promise<ApplyPreview> {
  const { account, plannedFiles, takenBack } = await worktrees.previewApply(worktree, again);
  const merged = new Set((await account.trees.changes(account.shared, account.commit)).map(({ path }) => path));
  const conflicts = plannedFiles.filter((one) => one.is === 'conflict');
  const clean = plannedFiles
    .filter((one) => one.is === 'clean')
    .map(({ path, change, live, merged: result, hasSetUp }) => {
      const notes = [
        !result && t('deleted'),
        hasSetUp && t("with the set-up's changes"),
        merged.has(change.path) && t('with commits that the agent merged'),
      ];
      return { path, reason: notes.filter(Boolean).join(', '), isInProject: !!live, result: result?.bytes };
    });
  return {
    clean,
    conflicts: conflicts.map(({ path, live, theirs, marked = theirs }) => ({
      path,
      isInProject: !!live,
      result: marked?.bytes,
    })),
    canMark: conflicts.some(({ marked }) => marked),
    left: leftBehind(
      account,
      plannedFiles.filter(({ is }) => is === 'stuck'),
    ),
    ignored: account.ignored,
    takenBack,
    hasLeftBase: account.hasLeftBase,
    rivals: await worktrees.appliedRivalsOf(worktree),
    undoRivals: () => worktrees.undoRivalsOf(worktree),
    apply: async (way) =>
      (await worktrees.apply(worktree, { way, again, paths: conflicts.map(({ path }) => path) }, account)).chat,
  };
}

export interface BranchParts {
  worktrees: Worktrees;
  history: History;
  hidden: HiddenChats;
  git: Git;
}

export async function prepareBranch(parts: BranchParts, worktree: Worktree): Promise<BranchDraft> {
  const { worktrees, history, git } = parts;
  const account = await worktrees.finishedAccountOf(worktree);
  const { trees, start, now, parents, hasLeftBase } = account;
  if (now === start) throw new Error(t('Nothing has been changed in this worktree.'));
  const [chat] = (await worktrees.describe(worktree)).chats;
  const title = chat?.title ?? '';
  const needed = (await planBranch(account, [])).entangled;
  const described = await trees.line([
    'log',
    '--no-walk=unsorted',
    '--no-show-signature',
    '--format=%h %s',
    ...parents,
    '--',
  ]);
  return {
    subject: worktree.attempt ? title.replace(t('{0}: {1}', worktree.attempt.label, ''), '') : title,
    async draftMessage(stop) {
      if (!chat) return undefined;
      const repository = worktree.projectRoot;
      const [diff, asked] = [await changesBetween(git, repository, start, now), await history.stateOf(chat.id)];
      return writeCommitMessage(parts, { repository, agentName: chat.agentName, diff, asked }, stop);
    },
    parent: described.split('\n').join(' + '),
    hasLeftBase,
    own: [...new Set([...needed, ...(await carriedFiles(account)).keys()])],
    needed,
    left: leftBehind(account, []),
    ignored: account.ignored,
    faultOfName: (name) => faultOfName(trees, name),
    async filesWith(own) {
      const { files, withSetUp } = await planBranch(account, own);
      return files.map(({ path, after }) => {
        const notes = [
          !after && t('deleted'),
          own.includes(path) && t('with your uncommitted work'),
          withSetUp.includes(path) && t("with the set-up's changes"),
        ];
        return { path, reason: notes.filter(Boolean).join(', ') };
      });
    },
    create: (request) => worktrees.createBranch(worktree, request, account),
  };
}
