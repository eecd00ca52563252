import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Log } from '../../base/log';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import { titleOf } from '../../model/summary';
import { isEnabled } from '../settings';
import { offer } from '../ui/errors';
import { plain } from '../ui/plain';
import type { ChatViews } from './chat-views';

/** Marks a chat whose work ends out of sight, and says so once. The mark goes when the chat is looked at. */
export function announceFinishedChats(chats: Chats, views: ChatViews, log: Log): void {
  views.onVisibilityChange(() => {
    for (const chat of chats.all) if (chat.status.attention.unseen && views.isVisible(chat)) chat.attention.clear();
  });
  chats.onFinished(({ chat, outcome }) => {
    if (views.isVisible(chat)) return;
    const failed = ['blocked', 'failed', 'unsendable'].includes(outcome.kind);
    chat.attention.mark(failed ? 'failed' : 'finished');
    if (!isEnabled('notifyWhenDone')) return;
    const title = plain(titleOf(chat.status.identity), 40);
    const shown = failed
      ? vscode.window.showErrorMessage(t('"{0}" could not finish.', title), t('Show'))
      : vscode.window.showInformationMessage(t('"{0}" has finished.', title), t('Show'));
    offer(log, shown, async () => views.reveal(await chats.load(chat.id)));
  });
}

/** Plays a sound when a chat that is out of sight comes to need the user, or ends. */
export function soundForHiddenChats(chats: Chats, views: ChatViews): void {
  const waiting = new WeakSet<Chat>();
  const play = (chat: Chat): void => {
    if (isEnabled('playSound') && !(views.isVisible(chat) && vscode.window.state.focused)) views.chime();
  };
  chats.onFinished(({ chat }) => play(chat));
  chats.onStatus(({ chat, change }) => {
    if (!change.decisions) return;
    const isWaiting = chat.status.decisions.pending.length > 0;
    if (isWaiting && !waiting.has(chat)) play(chat);
    if (isWaiting) waiting.add(chat);
    else waiting.delete(chat);
  });
}
