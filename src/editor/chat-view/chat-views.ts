import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { Chat, Conversations, Page, PageFrame } from '../../api/conversation';
import { Emitter } from '../../base/emitter';
import type { HostMessage } from '../../model/page/messages';
import { activityOf, describeActivity, titleOf } from '../../model/status/summary';
import { plain } from '../ui/plain';
import { FocusLoan } from './focus-loan';
import { loadPage } from './page-html';

const VIEW_ID = 'cursorAcp.chat';
const TAB_TYPE = 'cursorAcp.chatTab';
const tabStateSchema = z.object({ chatId: z.string() });

interface Place<Frame> {
  frame: Frame;
  page: Page;
}

/** Where chats are on screen: one in the side bar, and others in editor tabs. No chat is in two places. */
export class ChatViews {
  readonly focusLoan = new FocusLoan();
  private readonly visibilityChanged = new Emitter<void>();
  readonly onVisibilityChange = this.visibilityChanged.on;
  private sidebar?: Place<vscode.WebviewView>;
  private readonly tabs = new Map<string, Place<vscode.WebviewPanel>>();
  /** A reload gives the focus to the editor that was in front, although the user may have been elsewhere. */
  private restoredTab: vscode.Tab | undefined = vscode.window.tabGroups.activeTabGroup.activeTab;
  private badge?: vscode.ViewBadge;
  private sidebarPageHeight = 0;

