// What has become of a worktree's earlier Applies in the project.
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { isUncaptured, readContent } from '../../checkout/disk';
import { hashOf } from '../../checkout/packs/batch';
import { isSameVersion, type Version } from '../../checkout/version';
import type { Apply } from '../../checkout/worktrees/records';
import type { Refusal } from '../../model/changes';
import type { Journal } from '../../review/journal/journal';
import type { ChangeRecord } from '../../review/journal/lines';
import type { Chats } from '../chats';
import type { ChatStore } from '../store/chat-store';

export interface AppliesHost {
  chats: Chats;
  store: ChatStore;
}

/**
 * An Apply that its chat knows to be taken back whole no longer counts, nor do later ones. Forgetting one is safe, since
 * a merge leaves alone what is there already.
 */
export async function stillApplied(host: AppliesHost, applied: Apply[], projectRoot: string): Promise<Apply[]> {
  const back = await takenBack(host, applied, projectRoot);
  return back.includes(true) ? applied.slice(0, back.indexOf(true)) : applied;
}

export async function isAnyStillApplied(host: AppliesHost, applied: Apply[], projectRoot: string): Promise<boolean> {
  return (await takenBack(host, applied, projectRoot)).includes(false);
}

/** For each Apply, whether all of it has been undone, in its chat or by hand. */
async function takenBack({ chats, store }: AppliesHost, applied: Apply[], projectRoot: string): Promise<boolean[]> {
  const isBack = (journal: Journal, record: ChangeRecord): boolean => {
    const found = readContent(join(projectRoot, record.path));
    if (journal.isSettled(record, 'undone') || isUncaptured(found)) return !isUncaptured(found);
    // A later Apply can have put it back, and then both stand.
    const isReplaced = journal
      .recordsAt(record.path)
      .some((later) => later.id > record.id && journal.turns.get(later.turnId)?.isApply && !isBack(journal, later));
    const live: Version = found ? { is: 'present', hash: hashOf(found.bytes), mode: found.mode } : { is: 'absent' };
    return !isReplaced && isSameVersion(record.before, live);
  };
  const result = [];
  for (const one of applied) {
    const journal = chats.get(one.chatId)?.changes.journal ?? (await store.journalOf(one.chatId)).journal;
    const records = journal.recordsOfTurn(turnOf(one, journal));
    result.push(records.length > 0 && records.every((record) => isBack(journal, record)));
  }
  return result;
}

/** Takes an attempt out of the project, or fails and names the files that cannot go. */
export async function undoAttempt({ chats, store }: AppliesHost, label: string, applied: Apply[]): Promise<void> {
  const failUnlessNone = (refused: Refusal[]): void => {
    const reasons = refused.map(({ path, reason }) => `${path}: ${reason}`).join(' ');
    if (reasons) throw new Error(t('The attempt by {0} was not undone. {1}', label, reasons));
  };
  for (const chatId of new Set(applied.map((one) => one.chatId).reverse())) {
    if (!chats.get(chatId) && !(await store.has(chatId)))
      throw new Error(
        t('The attempt by {0} was not undone. {1}', label, t('The chat that had its changes has been deleted.')),
      );
    const { changes } = await chats.load(chatId);
    const turnIds = [
      ...applied.flatMap((one) => (one.chatId === chatId ? turnOf(one, changes.journal) : [])),
      ...[...changes.journal.turns.values()].flatMap(({ id, isApply }) => (isApply ? id : [])),
    ];
    failUnlessNone(await changes.applies.obstaclesTo(turnIds));
    failUnlessNone((await changes.applies.undo(turnIds)).refused);
  }
}

function turnOf({ turnId }: Apply, journal: Journal): string {
  return turnId ?? [...journal.turns.keys()][0] ?? '';
}
