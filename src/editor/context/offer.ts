import * as vscode from 'vscode';
import { linkAttachment } from '../../model/message/attached';
import { MAX_ATTACHED_CHARACTERS } from '../../model/message/limits';
import type { Attachment } from '../../model/transcript/entries';
import { isEnabled } from '../settings';
import { cellOf, fileOf, rangeAttachment, selectedCells, wholeOf } from './attachments';

const SETTLE_MS = 50;

/** Follows the active file or selection, which the composer offers to send along. */
export class EditorOffer implements vscode.Disposable {
  private editor?: vscode.TextEditor;
  private notebook?: vscode.NotebookEditor;
  private timer?: NodeJS.Timeout;
  private readonly listeners: vscode.Disposable;

  constructor(private readonly onChange: (offer: Attachment | null) => void) {
    const soon = (): void => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.update(), SETTLE_MS);
    };
    this.listeners = vscode.Disposable.from(
      vscode.window.onDidChangeActiveTextEditor(soon),
      vscode.window.onDidChangeVisibleTextEditors(soon),
      vscode.window.tabGroups.onDidChangeTabs(soon),
      vscode.window.onDidChangeTextEditorSelection(soon),
      vscode.window.onDidChangeActiveNotebookEditor(soon),
      vscode.window.onDidChangeVisibleNotebookEditors(soon),
      vscode.window.onDidChangeNotebookEditorSelection(soon),
      vscode.workspace.onDidChangeNotebookDocument(soon),
      vscode.workspace.onDidChangeTextDocument(({ document }) => document === this.editor?.document && soon()),
      vscode.workspace.onDidChangeConfiguration(soon),
    );
    this.update();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.listeners.dispose();
  }

  private update(): void {
    // A chat in a tab makes no editor active, although the file is still in view beside it.
    const { activeTextEditor, visibleTextEditors, activeNotebookEditor, visibleNotebookEditors } = vscode.window;
    // The editors of a closed multi-file diff stay listed.
    const hasTab = vscode.window.tabGroups.all.some(({ activeTab }) => activeTab);
    this.editor = (hasTab ? [activeTextEditor, this.editor] : []).find(
      (editor) =>
        editor &&
        visibleTextEditors.includes(editor) &&
        ['file', 'untitled', 'vscode-notebook-cell'].includes(editor.document.uri.scheme),
    );
    const isInFile = this.editor && this.editor === activeTextEditor && !cellOf(this.editor.document);
    this.notebook =
      activeNotebookEditor ?? visibleNotebookEditors.find((notebook) => notebook === this.notebook && !isInFile);
    // A cell can be selected without having an editor.
    const [cell] = selectedCells(this.notebook);
    const shown = cell && cell !== this.editor?.document ? { document: cell } : this.editor;
    this.onChange((shown && isEnabled('offerActiveFile') && offerFor(shown)) || null);
  }
}

/** The id stays the same while the offer does, so that one the user has removed stays away. */
function offerFor({
  document,
  selection,
}: {
  document: vscode.TextDocument;
  selection?: vscode.Range;
}): Attachment | undefined {
  const range = selection?.isEmpty === false ? selection : cellOf(document) && wholeOf(document);
  const length = range ? document.offsetAt(range.end) - document.offsetAt(range.start) : 0;
  const file = fileOf(document);
  const offer =
    range && length > 0 && length <= MAX_ATTACHED_CHARACTERS
      ? rangeAttachment(document, range)
      : file.scheme === 'file' && linkAttachment('file', file.fsPath);
  return offer ? { ...offer, id: `${document.uri.toString()} ${offer.label}` } : undefined;
}
