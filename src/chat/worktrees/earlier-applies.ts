// What has become of a worktree's earlier Applies in the project.
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { isUncaptured, readContent } from '../../checkout/disk';
import { hashOf } from '../../checkout/packs/batch';
import { isSameVersion } from '../../checkout/version';
import type { Apply } from '../../checkout/worktrees/records';
import type { Journal } from '../../review/journal/journal';
import type { ChangeRecord } from '../../review/journal/lines';
import type { Refusal } from '../../review/refusals';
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
export async function standing(host: AppliesHost, applied: Apply[], projectRoot: string): Promise<Apply[]> {
  const isBack = (journal: Journal, record: ChangeRecord): boolean => {
    const found = readContent(join(projectRoot, record.path));
    if (journal.isSettled(record, 'undone') || isUncaptured(found)) return !isUncaptured(found);
    return isSameVersion(
      record.before,
      found ? { is: 'present', hash: hashOf(found.bytes), mode: found.mode } : { is: 'absent' },
    );
  };
  for (const [nth, one] of applied.entries()) {
    const journal = host.chats.get(one.chatId)?.changes.journal ?? (await host.store.journalOf(one.chatId)).journal;
    const records = journal.recordsOfTurn(turnOf(one, journal));
    if (records.length > 0 && records.every((record) => isBack(journal, record))) return applied.slice(0, nth);
  }
  return applied;
}

/** Takes an attempt out of the project, or fails and names the files that cannot go. */
export async function undoAttempt({ chats, store }: AppliesHost, label: string, applied: Apply[]): Promise<void> {
  const failUnlessNone = (refused: Refusal[]): void => {
    const reasons = refused.map(({ path, reason }) => `${path}: ${reason}`).join(' ');
    if (reasons) throw new Error(t('The attempt of {0} was not undone. {1}', label, reasons));
  };
  for (const chatId of new Set(applied.map((one) => one.chatId).reverse())) {
    if (!chats.get(chatId) && !(await store.has(chatId)))
      throw new Error(
        t('The attempt of {0} was not undone. {1}', label, t('The chat that had its changes has been deleted.')),
      );
    const { changes } = await chats.load(chatId);
    const turnIds = applied.flatMap((one) => (one.chatId === chatId ? turnOf(one, changes.journal) : []));
    failUnlessNone(await changes.applies.obstaclesTo(turnIds));
    failUnlessNone((await changes.applies.undo(turnIds)).refused);
  }
}

function turnOf({ turnId }: Apply, journal: Journal): string {
  return turnId ?? [...journal.turns.keys()][0] ?? '';
}