  constructor(
    private readonly chats: Conversations,
    private readonly extensionUri: vscode.Uri,
    private readonly onAction: PageFrame['onAction'],
  ) {
    chats.onChange(() => this.followChats());
    chats.onStatus(({ change }) => {
      if (change.identity ?? change.conversation ?? change.decisions ?? change.attention) this.showNames();
    });
  }

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider(
        VIEW_ID,
        { resolveWebviewView: (view) => this.fillSidebar(view) },
        { webviewOptions: { retainContextWhenHidden: true } },
      ),
      vscode.window.registerWebviewPanelSerializer(TAB_TYPE, {
        deserializeWebviewPanel: (panel, state) => {
          const chat = this.chats.get(tabStateSchema.safeParse(state).data?.chatId);
          if (chat && !this.tabs.has(chat.id)) this.fillTab(panel, chat);
          else panel.dispose();
          return Promise.resolve();
        },
      }),
    );
  }

  get sidebarChat(): Chat {
    return this.sidebar?.page.chat ?? this.chats.activeOrNew();
  }

  /** Of the chat in the side bar; zero while it is hidden. */
  get sidebarHeight(): number {
    return this.sidebar?.frame.visible ? this.sidebarPageHeight : 0;
  }

  get activeTabChat(): Chat | undefined {
    return [...this.tabs.values()].find(({ frame }) => frame.active)?.page.chat;
  }

  isShown(chat: Chat): boolean {
    return this.placeOf(chat) !== undefined;
  }

  isVisible(chat: Chat): boolean {
    return this.placeOf(chat)?.frame.visible ?? false;
  }

  /** Whether the chat has the focus and the user is writing nothing in it. */
  async hasFreeFocus(chat: Chat): Promise<boolean> {
    return this.isVisible(chat) && ((await this.placeOf(chat)?.page.hasFreeFocus()) ?? false);
  }

  /** Makes a chat the active one and shows it, with the focus in its composer and perhaps an entry in view. */
  async reveal(chat: Chat, entryId?: string): Promise<void> {
    this.chats.activate(chat);
    const tab = this.tabs.get(chat.id);
    if (tab) tab.frame.reveal();
    else await vscode.commands.executeCommand(`${VIEW_ID}.focus`);
    this.post(chat, { type: 'focusComposer' });
    if (entryId) this.post(chat, { type: 'reveal', entryId });
  }

  async openInTab(chat: Chat): Promise<void> {
    if (!this.tabs.has(chat.id)) {
      const options = { retainContextWhenHidden: true };
      this.fillTab(vscode.window.createWebviewPanel(TAB_TYPE, '', vscode.ViewColumn.Active, options), chat);
    }
    await this.reveal(chat);
  }

  post(chat: Chat, message: HostMessage): void {
    this.placeOf(chat)?.page.post(message);
  }

  /** Any page can play it, also a hidden one. */
  chime(): void {
    (this.sidebar ?? [...this.tabs.values()][0])?.page.post({ type: 'chime' });
  }

  /** Shows a pick that takes the focus from a chat, and returns the focus afterwards. */
  borrowFocus<T>(chat: Chat, ask: () => Promise<T>): Promise<T> {
    return this.focusLoan.lend(() => this.post(chat, { type: 'focusComposer' }), ask);
  }

  setBadge(value: number, tooltip: string): void {
    // Zero rather than undefined, which does not clear the badge of a webview view.
    this.badge = { value, tooltip: value > 0 ? tooltip : '' };
    if (this.sidebar) this.sidebar.frame.badge = this.badge;
  }

  private placeOf(chat: Chat): Place<{ visible: boolean }> | undefined {
    return this.tabs.get(chat.id) ?? (this.sidebar?.page.chat === chat ? this.sidebar : undefined);
  }

  private fillSidebar(frame: vscode.WebviewView): void {
    const page = this.newPage(frame.webview, this.chatForSidebar(), true);
    this.sidebar = { frame, page };
    frame.badge = this.badge;
    frame.onDidChangeVisibility(() => this.visibilityChanged.fire());
    frame.onDidDispose(() => {
      page.dispose();
      if (this.sidebar?.page === page) this.sidebar = undefined;
    });
    this.followChats();
  }

  private fillTab(frame: vscode.WebviewPanel, chat: Chat): void {
    const page = this.newPage(frame.webview, chat, false);
    this.tabs.set(chat.id, { frame, page });
    frame.iconPath = vscode.Uri.joinPath(this.extensionUri, 'media', 'icon.png');
    frame.onDidChangeViewState(() => {
      if (frame.active) this.noteUse(page.chat, false);
      this.visibilityChanged.fire();
    });
    frame.onDidDispose(() => {
      page.dispose();
      // First, since a closed panel throws at any use.
      if (!this.tabs.delete(chat.id)) return;
      // The chat stays open. Unless it is at work, it does not push aside one that is in use in the side bar.
      const beside = this.sidebar?.page.chat;
      const givesWay = this.chats.active?.id === chat.id && activityOf(page.chat.status) === 'idle';
      if (givesWay && beside && !beside.isBlank) this.chats.activate(beside);
      this.followChats();
    });
    this.followChats();
  }

  private newPage(webview: vscode.Webview, chat: Chat, isSidebar: boolean): Page {
    const page: Page = this.chats.openPage(chat, {
      listsChats: isSidebar,
      post: (message) => void webview.postMessage(message),
      onAction: this.onAction,
      onFocus: (byInput) => this.noteUse(page.chat, byInput),
      onResize: (height) => {
        if (isSidebar) this.sidebarPageHeight = height;
        this.visibilityChanged.fire();
      },
    });
    webview.onDidReceiveMessage((message: unknown) => page.receive(message));
    loadPage(webview, this.extensionUri);
    return page;
  }

  private noteUse(chat: Chat, byInput: boolean): void {
    if (byInput || this.restoredTab !== vscode.window.tabGroups.activeTabGroup.activeTab) this.restoredTab = undefined;
    if (!this.restoredTab || !this.tabs.has(chat.id)) this.chats.activate(chat);
  }

  /** The active chat, unless that is in a tab. */
  private chatForSidebar(): Chat {
    const { chats } = this;
    const candidates = [chats.active, chats.get(this.sidebar?.page.chat.id), ...chats.recent];
    return candidates.find((chat) => chat && !this.tabs.has(chat.id)) ?? chats.create();
  }

  private followChats(): void {
    for (const [id, { frame, page }] of this.tabs) {
      const chat = this.chats.get(id);
      if (chat) page.show(chat);
      else if (this.tabs.delete(id)) frame.dispose();
    }
    this.sidebar?.page.show(this.chatForSidebar());
    this.showNames();
    this.visibilityChanged.fire();
  }

  private showNames(): void {
    for (const { frame, page } of this.tabs.values()) {
      const title = plain(titleOf(page.chat.status.identity), 30);
      const { label } = describeActivity(activityOf(page.chat.status));
      frame.title = label ? t('{0} ({1})', title, label) : title;
    }
  }
}
