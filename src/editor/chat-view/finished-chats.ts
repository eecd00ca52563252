import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import type { Log } from '../../base/log';
import { titleOf } from '../../model/status/summary';
import { isEnabled } from '../settings';
import { offer } from '../ui/errors';
import { plain } from '../ui/plain';
import type { ChatViews } from './chat-views';

/** Marks a chat whose work ends out of sight, and says so once. The mark goes when the chat is looked at. */
export function announceFinishedChats(chats: Conversations, views: ChatViews, log: Log): void {
  views.onVisibilityChange(() => {
    for (const chat of chats.all)
      if (chat.status.attention.unseen && views.isVisible(chat)) void chats.act(chat, { type: 'mark', unseen: null });
  });
  chats.onFinished(({ chat, outcome }) => {
    // Whoever set a chat to work aside tells of its end.
    if (views.isVisible(chat) || chat.status.identity.isAside) return;
    const failed = outcome !== 'done';
    void chats.act(chat, { type: 'mark', unseen: failed ? 'failed' : 'finished' });
    if (!isEnabled('notifyWhenDone')) return;
    const title = plain(titleOf(chat.status.identity), 40);
    const shown = failed
      ? vscode.window.showErrorMessage(t('"{0}" could not finish.', title), t('Show'))
      : vscode.window.showInformationMessage(t('"{0}" has finished.', title), t('Show'));
    offer(log, shown, async () => views.reveal(await chats.load(chat.id)));
  });
}

/** Plays a sound when a chat that is out of sight comes to need the user, or ends. */
export function soundForHiddenChats(chats: Conversations, views: ChatViews): void {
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
