import * as vscode from 'vscode';
import type { Chat } from '../chat/chat';
import type { Chats } from '../chat/chats';
import { ChatPage, type PageHandlers } from './chat-page';
import { FocusLoan } from './focus-loan';
import { loadPage } from './page-html';

const VIEW_ID = 'cursorAcp.chat';

/** Where chats are on screen. */
export class ChatViews {
  readonly focusLoan = new FocusLoan();
  private sidebar?: { view: vscode.WebviewView; page: ChatPage };
  private badge?: vscode.ViewBadge;

  constructor(
    private readonly chats: Chats,
    private readonly extensionUri: vscode.Uri,
    private readonly handlers: PageHandlers,
  ) {
    chats.onActiveChange((chat) => {
      this.sidebar?.page.show(chat);
      if (this.sidebar) warmUp(chat);
    });
  }

  register(): vscode.Disposable {
    return vscode.window.registerWebviewViewProvider(
      VIEW_ID,
      { resolveWebviewView: (view) => this.resolve(view) },
      { webviewOptions: { retainContextWhenHidden: true } },
    );
  }

  isVisible(chat: Chat): boolean {
    return this.sidebar?.page.chat === chat && this.sidebar.view.visible;
  }

  /** Whether the chat has the focus and the user is writing nothing in it. */
  async hasFreeFocus(chat: Chat): Promise<boolean> {
    return this.isVisible(chat) && ((await this.sidebar?.page.hasFreeFocus()) ?? false);
  }

  /** Shows a chat, with the focus in its composer and, if one is given, an entry in view. */
  async reveal(_chat: Chat, entryId?: string): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW_ID}.focus`);
    this.sidebar?.page.post({ type: 'focusComposer' });
    if (entryId) this.sidebar?.page.post({ type: 'reveal', entryId });
  }

  /** Shows a pick that takes the focus from a chat, and returns the focus afterwards. */
  borrowFocus<T>(_chat: Chat, ask: () => Promise<T>): Promise<T> {
    return this.focusLoan.lend(() => this.sidebar?.page.post({ type: 'focusComposer' }), ask);
  }

  setBadge(value: number, tooltip: string): void {
    // Zero rather than undefined, which does not clear the badge of a webview view.
    this.badge = { value, tooltip: value > 0 ? tooltip : '' };
    if (this.sidebar) this.sidebar.view.badge = this.badge;
  }

  private resolve(view: vscode.WebviewView): void {
    const page = new ChatPage(view.webview, this.chats.active, this.handlers);
    this.sidebar = { view, page };
    view.badge = this.badge;
    view.onDidDispose(() => {
      page.dispose();
      if (this.sidebar?.page === page) this.sidebar = undefined;
    });
    loadPage(view.webview, this.extensionUri);
    warmUp(page.chat);
  }
}

/** A new chat needs its agent for the pickers. An old one starts none until it is used. */
function warmUp(chat: Chat): void {
  if (chat.timeline.state.rows.length === 0 && !chat.status.blocker) void chat.connect();
}
