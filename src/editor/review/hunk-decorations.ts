import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Hunk } from '../../api/review';
import { lengthOf } from '../../base/diff/differences';
import { fenced, revealHidden } from '../../base/text';
import { wordMarks, type WordMarks } from '../../model/text/word-marks';

const MAX_HOVER_CHARACTERS = 4000;
/** Each text that is drawn into a line costs the editor a style rule. Later hunks get only their lines marked. */
const MAX_DETAILED_HUNKS = 300;

const colour = (id: string): vscode.ThemeColor => new vscode.ThemeColor(id);
const decoration = (options: vscode.DecorationRenderOptions): vscode.TextEditorDecorationType =>
  vscode.window.createTextEditorDecorationType({
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    ...options,
  });

/** Draws hunks on a file's own lines: what is new, word by word, and what stood there. */
export class HunkDecorations implements vscode.Disposable {
  private readonly types = {
    added: decoration({
      isWholeLine: true,
      backgroundColor: colour('diffEditor.insertedLineBackground'),
      outline: '1px dashed',
      outlineColor: colour('diffEditor.insertedTextBorder'),
      overviewRulerColor: colour('editorOverviewRuler.addedForeground'),
      overviewRulerLane: vscode.OverviewRulerLane.Left,
    }),
    removed: decoration({
      isWholeLine: true,
      borderStyle: 'solid',
      borderWidth: '2px 0 0 0',
      borderColor: colour('editorGutter.deletedBackground'),
      overviewRulerColor: colour('editorOverviewRuler.deletedForeground'),
      overviewRulerLane: vscode.OverviewRulerLane.Left,
    }),
    inserted: decoration({
      backgroundColor: colour('diffEditor.insertedTextBackground'),
      outline: '1px solid',
      outlineColor: colour('diffEditor.insertedTextBorder'),
      borderRadius: '2px',
    }),
    struck: decoration({
      before: {
        textDecoration: 'line-through',
        color: colour('gitDecoration.deletedResourceForeground'),
        backgroundColor: colour('diffEditor.removedTextBackground'),
        margin: '0 0.3em 0 0',
      },
    }),
    size: decoration({
      after: { color: colour('gitDecoration.deletedResourceForeground'), fontStyle: 'italic', margin: '0 0 0 2em' },
    }),
  };

  async draw(editor: vscode.TextEditor, hunks: Hunk[]): Promise<void> {
    const { document } = editor;
    const { encoding, languageId } = document;
    const decoding = hunks.map(({ removed }) => vscode.workspace.decode(removed, { encoding }).then(String, () => ''));
    const before = await Promise.all(decoding);
    type Name = keyof typeof this.types;
    const marks: Record<Name, vscode.DecorationOptions[]> = {
      added: [],
      removed: [],
      inserted: [],
      struck: [],
      size: [],
    };
    hunks.forEach(({ live }, nth) => {
      const was = before[nth] ?? '';
      const range = document.validateRange(
        new vscode.Range(live.start, 0, Math.max(live.start, live.end - 1), Number.MAX_SAFE_INTEGER),
      );
      const hover = `${t('Before:')}\n${fenced(was.slice(0, MAX_HOVER_CHARACTERS), languageId)}`;
      const isRemoval = lengthOf(live) === 0;
      marks[isRemoval ? 'removed' : 'added'].push({
        range,
        hoverMessage: was ? new vscode.MarkdownString(hover) : undefined,
      });
      if (nth >= MAX_DETAILED_HUNKS) return;

      const now = isRemoval ? '' : asLines(`${document.getText(range)}\n`);
      const { inserted, struck, unshown } = wordMarks(was && asLines(was), now);
      const firstLine = document.lineAt(range.start);
      const lineEnd = firstLine.range.end;
      const positionOf = (offset: number): vscode.Position => {
        const above = now.slice(0, offset).split('\n');
        // What was removed below the last line is drawn at that line's end.
        if (isRemoval)
          return live.start < document.lineCount
            ? range.start.with({ character: firstLine.firstNonWhitespaceCharacterIndex })
            : lineEnd;
        if (offset === now.length) return range.end;
        return new vscode.Position(live.start + above.length - 1, above.at(-1)?.length ?? 0);
      };
      const spot = (at: vscode.Position): vscode.Range => new vscode.Range(at, at);
      for (const { start, end } of inserted)
        marks.inserted.push({ range: new vscode.Range(positionOf(start), positionOf(end)) });
      for (const { at, text } of struck) {
        // A style rule would fold white space.
        const contentText = revealHidden(text).replace(/\s/g, '\u00a0');
        marks.struck.push({ range: spot(positionOf(at)), renderOptions: { before: { contentText } } });
      }
      if (unshown)
        marks.size.push({ range: spot(lineEnd), renderOptions: { after: { contentText: sizeLabel(unshown) } } });
    });
    for (const name of Object.keys(marks) as Name[]) editor.setDecorations(this.types[name], marks[name]);
  }

  dispose(): void {
    vscode.Disposable.from(...Object.values(this.types)).dispose();
  }
}

function asLines(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/\n?$/, '\n');
}

function sizeLabel(size: NonNullable<WordMarks['unshown']>): string {
  if ('characters' in size) return t('{0} characters removed', size.characters);
  return size.lines === 1 ? t('1 line removed') : t('{0} lines removed', size.lines);
}
