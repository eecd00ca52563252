import * as vscode from 'vscode';

const values = new Map<string, boolean>();

/** Sets `cursorAcp.<name>` for the manifest's `when` clauses. */
export async function setContextKey(name: string, value: boolean): Promise<void> {
  if (values.get(name) === value) return;
  values.set(name, value);
  await vscode.commands.executeCommand('setContext', `cursorAcp.${name}`, value);
}
