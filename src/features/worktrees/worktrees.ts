import { t } from '@vscode/l10n';
import { Providers } from '../../agent/providers';
import type { AttemptsOffer, Worktree as Listed, Worktrees as WorktreesFeature } from '../../api/worktrees';
import type { Chat } from '../../chat/chat';
import { Chats } from '../../chat/chats';
import { assertHasDraft, Attempts } from '../../chat/worktrees/attempts';
import { WorktreeStarter } from '../../chat/worktrees/starter';
import type { Listed as WithChats, Worktrees } from '../../chat/worktrees/worktrees';
import { isOnDisk, nameOf, type Worktree } from '../../checkout/worktrees/records';
import { sizeOf } from '../../checkout/worktrees/size';
import { ATTEMPTS } from '../../model/attempts';
import { candidatesFor } from '../candidates';
import { Pages } from '../conversation/pages';
import { own } from '../own-chat';
import { prepareBranch, previewApply, type BranchParts } from './previews';

interface Parts extends BranchParts {
  chats: Chats;
  worktrees: Worktrees;
  starter: WorktreeStarter;
  attempts: Attempts;
  providers: Providers;
  pages: Pages;
  isOpen: (folder: string) => boolean;
}

export function worktreesOf(parts: Parts): WorktreesFeature {
  const { chats, worktrees, starter, attempts, isOpen } = parts;
  const recordOf = ({ folder }: Listed): Worktree => worktrees.at(folder);
  const listed = ({ worktree, chats: stored, label }: WithChats): Listed => {
    const { path, folder, projectRoot, createdAt, attempt, unfinished } = worktree;
    const state = unfinished
      ? 'unfinished'
      : !isOnDisk(worktree)
        ? 'gone'
        : isOpen(projectRoot)
          ? 'usable'
          : 'projectNotOpen';
    return {
      id: nameOf(worktree),
      path,
      folder,
      projectRoot,
      createdAt,
      attempt,
      label,
      hasChat: stored.length > 0,
      state,
    };
  };
  return {
    onChange: worktrees.onChange,
    list: async () => (await worktrees.list()).map(listed),
    async of(chat) {
      const worktree = chat && worktrees.of(own(chat));
      return worktree && listed(await worktrees.describe(worktree));
    },
    async chatOf(given) {
      const { worktree, chats: all } = await worktrees.describe(recordOf(given));
      const stored = all.find(({ id }) => id === worktree.attempt?.chatId) ?? all[0];
      return stored ? chats.load(stored.id) : chats.create({ folder: given.folder });
    },

    create: (like, setUpUser) => starter.startLike(own(like), setUpUser),
    async restartFromHead(chat, setUpUser) {
      const fresh = await starter.startLike(own(chat), setUpUser, true);
      if (!setUpUser.stop.aborted) await worktrees.replaceUnused(own(chat), fresh);
      return fresh;
    },
    setUpAgain: async (given, setUpUser) => (await worktrees.setUpAgain(recordOf(given), setUpUser))[0]?.text,
    prepareAttempts: (source, offerId) => prepareAttempts(own(source), offerId, parts),
    compare: (group) => attempts.compare(group),

    async diffOf(given, against) {
      const { trees, start, now } = await worktrees.accountOf(recordOf(given));
      const from = against ? (await worktrees.accountOf(recordOf(against))).now : start;
      return (await trees.changes(from, now)).map(({ path, before, after }) => ({
        path,
        before: before && { folder: given.folder, path, id: before.id },
        after: after && { folder: given.folder, path, id: after.id },
      }));
    },
    read: ({ folder, id, path }) => worktrees.blob(folder, id, path),
    previewApply: async (given, again) => previewApply(worktrees, recordOf(given), again),
    prepareBranch: async (given) => prepareBranch(parts, recordOf(given)),
    removalCostOf: async (given) => worktrees.removalCostOf(recordOf(given)),
    sizeOf: async (given, stop) => sizeOf(recordOf(given), stop),
    remove: async (given, shown) => worktrees.remove(recordOf(given), shown),
  };
}

async function prepareAttempts(source: Chat, offerId: string | undefined, parts: Parts): Promise<AttemptsOffer> {
  const { starter, attempts, providers, pages } = parts;
  const offered = pages.offered(offerId);
  assertHasDraft(source);
  const { models, agents } = await candidatesFor(source, providers);
  const { projectRoot } = source.status.identity;
  if (models.length + agents.length < ATTEMPTS.min)
    throw new Error(t('This needs two models or agents. Sign in, or add an agent in the settings.'));
  return {
    models,
    agents,
    note: projectRoot ? t("They start from the project, without this worktree's work.") : undefined,
    hasUncommittedWork: await starter.hasUncommittedWork(source),
    start: (candidates, fromHead, setUpUser) => attempts.start(source, candidates, setUpUser, { offered, fromHead }),
  };
}
