import { basename, dirname } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import { gapOf } from '../../checkout/version';
import { changedFilesLabel } from '../../model/labels';
import type { Change } from '../../review/ledger';
import { explainGap } from '../../review/restorer';
import { plain } from '../ui/plain';
import { TreeRefresher } from '../ui/tree-refresher';
import { fileOf } from './change-documents';
import { explainOrigin, sizeOf } from './labels';

const SETTLE_MS = 100;

/** A file, or without a path the group of changes that may not be the agent's. */
export interface ChangeNode {
  chat: Chat;
  path?: string;
}

/** The active chat's pending changes. The view is hidden while there are none. */
export class ChangesTree implements vscode.TreeDataProvider<ChangeNode>, vscode.Disposable {
  private readonly refresher = new TreeRefresher();
  readonly onDidChangeTreeData = this.refresher.event;
  private readonly view = vscode.window.createTreeView('cursorAcp.changes', {
    treeDataProvider: this,
    canSelectMany: true,
  });
  private timer?: NodeJS.Timeout;

  constructor(private readonly chats: Chats) {
    chats.onChange(() => this.update());
    // An undo of many files reports each.
    chats.onLedgerChange(() => (this.timer ??= setTimeout(() => this.update(), SETTLE_MS)));
    this.update();
  }

  getChildren(group?: ChangeNode): ChangeNode[] {
    this.refresher.noteLoad();
    const chat = this.chats.active;
    const nodes = (group ? doubtful(chat) : agents(chat)).map(({ path }) => ({ chat, path }));
    nodes.sort((a, b) => a.path.localeCompare(b.path));
    return group || doubtful(chat).length === 0 ? nodes : [...nodes, { chat }];
  }

  getTreeItem({ chat, path }: ChangeNode): vscode.TreeItem {
    if (path === undefined) {
      const group = new vscode.TreeItem(t('Other Changes'), vscode.TreeItemCollapsibleState.Expanded);
      group.id = 'group';
      group.contextValue = 'group';
      group.description = t('{0}, may be yours', doubtful(chat).length);
      group.tooltip = t(
        'These changed during a turn, but not only by edits that the agent reported. Undo All Changes leaves them alone.',
      );
      group.accessibilityInformation = { label: `${t('Other Changes')} ${group.description}` };
      return group;
    }
    const change = chat.changes.ledger.pending.get(path);
    const gap = change && gapOf(change);
    const folder = dirname(path) !== '.' && dirname(path);
    const facts = [
      change && sizeOf(change),
      change?.origin === 'mixed' && t('Mixed'),
      gap && t('Cannot be undone'),
      folder,
    ];
    const item = new vscode.TreeItem(plain(basename(path)));
    item.id = `file:${path}`;
    item.resourceUri = fileOf(chat, path);
    item.iconPath = gap ? new vscode.ThemeIcon('warning') : vscode.ThemeIcon.File;
    item.description = plain(facts.filter(Boolean).join(' · '));
    item.tooltip = new vscode.MarkdownString().appendText(
      [path, change && explainOrigin(change.origin), gap && explainGap(gap)].filter(Boolean).join('\n'),
    );
    item.accessibilityInformation = { label: `${basename(path)} ${item.description}` };
    item.contextValue = gap ? 'fileWithoutCopy' : change?.after.is === 'absent' ? 'deleted' : 'file';
    item.command = { command: 'cursorAcp.openChange', title: t('Open Changes'), arguments: [{ chat, path }] };
    return item;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.view.dispose();
    this.refresher.dispose();
  }

  private update(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const chat = this.chats.active;
    const { pending } = chat.changes.ledger;
    const { size } = pending;
    this.view.description = size > 0 ? changedFilesLabel(size) : undefined;
    this.refresher.show([...pending.values()], chat);
    void vscode.commands.executeCommand('setContext', 'cursorAcp.hasChanges', size > 0);
  }
}

export function agents(chat: Chat): Change[] {
  return [...chat.changes.ledger.pending.values()].filter(({ origin }) => origin === 'agent');
}

export function doubtful(chat: Chat): Change[] {
  return [...chat.changes.ledger.pending.values()].filter(({ origin }) => origin !== 'agent');
}
