// The editor's side of a worktree's files.
import { basename } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Worktree } from '../../api/worktrees';
import { existsSync } from '../../base/fs';
import { isWithin } from '../../files/paths';
import { saveFiles } from '../workspace';

function isIn({ path }: Worktree, uri: vscode.Uri): boolean {
  return uri.scheme === 'file' && isWithin(path, uri.fsPath);
}

/** Git sees only the disk. Fails if unsaved text is left. */
export async function saveAllIn(worktree: Worktree): Promise<void> {
  if (!existsSync(worktree.path)) return;
  await saveFiles(worktree.path);
  const { textDocuments, notebookDocuments } = vscode.workspace;
  const left = [...textDocuments, ...notebookDocuments].find(({ isDirty, uri }) => isDirty && isIn(worktree, uri));
  if (left) throw new Error(t("Save or revert the worktree's {0} first.", basename(left.uri.fsPath)));
}

export async function closeTabsIn(worktree: Worktree): Promise<void> {
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input, isDirty }) => {
      const uri =
        input instanceof vscode.TabInputText ? input.uri : input instanceof vscode.TabInputTextDiff && input.modified;
      return !isDirty && uri && isIn(worktree, uri);
    });
  await vscode.window.tabGroups.close(tabs, true);
}
