// The built-in TypeScript support checks only what is in a tab, but its server can be asked directly.
import * as vscode from 'vscode';
import * as z from 'zod';
import type { Problem } from '../../model/transcript/problems';

export const TYPESCRIPT = 'ts';

const replySchema = z.object({
  body: z.array(
    z.object({ start: z.object({ line: z.number(), offset: z.number() }), text: z.string(), category: z.string() }),
  ),
});

export function isTypeScriptsToCheck({ languageId, uri }: vscode.TextDocument): boolean {
  const language = /^(typescript|javascript)(react)?$/.exec(languageId)?.[1];
  if (!language) return false;
  const settings = vscode.workspace.getConfiguration(undefined, { uri, languageId });
  return settings.get(`${language}.validate.enable`) !== false && settings.get('js/ts.validate.enabled') !== false;
}

/** Undefined if the server does not answer. */
export async function typeScriptProblems({ uri }: vscode.TextDocument): Promise<Problem[] | undefined> {
  const problems: Problem[] = [];
  for (const request of ['syntacticDiagnosticsSync', 'semanticDiagnosticsSync']) {
    const reply: unknown = await vscode.commands
      .executeCommand('typescript.tsserverRequest', request, { file: uri })
      .then(undefined, () => undefined);
    const found = replySchema.safeParse(reply).data?.body;
    if (!found) return undefined;
    for (const { start, text: message, category: level } of found)
      if (level === 'error' || level === 'warning')
        problems.push({
          path: uri.fsPath,
          line: start.line,
          column: start.offset,
          level,
          message,
          checker: TYPESCRIPT,
        });
  }
  return problems;
}
