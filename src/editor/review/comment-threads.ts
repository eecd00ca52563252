import { setTimeout as delay } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import type { Review } from '../../api/review';
import { isWithin } from '../../files/paths';
import { severityLabel } from '../../model/labels/labels';
import { waitingAmong, type ReviewComment } from '../../model/status/status';
import { setContextKey } from '../ui/context-key';
import { plain } from '../ui/plain';
import { chatIdOf, type ChangeDocuments } from './change-documents';
import { pendingIn } from './hunk-targets';

const SETTLE_MS = 200;
const BOX_TRIES = 60;
const BOX_RETRY_MS = 50;

interface Shown extends vscode.Comment {
  id: string;
  chat: Chat;
  thread: vscode.CommentThread;
}

/** Shows the active chat's comments in the editor, and takes new ones. The chat owns them. */
export class CommentThreads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController('cursorAcp.comments', 'Cursor ACP');
  private readonly shown = new Map<string, Shown>();
  private readonly changed = new Set<vscode.TextDocument>();
  private readonly listeners: vscode.Disposable;
  /** Those whose margin has offered a comment, and which may therefore have a box open: whether it still does. */
  private readonly offered = new WeakMap<vscode.TextDocument, boolean>();
  private inView = documentsInView();
  private timer?: NodeJS.Timeout;
  /** The document in which the user last asked to comment. */
  private asked?: vscode.TextDocument;

  constructor(
    private readonly chats: Conversations,
    private readonly review: Review,
    private readonly documents: ChangeDocuments,
  ) {
    this.controller.options = { placeHolder: t('Comment for the agent. It waits until you use Send Comments.') };
    const followSoon = (document: vscode.TextDocument): void => {
      if (document.uri.scheme !== 'file' || !chats.all.some(({ status }) => status.comments.threads.length > 0)) return;
      this.changed.add(document);
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.follow(), SETTLE_MS);
    };
    this.listeners = vscode.Disposable.from(
      chats.onChange(() => this.update()),
      chats.onStatus(({ change }) => change.comments && this.update()),
      // An offer rebuilds every thread, and one that is rebuilt while it is updated stays behind as a dead copy.
      review.onChange(() => {
        if (this.inView.some((one) => this.takesComments(one) !== (this.offered.get(one) ?? false))) this.offerRanges();
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => this.clearLeftovers()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => followSoon(document)),
      vscode.workspace.onDidOpenTextDocument(followSoon),
      vscode.workspace.onDidRenameFiles(({ files }) => {
        const moves = files.map(({ oldUri, newUri }) => ({ from: oldUri.fsPath, to: newUri.fsPath }));
        void review.noteUserEvent({ type: 'renamed', moves });
      }),
    );
    vscode.workspace.textDocuments.forEach(followSoon);
    this.offerRanges();
    this.update();
  }

  get commands(): Record<string, (...args: never[]) => unknown> {
    return {
      commentForAgent: () => this.start(),
      saveComment: (reply: vscode.CommentReply) => this.add(reply),
      discardComment: ({ thread }: vscode.CommentReply) => thread.dispose(),
      editComment: (comment: Shown) => setMode(comment, vscode.CommentMode.Editing),
      cancelCommentEdit: (comment: Shown) => this.endEdit(comment),
      saveCommentEdit: (comment: Shown) => {
        const text = typeof comment.body === 'string' ? comment.body : comment.body.value;
        if (text.trim()) this.review.comment(comment.chat, { type: 'edit', id: comment.id, text });
        this.endEdit(comment);
      },
      fixFinding: (thread: vscode.CommentThread) => this.decide(thread, 'edit'),
      dismissFinding: (thread: vscode.CommentThread) => this.decide(thread, 'dismiss'),
      resolveComment: (thread: vscode.CommentThread) => this.decide(thread, 'remove'),
      deleteComment: ({ chat, id }: Shown) => this.review.comment(chat, { type: 'remove', id }),
    };
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(this.listeners, this.controller).dispose();
  }

  /** The margin offers a comment only where there is something to review, and stays out of the way elsewhere. */
  private takesComments(document: vscode.TextDocument): boolean {
    const { uri } = document;
    return (
      document === this.asked ||
      chatIdOf(uri) !== undefined ||
      this.chats.all.some((chat) => pendingIn(this.review, chat, uri))
    );
  }

  private offerRanges(): void {
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: (document) => {
        const takes = this.takesComments(document);
        if (takes || this.offered.has(document)) this.offered.set(document, takes);
        return takes ? [new vscode.Range(0, 0, document.lineCount - 1, 0)] : [];
      },
    };
  }

  /**
   * An editor that changes its file while it draws threads finishes them in the new file. Offering the ranges makes it
   * draw again.
   */
  private clearLeftovers(): void {
    const before = this.inView;
    this.inView = documentsInView();
    const mayHaveThreads = (document: vscode.TextDocument): boolean =>
      this.offered.has(document) ||
      [...this.shown.values()].some(({ thread }) => thread.uri.toString() === document.uri.toString());
    if (before.some((document) => !this.inView.includes(document) && mayHaveThreads(document))) this.offerRanges();
  }

  private async start(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor || (editor.document.uri.scheme !== 'file' && !chatIdOf(editor.document.uri)))
      throw new Error(t('Open a file first.'));
    const { document, selection } = editor;
    this.chatFor(document.uri);
    const { start, end } = selection;
    const last = end.character === 0 ? Math.max(start.line, end.line - 1) : end.line;
    // A line takes one thread.
    const existing = [...this.shown.values()].find(
      ({ thread }) => thread.uri.toString() === document.uri.toString() && thread.range?.end.line === last,
    );
    if (existing) {
      existing.thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
      setMode(existing, vscode.CommentMode.Editing);
      return;
    }
    await this.offerIn(document);
    // Only a box that the editor's own command opens takes the keyboard.
    const range = { startLineNumber: start.line + 1, startColumn: 1, endLineNumber: last + 1, endColumn: 1 };
    await vscode.commands.executeCommand('workbench.action.addComment', { range });
  }

  /** Resolves when the editor has the ranges. No event says so, and with commenting turned off it never asks. */
  private async offerIn(document: vscode.TextDocument): Promise<void> {
    this.asked = document;
    if (this.offered.get(document)) return;
    this.offerRanges();
    for (let tries = 0; tries < BOX_TRIES && !this.offered.get(document); tries++) await delay(BOX_RETRY_MS);
    // A round trip, which our answer is ahead of.
    await vscode.commands.executeCommand('noop');
  }

  private async add({ thread, text }: vscode.CommentReply): Promise<void> {
    const { uri, range = new vscode.Range(0, 0, 0, 0) } = thread;
    const chat = this.chatFor(uri);
    const document = await vscode.workspace.openTextDocument(uri);
    const oldSide = uri.scheme === 'file' ? undefined : uri.toString();
    const comment = { path: uri.fsPath, oldSide, line: range.start.line + 1, last: range.end.line + 1, text };
    if (text.trim()) this.review.comment(chat, { type: 'add', comment, whole: document.getText() });
    this.chats.activate(chat);
    thread.dispose();
    await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
  }

  private chatFor(uri: vscode.Uri): Chat {
    const chat = this.chats.get(chatIdOf(uri)) ?? this.documents.shown?.chat ?? this.chats.activeOrNew();
    if (chat.status.storage.elsewhere) throw new Error(t('This chat was opened in another window'));
    if (!isWithin(chat.status.identity.folder ?? '', uri.fsPath))
      throw new Error(t("This file is outside the chat's folder."));
    return chat;
  }

  /** The buttons under a thread pass it within a reply, and those in its title as it is. */
  private decide(from: vscode.CommentThread | vscode.CommentReply, type: 'edit' | 'dismiss' | 'remove'): void {
    const { id, chat } = ('thread' in from ? from.thread : from).comments[0] as Shown;
    this.review.comment(chat, { type, id });
  }

  private endEdit(comment: Shown): void {
    setMode(comment, vscode.CommentMode.Preview);
    this.update();
  }

  private follow(): void {
    for (const document of this.changed)
      if (!document.isClosed)
        void this.review.noteUserEvent({ type: 'typed', path: document.uri.fsPath, text: document.getText() });
    this.changed.clear();
  }

  private update(): void {
    const [chat] = this.chats.recent;
    const threads = chat && !chat.status.storage.elsewhere ? chat.status.comments.threads : [];
    for (const [id, shown] of this.shown) {
      const comment = threads.find((one) => one.id === id);
      if (comment && shown.chat === chat && shown.thread.uri.toString() === uriOf(comment).toString()) continue;
      shown.thread.dispose();
      this.shown.delete(id);
    }
    if (chat) for (const comment of threads) this.show(chat, comment);
    void setContextKey('hasComments', waitingAmong(threads).length > 0);
  }

  private show(chat: Chat, comment: ReviewComment): void {
    const { id, line, last, text, finding, state = 'waiting' } = comment;
    const range = new vscode.Range(line - 1, 0, last - 1, 0);
    let shown = this.shown.get(id);
    if (!shown) {
      const author = { name: finding ? plain(finding.by) : t('You') };
      const thread = this.controller.createCommentThread(uriOf(comment), range, []);
      shown = { id, chat, thread, body: '', author, mode: vscode.CommentMode.Preview };
      this.shown.set(id, shown);
      thread.canReply = false;
      thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    }
    const { thread } = shown;
    thread.label = labelOf(comment);
    thread.contextValue = `${finding ? 'finding' : 'comment'} ${state}`;
    if (!thread.range?.isEqual(range)) thread.range = range;
    if (shown.mode === vscode.CommentMode.Editing || shown.body === text) return;
    shown.body = text;
    thread.comments = [shown];
  }
}

function labelOf({ finding, state, isOrphan, formerCode }: ReviewComment): string {
  const facts = [
    finding && t('Severity: {0}', severityLabel(finding.severity)),
    state === undefined ? t('Waiting to be sent') : state === 'sent' && t('Sent'),
    isOrphan ? t('Its lines are gone') : formerCode !== undefined && t('Its lines have changed since'),
  ];
  return facts.filter(Boolean).join(' · ');
}

function documentsInView(): vscode.TextDocument[] {
  return vscode.window.visibleTextEditors.map(({ document }) => document);
}

function uriOf({ path, oldSide }: ReviewComment): vscode.Uri {
  return oldSide === undefined ? vscode.Uri.file(path) : vscode.Uri.parse(oldSide);
}

function setMode(comment: Shown, mode: vscode.CommentMode): void {
  comment.mode = mode;
  comment.thread.comments = [comment];
}
