import * as vscode from 'vscode';
import type { Affected, Checked, Language, Place } from '../../api/language';
import { asPattern } from '../../base/text';
import { isWithin } from '../../files/paths';
import type { Problem } from '../../model/transcript/problems';
import { Checker, openDocuments } from './checker';
import { editorProblems } from './problems';
import { usesOf } from './uses';

const COMMANDS = { definition: 'vscode.executeDefinitionProvider', references: 'vscode.executeReferenceProvider' };

export class EditorLanguage implements Language, vscode.Disposable {
  private readonly checker = new Checker();

  problems(): Problem[] {
    return editorProblems();
  }

  readonly usesOf = usesOf;

  openFiles(): string[] {
    return openDocuments().map(({ uri }) => uri.fsPath);
  }

  watchedFiles(): string[] {
    return this.checker.watchedFiles;
  }

  check(paths: string[], affected?: Affected): Promise<Checked> {
    return this.checker.check(paths, affected);
  }

  dispose(): void {
    this.checker.dispose();
  }

  async symbols(query: string): Promise<Place[]> {
    const found = await vscode.commands.executeCommand<vscode.SymbolInformation[] | undefined>(
      'vscode.executeWorkspaceSymbolProvider',
      query,
    );
    return (found ?? [])
      .filter(({ location }) => location.uri.scheme === 'file')
      .map(({ name, kind, containerName, location: { uri, range } }) => ({
        path: uri.fsPath,
        line: range.start.line + 1,
        text: `${vscode.SymbolKind[kind].toLowerCase()} ${name}${containerName ? ` in ${containerName}` : ''}`,
      }));
  }

  async find(...[what, { path, line, symbol }, { folder, limit }]: Parameters<Language['find']>): Promise<Place[]> {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.file(path));
    const text = line <= document.lineCount ? document.lineAt(line - 1).text : '';
    const start = text.search(new RegExp(`(?<![\\p{L}\\p{N}_$])${asPattern(symbol)}(?![\\p{L}\\p{N}_$])`, 'u'));
    if (start < 0) throw new Error(`Line ${line} does not have "${symbol}". It reads: ${text.slice(0, 200)}`);
    // The first look at a language starts its server, which answers nothing until it has loaded the project.
    await this.check([path]);
    // Of a dotted name, the last part is meant.
    const position = new vscode.Position(line - 1, start + symbol.length - 1);
    const found = await vscode.commands.executeCommand<(vscode.Location | vscode.LocationLink)[] | undefined>(
      COMMANDS[what],
      document.uri,
      position,
    );
    const places: Place[] = [];
    let left = limit;
    for (const one of found ?? []) {
      const [uri, range] =
        'uri' in one ? [one.uri, one.range] : [one.targetUri, one.targetSelectionRange ?? one.targetRange];
      const isShown = uri.scheme === 'file' && isWithin(folder, uri.fsPath) && left-- > 0;
      const file = isShown ? await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined) : undefined;
      places.push({
        path: uri.fsPath,
        line: range.start.line + 1,
        text: file?.lineAt(file.validatePosition(range.start)).text ?? '',
      });
    }
    return places;
  }
}
