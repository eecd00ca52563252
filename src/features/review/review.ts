import { t } from '@vscode/l10n';
import type { Review, UserEvent } from '../../api/review';
import { Chats } from '../../chat/chats';
import { writeCommitMessage } from '../../chat/commit-message';
import { HiddenChats } from '../../chat/hidden-chats';
import { Git } from '../../files/git';
import { stagedChanges } from '../../files/git-diffs';
import { nameOnDisk } from '../../files/paths';
import { isBusy } from '../../model/status/status';
import { Attributors } from '../../review/attribution/attributors';
import { own } from '../own-chat';
import { changedNameOf, changesOf } from './changed-files';
import { diffOfPending, diffOfTurn, readSide } from './diffs';
import { restore, rewind, stage, undo } from './undoing';

interface Parts {
  chats: Chats;
  hidden: HiddenChats;
  attributors: Attributors;
  git: Git;
}

export function reviewOf(parts: Parts): Review {
  return {
    onChange: parts.chats.onPendingChange,
    changesOf: (chat) => changesOf(own(chat)),
    historyOf(chat) {
      const { journal, list } = own(chat).changes;
      return {
        hasWritten: journal.paths.length > 0,
        canRedo: journal.redoable.length > 0,
        canCommit: list.hasUncommittedWork,
      };
    },
    changedNameOf: (chat, file) => changedNameOf(own(chat), file),
    async refresh(chat) {
      const { changes } = own(chat);
      // An undo under way would have each file that it writes derived twice.
      await changes.settled();
      await changes.list.refresh();
    },
    hunksOf: (chat, path) => own(chat).changes.hunksOf(path),
    diffOf: async (chat, turnId) => (turnId === undefined ? diffOfPending(own(chat)) : diffOfTurn(own(chat), turnId)),
    read: (chat, side) => readSide(own(chat), side),

    keep: (chat, target) =>
      Array.isArray(target) ? own(chat).changes.keep(target) : own(chat).changes.keepHunk(target.path, target.hunkId),
    undo: (chat, target, user) =>
      Array.isArray(target) ? undo(own(chat), target, user) : own(chat).changes.undoHunk(target.path, target.hunkId),
    redo: (chat, undoId, onProgress) => own(chat).changes.redo(undoId, onProgress),
    rewindTargetsOf: (chat) =>
      own(chat).rewinds.remainingMessages.map(({ id, text, attachments }) => ({
        id,
        label: text || (attachments[0]?.label ?? ''),
      })),
    rewind: (chat, request, user) => rewind(own(chat), request, user),
    restore: (chat, wanted, user) => restore(own(chat), wanted, user),
    stage: (chat, user) => stage(own(chat), user),
    async writeCommitMessage(place, stop) {
      const diff = await stagedChanges(parts.git, place.repository);
      if (!diff) throw new Error(t('Nothing is staged. Stage the changes that the message is to describe.'));
      return writeCommitMessage(parts, { ...place, diff }, stop);
    },

    comment(chat, change) {
      const { comments } = own(chat);
      if (change.type === 'add') comments.add(change.comment, change.whole);
      else if (change.type === 'edit') comments.edit(change.id, change.text);
      else comments[change.type](change.id);
    },
    noteUserEvent: (event) => noteUserEvent(event, parts),
  };
}

async function noteUserEvent(event: UserEvent, { chats, attributors }: Parts): Promise<void> {
  if (event.type === 'typed') {
    for (const { comments } of chats.all) comments.follow(event.path, event.text);
  } else if (event.type === 'renamed') {
    for (const { comments } of chats.all) for (const { from, to } of event.moves) comments.followMove(from, to);
  } else if (event.type === 'willWrite') {
    await attributors.beforeSave(...event.paths);
  } else {
    const noted = attributors.afterSave(...event.paths);
    for (const { changes, status } of event.type === 'saved' ? chats.all : [])
      for (const path of isBusy(status.conversation) ? [] : event.paths)
        changes.followSave(nameOnDisk(status.identity.folder ?? '', path)).catch(() => undefined);
    await noted;
  }
}
