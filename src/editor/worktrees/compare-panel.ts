import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Features } from '../../api/features';
import { compareActionSchema, type CompareAction } from '../../model/attempts';
import { loadPage } from '../chat-view/page-html';
import { reportingErrors } from '../ui/errors';

/** Counting runs git in every worktree. */
const PAUSE_MS = 1000;

export type ChosenAction = Exclude<CompareAction, { type: 'ready' }>;

/** The tab that shows the attempts of one group side by side, as they go. */
export class ComparePanel {
  private isStale = false;
  private isRefreshing = false;
  private isClosed = false;

  constructor(
    private readonly panel: vscode.WebviewPanel,
    private readonly features: Features,
    private readonly group: string,
    act: (action: ChosenAction) => Promise<unknown>,
  ) {
    const { conversations: chats, review, worktrees, log } = features;
    const refresh = (): void => void reportingErrors(log, () => this.refresh());
    const listeners = vscode.Disposable.from(
      chats.onStatus(({ change }) => (change.conversation ?? change.decisions) && refresh()),
      review.onChange(refresh),
      chats.onChange(refresh),
      worktrees.onChange(refresh),
      this.panel.webview.onDidReceiveMessage((message: unknown) => {
        const action = compareActionSchema.safeParse(message).data;
        if (action?.type === 'ready') refresh();
        else if (action) void reportingErrors(log, () => act(action));
      }),
    );
    this.panel.onDidDispose(() => {
      this.isClosed = true;
      listeners.dispose();
    });
  }

  load(extensionUri: vscode.Uri): void {
    loadPage(this.panel.webview, extensionUri, 'compare.js');
  }

  private get isShown(): boolean {
    return !this.isClosed && this.panel.visible;
  }

  private async refresh(): Promise<void> {
    this.isStale = true;
    if (this.isRefreshing) return;
    this.isRefreshing = true;
    try {
      while (this.isStale && this.isShown) {
        this.isStale = false;
        const comparison = await this.features.worktrees.compare(this.group);
        if (comparison.attempts.length === 0) this.panel.dispose();
        else if (!this.isClosed) void this.panel.webview.postMessage(comparison);
        if (comparison.attempts.some(({ state }) => state === 'working')) await delay(PAUSE_MS);
      }
    } finally {
      this.isRefreshing = false;
    }
  }
}
