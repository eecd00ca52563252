import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Conversations } from '../../api/conversation';
import type { Review } from '../../api/review';
import { lengthOf } from '../../base/diff/differences';
import { isBusy } from '../../model/status/status';
import { setContextKey } from '../ui/context-key';
import type { ChangeDocuments } from './change-documents';
import { HunkDecorations } from './hunk-decorations';
import { changeOf, hunksOf, markedIn, type HunkTarget } from './hunk-targets';
import { lineCounts } from './labels';

const SETTLE_MS = 150;

/** Marks the pending hunks in ordinary editors, each with its Keep and Undo. */
export class HunkMarks implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly decorations = new HunkDecorations();
  private readonly listeners: vscode.Disposable;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly chats: Conversations,
    private readonly review: Review,
    private readonly documents: ChangeDocuments,
  ) {
    const soon = (): void => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.update(), SETTLE_MS);
    };
    this.listeners = vscode.Disposable.from(
      chats.onChange(soon),
      chats.onStatus(({ chat, change }) => change.conversation && chat.status.identity.isAside && soon()),
      review.onChange(soon),
      vscode.languages.registerCodeLensProvider({ scheme: 'file' }, this),
      vscode.window.onDidChangeVisibleTextEditors(soon),
      vscode.window.onDidChangeActiveTextEditor(soon),
      vscode.window.tabGroups.onDidChangeTabs(soon),
      vscode.workspace.onDidChangeTextDocument(
        ({ document }) => markedIn(review, chats, document.uri).length > 0 && soon(),
      ),
    );
    soon();
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const files = markedIn(this.review, this.chats, document.uri);
    return (await Promise.all(files.map((file) => this.lensesFor(file, document)))).flat();
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(this.listeners, this.decorations, this.changed).dispose();
  }

  private async lensesFor(file: HunkTarget, document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const lens = (line: number, title: string, command: string, target: object): vscode.CodeLens =>
      new vscode.CodeLens(document.validateRange(new vscode.Range(line, 0, line, 0)), {
        // A lens drops a plain space after an icon.
        title: title.replace(') ', ')\u00a0'),
        command: `cursorAcp.${command}`,
        arguments: [target],
      });
    const hunks = await hunksOf(this.review, file);
    if (hunks.length === 0) {
      const isBehind = document.isDirty && changeOf(this.review, file)?.kind === 'modified';
      const compare = {
        title: t('Changed on Disk: Compare'),
        command: 'workbench.files.action.compareWithSaved',
        arguments: [document.uri],
      };
      return [
        ...(isBehind ? [new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), compare)] : []),
        lens(0, `$(check) ${t('Keep File')}`, 'keepFile', file),
        lens(0, `$(discard) ${t('Undo File')}`, 'undoFile', file),
      ];
    }
    const { identity, conversation } = file.chat.status;
    const canRefine = identity.isAside && !isBusy(conversation);
    return hunks.flatMap(({ id, live, removedLines, conflict }, nth) => {
      const { start } = live;
      const target = { ...file, hunkId: id };
      const size = lineCounts(lengthOf(live), removedLines);
      return [
        lens(start, `$(check) ${t('Keep')}`, 'keepHunk', target),
        conflict
          ? lens(start, `$(warning) ${t('Edited Since')}`, 'openChange', { ...file, line: start })
          : lens(start, `$(discard) ${t('Undo')}`, 'undoHunk', target),
        lens(start, t('Compare {0}', size), 'openChange', { ...file, line: start }),
        ...(removedLines > 0 ? [lens(start, t('Show Removed'), 'showRemovedLines', target)] : []),
        ...(canRefine && nth === 0
          ? [lens(start, t('Refine…'), 'refineEdit', file), lens(start, t('Open as Chat'), 'openAsChat', file)]
          : []),
      ];
    });
  }

  private update(): void {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    this.changed.fire();
    const file = this.documents.shown ?? markedIn(this.review, this.chats, activeTextEditor?.document.uri)[0];
    const isPending = file !== undefined && changeOf(this.review, file) !== undefined;
    void setContextKey('fileHasChanges', isPending);
    for (const editor of visibleTextEditors) void this.decorate(editor);
  }

  private async decorate(editor: vscode.TextEditor): Promise<void> {
    // The side of a diff has no column, and is marked already.
    const files = editor.viewColumn === undefined ? [] : markedIn(this.review, this.chats, editor.document.uri);
    const hunks = await Promise.all(files.map((file) => hunksOf(this.review, file)));
    await this.decorations.draw(editor, hunks.flat());
  }
}
