import * as vscode from 'vscode';
import type { Conversations } from '../../api/conversation';
import { todoStatusLabel } from '../../model/labels/labels';
import type { Todo } from '../../model/transcript/entries';
import { groupByPhase, todoProgress } from '../../model/transcript/todos';
import { setContextKey } from '../ui/context-key';
import { plain } from '../ui/plain';
import { TreeRefresher } from '../ui/tree-refresher';
import type { ChatViews } from './chat-views';

type Node = Todo | { phase: string; todos: Todo[] };

/** An open view takes 120 pixels at the least, which a lower chat cannot spare. */
const ROOMY_CHAT_PIXELS = 520;
const WAS_OPENED = 'cursorAcp.todos.opened';

/**
 * The active chat's todos. The view is there while some are open, or the user has asked for it. It starts collapsed,
 * and is opened the first time that there is room. From then on VS Code remembers how the user has left it.
 */
export class TodosTree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly refresher = new TreeRefresher();
  readonly onDidChangeTreeData = this.refresher.event;
  private readonly view = vscode.window.createTreeView('cursorAcp.todos', { treeDataProvider: this });
  private todos: readonly Todo[] = [];
  /** Those that the user has asked to see, done or not. */
  private askedFor?: readonly Todo[];
  private working = false;

  constructor(
    private readonly chats: Conversations,
    private readonly views: ChatViews,
    private readonly state: vscode.Memento,
  ) {
    this.view.onDidChangeVisibility(({ visible }) => visible && state.update(WAS_OPENED, true));
    views.onVisibilityChange(() => void this.update());
    chats.onChange(() => void this.update());
    chats.onStatus(({ chat, change }) => {
      if ((change.todos ?? change.conversation?.phase) && chat === chats.active) void this.update();
    });
    void this.update();
  }

  async reveal(): Promise<void> {
    this.askedFor = this.todos;
    await this.update();
    await vscode.commands.executeCommand('cursorAcp.todos.focus');
  }

  getChildren(node?: Node): Node[] {
    this.refresher.noteLoad();
    if (node) return 'todos' in node ? node.todos : [];
    return groupByPhase(this.todos).flatMap(([phase, todos]): Node[] =>
      phase === undefined ? todos : [{ phase, todos }],
    );
  }

  getTreeItem(node: Node): vscode.TreeItem {
    if ('todos' in node) {
      const group = new vscode.TreeItem(plain(node.phase), vscode.TreeItemCollapsibleState.Expanded);
      group.id = `phase:${node.phase}`;
      group.description = todoProgress(node.todos);
      return group;
    }
    const described = `${node.content} (${todoStatusLabel(node.status)})`;
    const item = new vscode.TreeItem(plain(node.content));
    item.iconPath = this.iconOf(node);
    item.tooltip = new vscode.MarkdownString().appendText(described);
    item.accessibilityInformation = { label: described };
    return item;
  }

  dispose(): void {
    this.view.dispose();
    this.refresher.dispose();
  }

  private async update(): Promise<void> {
    const { todos: slice, conversation } = this.chats.active?.status ?? {};
    const todos = (this.todos = slice?.proposed ?? slice?.agreed ?? []);
    this.working = conversation?.phase === 'running';
    this.view.description = todos.length > 0 ? todoProgress(todos) : undefined;
    this.refresher.show([todos, this.working]);
    const hasWork = todos.some(({ status }) => status === 'pending' || status === 'in_progress');
    await setContextKey('hasTodos', hasWork || todos === this.askedFor);
    if (hasWork && !this.state.get(WAS_OPENED) && this.views.sidebarHeight >= ROOMY_CHAT_PIXELS)
      await vscode.commands.executeCommand('cursorAcp.todos.focus', { preserveFocus: true });
  }

  private iconOf({ status }: Todo): vscode.ThemeIcon {
    const icon = (id: string, color: string): vscode.ThemeIcon =>
      new vscode.ThemeIcon(id, new vscode.ThemeColor(color));
    switch (status) {
      case 'pending':
        return new vscode.ThemeIcon('circle-large-outline');
      case 'in_progress':
        return icon(this.working ? 'loading~spin' : 'record', 'charts.blue');
      case 'completed':
        return icon('pass', 'charts.green');
      case 'cancelled':
        return icon('circle-slash', 'disabledForeground');
    }
  }
}
