import { dirname } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../chat/chat';
import type { Chats } from '../../chat/chats';
import { changedFilesLabel } from '../../model/labels';
import { EDITS, OTHER, type PendingFile, type Source } from '../../review/pending/pending-file';
import { explainGap } from '../../review/refusals';
import type { ChatViews } from '../chat-view/chat-views';
import { OptionalView } from '../ui/optional-view';
import { plain } from '../ui/plain';
import { TreeRefresher } from '../ui/tree-refresher';
import { fileOf } from './change-documents';
import { explainAuthor, nameOf, pathOf, shareOf, sizeOf } from './labels';

const SETTLE_MS = 100;

/** A file, or without a path the group of a command or of unknown authors. Without a source it is the file as a whole. */
export interface ChangeNode {
  chat: Chat;
  path?: string;
  source?: Source;
}

/** The active chat's pending changes: its edits, then each command's, then the others. Hidden while there are none. */
export class ChangesTree implements vscode.TreeDataProvider<ChangeNode>, vscode.Disposable {
  private readonly refresher = new TreeRefresher();
  readonly onDidChangeTreeData = this.refresher.event;
  private readonly view = vscode.window.createTreeView('cursorAcp.changes', {
    treeDataProvider: this,
    canSelectMany: true,
  });
  private timer?: NodeJS.Timeout;
  private readonly place: OptionalView;

  constructor(
    private readonly chats: Chats,
    views: ChatViews,
    state: vscode.Memento,
  ) {
    this.place = new OptionalView(this.view, 'cursorAcp.changes', 'cursorAcp.hasChanges', views, state);
    chats.onChange(() => this.update());
    chats.onPendingChange(() => (this.timer ??= setTimeout(() => this.update(), SETTLE_MS)));
    this.update();
  }

  getChildren(group?: ChangeNode): ChangeNode[] {
    this.refresher.noteLoad();
    const chat = this.chats.active;
    const source = group?.source ?? EDITS;
    const nodes = filesOf(chat, source).map(({ path }) => ({ chat, path, source }));
    nodes.sort((a, b) => a.path.localeCompare(b.path));
    const groups = [...commandsOf(chat), ...(filesOf(chat, OTHER).length > 0 ? [OTHER] : [])];
    return group ? nodes : [...nodes, ...groups.map((one) => ({ chat, source: one }))];
  }

  getTreeItem({ chat, path, source = EDITS }: ChangeNode): vscode.TreeItem {
    if (path === undefined) return groupItem(chat, source);
    const file = chat.changes.pending.get(path);
    const part = file?.parts.find((one) => one.source === source);
    // It is gone, and so is its row with the next refresh.
    if (!file || !part) return new vscode.TreeItem(fileOf(chat, path));
    const { gap, author } = part;
    const share = shareOf(chat.changes.journal, file, source);
    const facts = [
      sizeOf(share, part),
      author === 'mixed' && t('Mixed'),
      gap && t('Cannot be undone'),
      dirname(path) !== '.' && dirname(path),
    ];
    const item = new vscode.TreeItem(plain(nameOf(share)));
    item.id = `${source}:${path}`;
    item.resourceUri = fileOf(chat, path);
    item.iconPath = gap ? new vscode.ThemeIcon('warning') : vscode.ThemeIcon.File;
    item.description = plain(facts.filter(Boolean).join(' · '));
    item.tooltip = new vscode.MarkdownString().appendText(
      [pathOf(share), explainAuthor(author), gap && explainGap(gap)].filter(Boolean).join('\n'),
    );
    item.accessibilityInformation = { label: `${nameOf(share)} ${item.description}` };
    item.contextValue = gap ? 'fileWithoutCopy' : file.kind === 'deleted' ? 'deleted' : 'file';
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
    const { pending } = chat.changes;
    const { size } = pending;
    this.view.description = size > 0 ? changedFilesLabel(size) : undefined;
    this.refresher.show([...pending.values()], chat);
    void this.place.show(size > 0);
  }
}

export function filesOf(chat: Chat, ...sources: Source[]): PendingFile[] {
  return [...chat.changes.pending.values()].filter(({ parts }) => parts.some(({ source }) => sources.includes(source)));
}

/** Those that have changed a file which awaits review, in the order in which they ran. */
export function commandsOf({ changes, timeline }: Chat): Source[] {
  const sources = new Set([...changes.pending.values()].flatMap(({ parts }) => parts.map(({ source }) => source)));
  const commands = [...sources].filter((source) => source !== EDITS && source !== OTHER);
  return commands.sort((a, b) => timeline.state.rowOf(a) - timeline.state.rowOf(b));
}

function groupItem(chat: Chat, source: Source): vscode.TreeItem {
  const count = filesOf(chat, source).length;
  const label = source === OTHER ? t('Other Changes') : chat.changes.commandOf(source);
  const group = new vscode.TreeItem(plain(label), vscode.TreeItemCollapsibleState.Expanded);
  group.id = source;
  group.contextValue = 'group';
  group.iconPath = source === OTHER ? undefined : new vscode.ThemeIcon('terminal');
  group.description = source === OTHER ? t('{0}, may be yours', count) : changedFilesLabel(count);
  group.tooltip =
    source === OTHER
      ? t('These changed during a turn, and more than one author is possible. Undo All Changes leaves them alone.')
      : `${plain(label)}\n${t('These changed while this command ran. Undo All Changes asks before it takes them along.')}`;
  group.accessibilityInformation = { label: `${label} ${group.description}` };
  return group;
}
