import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Conversations } from '../../api/conversation';
import type { Log } from '../../base/log';
import { titleOf } from '../../model/status/summary';
import { offer } from '../ui/errors';
import { plain } from '../ui/plain';

/** Offers to continue the chats that the last window left in mid-turn. The active one says so itself. */
export function offerToContinue(chats: Conversations, log: Log): void {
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
  offer(log, shown, async () => {
    for (const chat of cutOff.flatMap(({ id }) => chats.get(id) ?? [])) await chats.act(chat, { type: 'continueTurn' });
  });
}
