// The last question before a worktree's work is taken: the choices, above the files that they concern.
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { ApplyPreview, NamedFile } from '../../api/worktrees';
import { plain } from '../ui/plain';
import { heading } from '../ui/rows';

export function fileRows(title: string, files: NamedFile[]): vscode.QuickPickItem[] {
  const rows = files.map(({ path, reason }) => ({
    label: plain(path),
    description: reason,
    iconPath: new vscode.ThemeIcon('file'),
  }));
  return rows.length > 0 ? [heading(title), ...rows] : [];
}

export function leftOutRows({ left, ignored }: Pick<ApplyPreview, 'left' | 'ignored'>): vscode.QuickPickItem[] {
  return fileRows(t('left out'), [...left, ...ignored.map((path) => ({ path, reason: t('Git ignores it.') }))]);
}

/** A file's row is only there to be read, and leaves the pick open. */
export async function chooseAbove<Choice extends vscode.QuickPickItem>(
  title: string,
  choices: Choice[],
  files: vscode.QuickPickItem[],
  placeholder = t('Nothing has been written yet.'),
): Promise<Choice | undefined> {
  const pick = vscode.window.createQuickPick();
  pick.title = title;
  pick.placeholder = placeholder;
  pick.ignoreFocusOut = true;
  pick.items = [...choices, ...files];
  const chosen = await new Promise<Choice | undefined>((resolve) => {
    pick.onDidAccept(() => {
      const choice = choices.find((one) => one === pick.selectedItems[0]);
      if (choice) resolve(choice);
    });
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  pick.dispose();
  return chosen;
}

export async function acceptsItsCommit({ hasLeftBase }: { hasLeftBase: boolean }): Promise<boolean> {
  if (!hasLeftBase) return true;
  const detail = t(
    "All that differs from its start counts as the chat's work, so this may take out work that you have committed.",
  );
  const question = t('This worktree is no longer on the commit that it started from, or on a later one.');
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, t('Go On'))) !== undefined;
}
