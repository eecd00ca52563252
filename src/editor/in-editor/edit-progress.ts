import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import { isBusy } from '../../model/status/status';

/** Lines count from 0, and follow edits above them. */
export interface Job {
  chat: Chat;
  document: vscode.TextDocument;
  first: number;
  last: number;
}

/** Shows, at the lines that are being edited, that the agent is at work, and how to stop it. */
export class EditProgress implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly jobs = new Set<Job>();
  private readonly lines = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.rangeHighlightBackground'),
    borderStyle: 'solid',
    borderWidth: '0 0 0 2px',
    borderColor: new vscode.ThemeColor('progressBar.background'),
  });
  private readonly listeners: vscode.Disposable;

  constructor(chats: Conversations) {
    this.listeners = vscode.Disposable.from(
      vscode.languages.registerCodeLensProvider({ scheme: 'file' }, this),
      vscode.window.onDidChangeVisibleTextEditors(() => this.jobs.size > 0 && this.draw()),
      vscode.workspace.onDidChangeTextDocument((event) => this.follow(event)),
      chats.onStatus(({ change }) => this.jobs.size > 0 && (change.conversation ?? change.decisions) && this.draw()),
    );
  }

  mark(chat: Chat, document: vscode.TextDocument, first: number, last: number): Job {
    const job = { chat, document, first, last };
    this.jobs.add(job);
    this.draw();
    return job;
  }

  unmark(job: Job): void {
    this.jobs.delete(job);
    this.draw();
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    return this.jobsIn(document).flatMap(({ chat, first }) => {
      const { conversation, decisions } = chat.status;
      if (!isBusy(conversation)) return [];
      const lens = (title: string, name: string): vscode.CodeLens =>
        new vscode.CodeLens(new vscode.Range(first, 0, first, 0), {
          title,
          command: `cursorAcp.${name}`,
          arguments: [{ chat }],
        });
      // A lens drops a plain space after an icon.
      return [
        decisions.pending.length > 0
          ? lens(`$(bell-dot)\u00a0${t('Needs your answer')}`, 'reviewPendingRequest')
          : lens(`$(loading~spin)\u00a0${t('Editing…')}`, 'openAsChat'),
        lens(t('Stop'), 'stopEdit'),
      ];
    });
  }

  dispose(): void {
    vscode.Disposable.from(this.listeners, this.lines, this.changed).dispose();
  }

  private jobsIn({ uri }: vscode.TextDocument): Job[] {
    return [...this.jobs].filter(({ document }) => document.uri.toString() === uri.toString());
  }

  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    for (const job of this.jobsIn(document))
      for (const { range, text } of contentChanges) {
        const growth = text.split('\n').length - 1 - (range.end.line - range.start.line);
        if (range.end.isBeforeOrEqual(new vscode.Position(job.first, 0))) job.first += growth;
        if (range.start.line <= job.last) job.last = Math.max(job.first, job.last + growth);
      }
  }

  private draw(): void {
    this.changed.fire();
    for (const editor of vscode.window.visibleTextEditors)
      editor.setDecorations(
        this.lines,
        this.jobsIn(editor.document).map(({ first, last }) => new vscode.Range(first, 0, last, 0)),
      );
  }
}
