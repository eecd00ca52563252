import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Log } from '../../base/log';
import type { Chats } from '../../chat/chats';
import { titleOf } from '../../model/summary';
import { offer } from '../ui/errors';
import { plain } from '../ui/plain';

/** Offers to continue the chats that the last window left in mid-turn. The active one says so itself. */
export function offerToContinue(chats: Chats, log: Log): void {
  const cutOff = chats.all.filter((chat) => chat.wasJustCutOff);
  const [first] = cutOff;
  if (!first || cutOff.every((chat) => chat === chats.active)) return;
  const shown =
    cutOff.length === 1
      ? vscode.window.showWarningMessage(
          t('"{0}" was cut off.', plain(titleOf(first.status.identity), 40)),
          t('Continue'),
        )
      : vscode.window.showWarningMessage(t('{0} chats were cut off.', cutOff.length), t('Continue All'));
  offer(log, shown, () => {
    for (const { id } of cutOff) chats.get(id)?.continueTurn();
    return Promise.resolve();
  });
}
