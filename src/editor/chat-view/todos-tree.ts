import * as vscode from 'vscode';
import type { Conversations } from '../../api/conversation';
import { todoStatusLabel } from '../../model/labels/labels';
import type { Todo } from '../../model/transcript/entries';
import { groupByPhase, todoProgress } from '../../model/transcript/todos';
import { OptionalView } from '../ui/optional-view';
import { plain } from '../ui/plain';
import { TreeRefresher } from '../ui/tree-refresher';
import type { ChatViews } from './chat-views';

type Node = Todo | { phase: string; todos: Todo[] };

/** The active chat's todos. The view is hidden while there are none. */
export class TodosTree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly refresher = new TreeRefresher();
  readonly onDidChangeTreeData = this.refresher.event;
  private readonly view = vscode.window.createTreeView('cursorAcp.todos', { treeDataProvider: this });
  private todos: readonly Todo[] = [];
  private working = false;
  private readonly place: OptionalView;

  constructor(chats: Conversations, views: ChatViews, state: vscode.Memento) {
    this.place = new OptionalView(this.view, 'cursorAcp.todos', 'cursorAcp.hasTodos', views, state);
    const update = (): void => {
      const { todos, conversation } = chats.active?.status ?? {};
      this.show(todos?.proposed ?? todos?.agreed ?? [], conversation?.phase === 'running');
    };
    chats.onChange(update);
    chats.onStatus(
      ({ chat, change }) => (change.todos ?? change.conversation?.phase) && chat === chats.active && update(),
    );
    update();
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

  private show(todos: readonly Todo[], working: boolean): void {
    this.todos = todos;
    this.working = working;
    this.view.description = todos.length > 0 ? todoProgress(todos) : undefined;
    this.refresher.show([todos, working]);
    void this.place.show(todos.length > 0);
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
