import { t } from '@vscode/l10n';
import type { CommitDraft } from '../../api/in-editor';
import type { StagingUser } from '../../api/review';
import type { Chat } from '../../chat/chat';
import { writeCommitMessage } from '../../chat/commit-message';
import type { HiddenChats } from '../../chat/hidden-chats';
import type { Git } from '../../files/git';
import { faultOfName } from '../../files/git-branches';
import { changesBetween } from '../../files/git-diffs';
import { Committer } from '../../review/staging/committer';
import { authorsToStage } from './undoing';

export async function prepareCommit(
  chat: Chat,
  user: StagingUser,
  parts: { hidden: HiddenChats; git: Git },
): Promise<CommitDraft | undefined> {
  const { changes, timeline, trustedFolder: repository } = chat;
  if (repository === undefined) throw new Error(t("This chat's folder is not open"));
  const authors = await authorsToStage(chat, user);
  if (!authors) return undefined;
  const committer = new Committer(parts.git, repository, (index) => changes.stageInto(index, authors));
  const plan = await user.wait('looking', () => committer.plan());
  const { branch } = plan;
  return {
    files: (await committer.changes(plan.base, plan.own)).map(({ path, status }) => ({ path, status })),
    staged: (await committer.changes(plan.own, plan.withStaged)).map(({ path }) => path),
    refused: plan.refused,
    branch,
    isOnDefaultBranch: await committer.isDefault(branch),
    async draftMessage(stop) {
      const { agentName } = chat.status.identity;
      const diff = await changesBetween(parts.git, repository, plan.base, plan.own);
      return writeCommitMessage(parts, { repository, agentName, diff, asked: timeline.state }, stop);
    },
    faultOfName: (name) => faultOfName(committer, name),
    commit: (request, stop) => committer.commit(plan, request, stop).finally(() => changes.list.refresh()),
  };
}
