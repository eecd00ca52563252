import { dirname } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import type { ChangedFile, Changes, Review } from '../../api/review';
import { EDITS, OTHER, type Source } from '../../model/changes';
import { changedFilesLabel } from '../../model/labels/labels';
import { setContextKey } from '../ui/context-key';
import { plain } from '../ui/plain';
import { TreeRefresher } from '../ui/tree-refresher';
import { fileOf } from './change-documents';
import { explainAuthor, nameOf, pathOf, sizeOf } from './labels';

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

  constructor(
    private readonly chats: Conversations,
    private readonly review: Review,
  ) {
    chats.onChange(() => this.update());
    review.onChange(() => (this.timer ??= setTimeout(() => this.update(), SETTLE_MS)));
    this.update();
  }

  getChildren(group?: ChangeNode): ChangeNode[] {
    this.refresher.noteLoad();
    const chat = this.chats.active;
    if (!chat) return [];
    const changes = this.review.changesOf(chat);
    const source = group?.source ?? EDITS;
    const nodes = filesOf(changes, source).map(({ path }) => ({ chat, path, source }));
    nodes.sort((a, b) => a.path.localeCompare(b.path));
    const groups = [
      ...changes.commands.map((command) => command.source),
      ...(filesOf(changes, OTHER).length > 0 ? [OTHER] : []),
    ];
    return group ? nodes : [...nodes, ...groups.map((one) => ({ chat, source: one }))];
  }

  getTreeItem({ chat, path, source = EDITS }: ChangeNode): vscode.TreeItem {
    const changes = this.review.changesOf(chat);
    if (path === undefined) return groupItem(changes, source);
    const file = changes.files.get(path);
    const share = file?.shares.find((one) => one.source === source);
    // It is gone, and so is its row with the next refresh.
    if (!file || !share) return new vscode.TreeItem(fileOf(chat, path));
    const { whyNoCopy, author } = share;
    const facts = [
      sizeOf(share),
      author === 'mixed' && t('Mixed'),
      whyNoCopy && t('Cannot be undone'),
      dirname(path) !== '.' && dirname(path),
    ];
    const item = new vscode.TreeItem(plain(nameOf(share)));
    item.id = `${source}:${path}`;
    item.resourceUri = fileOf(chat, path);
    item.iconPath = whyNoCopy ? new vscode.ThemeIcon('warning') : vscode.ThemeIcon.File;
    item.description = plain(facts.filter(Boolean).join(' · '));
    item.tooltip = new vscode.MarkdownString().appendText(
      [pathOf(share), explainAuthor(author), whyNoCopy].filter(Boolean).join('\n'),
    );
    item.accessibilityInformation = { label: `${nameOf(share)} ${item.description}` };
    item.contextValue = whyNoCopy ? 'fileWithoutCopy' : file.kind === 'deleted' ? 'deleted' : 'file';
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
    const files = chat ? [...this.review.changesOf(chat).files.values()] : [];
    const size = files.length;
    this.view.description = size > 0 ? changedFilesLabel(size) : undefined;
    this.refresher.show(files, chat);
    void setContextKey('hasChanges', size > 0);
  }
}

export function filesOf({ files }: Changes, ...sources: Source[]): ChangedFile[] {
  return [...files.values()].filter(({ shares }) => shares.some(({ source }) => sources.includes(source)));
}

function groupItem(changes: Changes, source: Source): vscode.TreeItem {
  const count = filesOf(changes, source).length;
  const label = changes.commands.find((command) => command.source === source)?.label ?? t('Other Changes');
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
