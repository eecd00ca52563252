import * as vscode from 'vscode';
import type { Problem } from '../../model/transcript/problems';

export function toProblem(path: string, { range: { start }, severity, message, source }: vscode.Diagnostic): Problem {
  const level = (['error', 'warning'] as const)[severity as number] ?? 'information';
  return { path, line: start.line + 1, column: start.character + 1, level, message, checker: source };
}

/** The errors and warnings that the editor knows of now. */
export function editorProblems(): Problem[] {
  return vscode.languages
    .getDiagnostics()
    .flatMap(([uri, all]) => (uri.scheme === 'file' ? all.map((one) => toProblem(uri.fsPath, one)) : []))
    .filter(({ level }) => level !== 'information');
}
