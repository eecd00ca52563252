import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../api/conversation';
import type { Features } from '../../api/features';
import type { EditResult } from '../../api/in-editor';
import type { ChatViews } from '../chat-view/chat-views';
import { rangeAttachment } from '../context/attachments';
import { fileOf, type ChangeDocuments } from '../review/change-documents';
import { hunksOf, type HunkTarget } from '../review/hunk-targets';
import { shortened } from '../review/undo-dialogs';
import { offer } from '../ui/errors';
import { plain } from '../ui/plain';
import { EditProgress } from './edit-progress';

/** Edit Selection: a request at the lines, for a chat of its own. It leaves the side bar and the focus alone. */
export class EditSelection implements vscode.Disposable {
  private readonly progress: EditProgress;

  constructor(
    private readonly features: Features,
    private readonly views: ChatViews,
    private readonly documents: ChangeDocuments,
  ) {
    this.progress = new EditProgress(features.conversations);
  }

  get commands(): Record<string, (...args: never[]) => unknown> {
    return {
      editSelection: () => this.start(),
      refineEdit: (target: HunkTarget) => this.refine(target),
      stopEdit: ({ chat }: { chat: Chat }) => this.features.conversations.act(chat, { type: 'stop' }),
      openAsChat: ({ chat }: { chat: Chat }) => this.openAsChat(chat),
    };
  }

  dispose(): void {
    this.progress.dispose();
  }

  private async start(): Promise<void> {
    const { document, selection } = vscode.window.activeTextEditor ?? {};
    if (!selection || document?.uri.scheme !== 'file') throw new Error(t('Open a saved file first.'));
    const { start, end } = selection;
    const last = end.character === 0 ? Math.max(start.line, end.line - 1) : end.line;
    const chat = this.features.inEditor.beginEdit(document.uri.fsPath);
    if (!(await this.ask(chat, document, start.line, last, t('Edit Selection'))))
      await this.features.conversations.close(chat, () => Promise.resolve(true));
  }

  private async refine(target: HunkTarget): Promise<void> {
    const document = await vscode.workspace.openTextDocument(fileOf(target.chat, target.path));
    const hunks = await hunksOf(this.features.review, target);
    const first = Math.min(hunks[0]?.live.start ?? 0, document.lineCount - 1);
    await this.ask(
      target.chat,
      document,
      first,
      Math.max(first, (hunks.at(-1)?.live.end ?? 0) - 1),
      t('Refine the Edit'),
    );
  }

  /** Lines count from 0. Resolves to whether the user made a request. */
  private async ask(
    given: Chat,
    document: vscode.TextDocument,
    first: number,
    last: number,
    title: string,
  ): Promise<boolean> {
    const { conversations, inEditor } = this.features;
    const job = this.progress.mark(given, document, first, last);
    try {
      const text = await vscode.window.showInputBox({
        title,
        placeHolder:
          first === last
            ? t('What should change in line {0}?', first + 1)
            : t('What should change in lines {0} to {1}?', first + 1, last + 1),
        ignoreFocusOut: true,
      });
      if (!text?.trim()) return false;
      // The agent reads the disk.
      if (document.isDirty && !(await document.save()))
        throw new Error(t('The file could not be saved, so this was not sent: {0}', text));
      const chat = (job.chat = await conversations.load(given.id));
      const range = document.validateRange(new vscode.Range(job.first, 0, job.last, Number.MAX_SAFE_INTEGER));
      const place = { path: document.uri.fsPath, first: job.first + 1, last: job.last + 1 };
      this.report(chat, await inEditor.edit(chat, { text, excerpt: rangeAttachment(document, range), ...place }));
      return true;
    } finally {
      this.progress.unmark(job);
    }
  }

  /** An edit of the lines speaks for itself. All else is said. */
  private report(chat: Chat, { outcome, said, hasEdited, elsewhere }: EditResult): void {
    const { log, conversations } = this.features;
    if (this.views.isVisible(chat)) return;
    if (elsewhere.length > 0) {
      const text = t(
        'Outside your selection, the agent changed {0}.',
        shortened(elsewhere.map((place) => plain(place))).join(', '),
      );
      offer(log, vscode.window.showWarningMessage(text, t('Show Changes')), async () =>
        this.documents.openPending(await conversations.load(chat.id)),
      );
    }
    if (outcome === 'stopped' || (outcome === 'done' && hasEdited)) return;
    const answer = plain(said.replace(/\s+/g, ' '), 500);
    const shown =
      outcome === 'failed'
        ? vscode.window.showErrorMessage(t('The edit did not finish. {0}', answer), t('Open as Chat'))
        : vscode.window.showWarningMessage(t('The agent changed nothing. {0}', answer), t('Open as Chat'));
    offer(log, shown, () => this.openAsChat(chat));
  }

  private async openAsChat({ id }: Chat): Promise<void> {
    await this.views.reveal(await this.features.conversations.load(id));
  }
}
