import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import type { ChangedFile, Hunk, Review } from '../../api/review';
import { lengthOf } from '../../base/diff/differences';
import { fenced } from '../../base/text';
import { setContextKey } from '../ui/context-key';
import type { ChangeDocuments } from './change-documents';
import type { ChangeNode } from './changes-tree';
import { lineCounts } from './labels';

const SETTLE_MS = 150;
const MAX_HOVER_CHARACTERS = 4000;

export interface HunkTarget extends ChangeNode {
  path: string;
  hunkId?: string;
}

/** A chat's pending change to a file, if it has one. */
export function pendingIn(review: Review, chat: Chat | undefined, uri: vscode.Uri | undefined): HunkTarget | undefined {
  const path = chat && uri?.scheme === 'file' ? review.changedNameOf(chat, uri.fsPath) : undefined;
  return chat && path !== undefined ? { chat, path } : undefined;
}

export function hunksOf(review: Review, { chat, path }: HunkTarget): Promise<Hunk[]> {
  return review.hunksOf(chat, path).catch(() => []);
}

export function changeOf(review: Review, { chat, path }: HunkTarget): ChangedFile | undefined {
  return review.changesOf(chat).files.get(path);
}

/** Marks the pending hunks in ordinary editors, each with its Keep and Undo. */
export class HunkMarks implements vscode.CodeLensProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly added = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('diffEditor.insertedLineBackground'),
    outline: '1px dashed',
    outlineColor: new vscode.ThemeColor('diffEditor.insertedTextBorder'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.addedForeground'),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
  private readonly removed = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderStyle: 'solid',
    borderWidth: '2px 0 0 0',
    borderColor: new vscode.ThemeColor('editorGutter.deletedBackground'),
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.deletedForeground'),
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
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
      review.onChange(soon),
      vscode.languages.registerCodeLensProvider({ scheme: 'file' }, this),
      vscode.window.onDidChangeVisibleTextEditors(soon),
      vscode.window.onDidChangeActiveTextEditor(soon),
      vscode.window.tabGroups.onDidChangeTabs(soon),
      vscode.workspace.onDidChangeTextDocument(
        ({ document }) => pendingIn(review, chats.active, document.uri) && soon(),
      ),
    );
    soon();
  }

  async provideCodeLenses(document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
    const file = pendingIn(this.review, this.chats.active, document.uri);
    if (!file) return [];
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
    return hunks.flatMap(({ id, live, removedLines, conflict }) => {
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
      ];
    });
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(this.listeners, this.added, this.removed, this.changed).dispose();
  }

  private update(): void {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    this.changed.fire();
    const file = this.documents.shown ?? pendingIn(this.review, this.chats.active, activeTextEditor?.document.uri);
    const isPending = file !== undefined && changeOf(this.review, file) !== undefined;
    void setContextKey('fileHasChanges', isPending);
    for (const editor of visibleTextEditors) void this.decorate(editor);
  }

  private async decorate(editor: vscode.TextEditor): Promise<void> {
    // The side of a diff has no column, and is marked already.
    const file =
      editor.viewColumn === undefined ? undefined : pendingIn(this.review, this.chats.active, editor.document.uri);
    const hunks = file ? await hunksOf(this.review, file) : [];
    const { encoding } = editor.document;
    const marks = await Promise.all(
      hunks.map(async ({ live, removed }) => {
        const text = await vscode.workspace.decode(removed, { encoding }).then(String, () => '');
        const was = fenced(text.slice(0, MAX_HOVER_CHARACTERS), editor.document.languageId);
        return {
          range: new vscode.Range(live.start, 0, Math.max(live.start, live.end - 1), Number.MAX_SAFE_INTEGER),
          hoverMessage: text ? new vscode.MarkdownString(`${t('Before:')}\n${was}`) : undefined,
          isRemoval: lengthOf(live) === 0,
        };
      }),
    );
    editor.setDecorations(
      this.added,
      marks.filter(({ isRemoval }) => !isRemoval),
    );
    editor.setDecorations(
      this.removed,
      marks.filter(({ isRemoval }) => isRemoval),
    );
  }
}
