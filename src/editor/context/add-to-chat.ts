import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import { isWithin } from '../../files/paths';
import { textAttachment } from '../../model/message/attached';
import { problemsText } from '../../model/transcript/problems';
import type { ChatViews } from '../chat-view/chat-views';
import { toProblem } from '../tools/problems';
import { attachUris, fileOf, rangeAttachment, selectedCells, wholeOf } from './attachments';
import { terminalText } from './terminal-text';

const LINES_AROUND_PROBLEM = 5;

/** The ways into a chat from the editor, the explorer and the terminal. */
export class AddToChat {
  constructor(
    private readonly chats: Conversations,
    private readonly views: ChatViews,
  ) {}

  registerQuickFix(): vscode.Disposable {
    const provideCodeActions = (
      { uri }: vscode.TextDocument,
      _range: vscode.Range,
      { diagnostics }: vscode.CodeActionContext,
    ): vscode.CodeAction[] => {
      const problems = diagnostics.filter(({ severity }) => severity !== vscode.DiagnosticSeverity.Hint);
      if (problems.length === 0) return [];
      const action = new vscode.CodeAction(t('Fix with Cursor ACP'), vscode.CodeActionKind.QuickFix);
      action.diagnostics = problems;
      action.command = { command: 'cursorAcp.fixProblems', title: action.title, arguments: [uri, problems] };
      return [action];
    };
    const providedCodeActionKinds = [vscode.CodeActionKind.QuickFix];
    return vscode.languages.registerCodeActionsProvider(
      { scheme: 'file' },
      { provideCodeActions },
      { providedCodeActionKinds },
    );
  }

  /** The selections, or else the selected cells of a notebook that have text, or the whole file. */
  async fromEditor(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const cells = selectedCells(vscode.window.activeNotebookEditor);
    const selected = editor?.selections.filter(({ isEmpty }) => !isEmpty) ?? [];
    const document = cells[0] ?? editor?.document;
    if (!document) throw new Error(t('Open a file first.'));
    const written = cells.filter((cell) => cell.getText().trim());
    const file = fileOf(document);
    if (selected.length === 0 && written.length === 0 && file.scheme === 'file') return this.fromExplorer([file]);
    const sources =
      editor && selected.length > 0
        ? selected.map((range) => () => rangeAttachment(editor.document, range))
        : (written.length > 0 ? written : [document]).map((whole) => () => rangeAttachment(whole, wholeOf(whole)));
    const chat = this.writableChat();
    await this.chats.attach(chat, ...sources);
    await this.views.reveal(chat);
  }

  async fromExplorer(uris: vscode.Uri[]): Promise<void> {
    const chat = this.writableChat();
    await attachUris(this.chats, chat, uris);
    await this.views.reveal(chat);
  }

  async fromTerminal(): Promise<void> {
    const text = await terminalText('copySelection');
    if (!text.trim()) throw new Error(t('Select some text in the terminal first.'));
    const chat = this.writableChat();
    await this.chats.attach(chat, () => textAttachment(t('Terminal'), text));
    await this.views.reveal(chat);
  }

  /** Sends at once, and leaves the draft alone. */
  async fix(uri: vscode.Uri, problems: vscode.Diagnostic[]): Promise<void> {
    const document = await vscode.workspace.openTextDocument(uri);
    const { start, end } = problems.map(({ range }) => range).reduce((all, range) => all.union(range));
    const around = new vscode.Range(
      Math.max(0, start.line - LINES_AROUND_PROBLEM),
      0,
      end.line + LINES_AROUND_PROBLEM + 1,
      0,
    );
    const folder = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
    const current = this.writableChat();
    const fits = !folder || isWithin(current.status.identity.folder ?? '', uri.fsPath);
    const chat = fits ? current : this.chats.create({ folder });
    const list = problemsText(
      problems.map((problem) => toProblem(uri.fsPath, problem)),
      () => vscode.workspace.asRelativePath(uri, false),
    );
    await this.chats.act(chat, {
      type: 'sendMessage',
      text: t('Fix this: {0}', list),
      attachments: [rangeAttachment(document, document.validateRange(around))],
    });
    await this.views.reveal(chat);
  }

  private writableChat(): Chat {
    const { active } = this.chats;
    return active && !active.status.storage.elsewhere ? active : this.chats.create();
  }
}
