import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import { waitingLabel } from '../../model/labels/labels';
import { activityOf, BY_URGENCY, describeActivity, titleOf, type Activity } from '../../model/status/summary';
import { plain } from '../ui/plain';

function byUrgency(chats: Conversations): Chat[] {
  const all = [...new Set([...chats.recent, ...chats.all])];
  return BY_URGENCY.flatMap((activity) => all.filter(({ status }) => activityOf(status) === activity));
}

export function mostUrgent(chats: Conversations): Chat | undefined {
  return byUrgency(chats)[0];
}

/** Says in the status bar what the chats are doing. */
export class ActivityItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem('cursorAcp.pending', vscode.StatusBarAlignment.Left);

  constructor(private readonly chats: Conversations) {
    this.item.name = t('Cursor ACP Activity');
    this.item.command = 'cursorAcp.showActivity';
    chats.onChange(() => this.update());
    chats.onStatus(({ change }) => {
      if (change.decisions ?? change.conversation ?? change.attention ?? change.identity) this.update();
    });
  }

  dispose(): void {
    this.item.dispose();
  }

  private update(): void {
    const { item } = this;
    const statuses = byUrgency(this.chats).map(({ status }) => status);
    const count = (activity: Activity): number => statuses.filter((status) => activityOf(status) === activity).length;
    // A message that a blocker holds up waits for the user too.
    const waiting = statuses
      .filter((status) => activityOf(status) === 'waiting')
      .reduce((sum, { decisions }) => sum + Math.max(1, decisions.pending.length + decisions.more), 0);
    const parts = [
      waiting > 0 && `$(bell-dot) ${waitingLabel(waiting)}`,
      count('failed') > 0 && `$(error) ${t('{0} failed', count('failed'))}`,
      count('cutOff') > 0 && `$(debug-disconnect) ${t('{0} cut off', count('cutOff'))}`,
      count('finished') > 0 && `$(check) ${t('{0} finished', count('finished'))}`,
      // A spinner would repaint the window for as long as the turn lasts.
      count('working') > 0 && `$(comment-discussion) ${t('{0} working', count('working'))}`,
    ];
    item.text = parts.filter(Boolean).join('  ');
    item.tooltip = statuses
      .map((status) => t('{0} ({1})', plain(titleOf(status.identity), 60), describeActivity(activityOf(status)).label))
      .join('\n');
    item.backgroundColor = waiting > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    if (item.text) item.show();
    else item.hide();
  }
}
