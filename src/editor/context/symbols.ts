import * as vscode from 'vscode';
import { isWithin, nameIn } from '../../files/paths';
import type { Mention } from '../../model/page/actions';
import type { Attachment } from '../../model/transcript/entries';
import { rangeAttachment } from './attachments';

/** What the language servers know by a name, in a folder. */
export async function symbolsIn(folder: string, query: string): Promise<Mention[]> {
  const found = await vscode.commands.executeCommand<vscode.SymbolInformation[] | undefined>(
    'vscode.executeWorkspaceSymbolProvider',
    query,
  );
  return (found ?? [])
    .filter(({ location: { uri } }) => uri.scheme === 'file' && isWithin(folder, uri.fsPath))
    .map(({ name, location: { uri, range } }) => ({
      kind: 'symbol',
      path: nameIn(folder, uri.fsPath),
      name: name.replace(/\(.*/s, ''),
      line: range.start.line + 1,
    }));
}

/** The whole of a symbol. Many servers list only the place of its name, so its file's outline is asked. */
export async function symbolAttachment(path: string, name: string, line: number): Promise<Attachment> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(path));
  const outline = await vscode.commands.executeCommand<vscode.DocumentSymbol[] | undefined>(
    'vscode.executeDocumentSymbolProvider',
    document.uri,
  );
  const around = (symbols: vscode.DocumentSymbol[] = []): vscode.DocumentSymbol[] =>
    symbols
      .filter(({ range }) => range.start.line < line && line <= range.end.line + 1)
      .flatMap((symbol) => [...around(symbol.children), symbol]);
  const candidates = around(outline);
  const { start, end } =
    (candidates.find((symbol) => symbol.name.startsWith(name)) ?? candidates[0])?.range ??
    new vscode.Range(line - 1, 0, line - 1, 0);
  const part = rangeAttachment(document, document.validateRange(new vscode.Range(start.line, 0, end.line + 1, 0)));
  return { ...part, label: `${name} · ${part.label}` };
}
