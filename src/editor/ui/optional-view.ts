import * as vscode from 'vscode';
import type { ChatViews } from '../chat-view/chat-views';

/** An open view takes 120 pixels at the least, which a lower chat cannot spare. */
const ROOMY_CHAT_PIXELS = 520;

/**
 * A view under the chat that is there only while it has rows. It starts collapsed, and is opened the first time that
 * there is room for it. From then on VS Code remembers how the user has left it.
 */
export class OptionalView {
  private hasRows = false;

  constructor(
    view: Pick<vscode.TreeView<unknown>, 'onDidChangeVisibility'>,
    private readonly id: string,
    private readonly contextKey: string,
    private readonly views: ChatViews,
    private readonly state: vscode.Memento,
  ) {
    view.onDidChangeVisibility(({ visible }) => visible && state.update(`${id}.opened`, true));
    views.onVisibilityChange(() => this.openIfThereIsRoom());
  }

  async show(hasRows: boolean): Promise<void> {
    await vscode.commands.executeCommand('setContext', this.contextKey, hasRows);
    this.hasRows = hasRows;
    this.openIfThereIsRoom();
  }

  private openIfThereIsRoom(): void {
    if (!this.hasRows || this.state.get(`${this.id}.opened`) || this.views.sidebarHeight < ROOMY_CHAT_PIXELS) return;
    void vscode.commands.executeCommand(`${this.id}.focus`, { preserveFocus: true });
  }
}
