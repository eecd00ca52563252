import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Language } from '../../api/language';

const MAX_SYMBOLS = 60;
const MAX_MS = 15_000;

type Uses = Awaited<ReturnType<Language['usesOf']>>;

/** Asks the language servers for the references to each file's outermost symbols, and to the members that changed. */
export async function usesOf(files: Parameters<Language['usesOf']>[0]): Promise<Uses> {
  const timeUp = delay(MAX_MS, undefined, { ref: false });
  const ask = async <T>(command: string, ...rest: unknown[]): Promise<T[]> =>
    (await Promise.race([
      timeUp,
      vscode.commands.executeCommand<T[] | undefined>(command, ...rest).then(undefined, () => []),
    ])) ?? [];
  const symbols: { uri: vscode.Uri; position: vscode.Position; isTouched: boolean }[] = [];
  for (const { path, lines } of files) {
    const uri = vscode.Uri.file(path);
    const touches = ({ range }: vscode.DocumentSymbol): boolean =>
      lines.some((line) => range.start.line < line && line <= range.end.line + 1);
    for (const outer of await ask<vscode.DocumentSymbol>('vscode.executeDocumentSymbolProvider', uri))
      for (const symbol of [outer, ...outer.children.filter(touches)])
        symbols.push({ uri, position: symbol.selectionRange.start, isTouched: touches(symbol) });
  }
  const uses: Uses = [];
  for (const { uri, position, isTouched } of symbols.sort((a, b) => +b.isTouched - +a.isTouched).slice(0, MAX_SYMBOLS))
    for (const use of await ask<vscode.Location>('vscode.executeReferenceProvider', uri, position))
      if (use.uri.scheme === 'file') uses.push({ path: use.uri.fsPath, line: use.range.start.line + 1, isTouched });
  return uses;
}
