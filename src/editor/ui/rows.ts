// Picks whose rows each do something.
import * as vscode from 'vscode';

export type Row = vscode.QuickPickItem & { run?: () => unknown };

export function heading(label: string): Row {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}

export function row(icon: string, label: string, rest: Partial<Row> = {}): Row {
  return { label, iconPath: new vscode.ThemeIcon(icon), ...rest };
}

/** Shows a pick, and runs the row that is chosen. A row that does nothing leaves it open. */
export async function chooseRow(pick: vscode.QuickPick<Row>): Promise<void> {
  const chosen = await new Promise<Row | undefined>((resolve) => {
    pick.onDidAccept(() => pick.selectedItems[0]?.run && resolve(pick.selectedItems[0]));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  pick.dispose();
  await chosen?.run?.();
}
