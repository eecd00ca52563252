import * as vscode from 'vscode';

/** The stable API gives a terminal's text only by way of the clipboard, whose own text is put back. */
export async function terminalText(part: 'copySelection' | 'copyLastCommandOutput'): Promise<string> {
  const { clipboard } = vscode.env;
  const before = await clipboard.readText();
  try {
    await clipboard.writeText('');
    await vscode.commands.executeCommand(`workbench.action.terminal.${part}`);
    return await clipboard.readText();
  } finally {
    await clipboard.writeText(before);
  }
}
