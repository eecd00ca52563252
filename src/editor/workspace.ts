import { basename, relative } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../api/conversation';
import type { Workspace } from '../api/ports';
import { isWithin } from '../files/paths';
import { canBeTyped } from '../model/text/fences';
import { isEnabled } from './settings';

const worktreeTerminals = new WeakMap<vscode.Terminal, string>();

export function folders(): { name: string; path: string }[] {
  const onDisk = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
  return onDisk.map(({ name, uri }) => ({ name, path: uri.fsPath }));
}

export function hasFolder(folder: string): boolean {
  return folders().some(({ path }) => isWithin(path, folder));
}

export function thisWorkspace(): Workspace {
  const id = vscode.workspace.workspaceFile?.toString() ?? folders()[0]?.path ?? '';
  return { id, folders: () => folders().map(({ path }) => path), currentFolder, saveFiles };
}

/** The folder of the active file, or else the first one. */
export function currentFolder(): string | null {
  const file = vscode.window.activeTextEditor?.document.uri;
  const folder = (file && vscode.workspace.getWorkspaceFolder(file)) ?? vscode.workspace.workspaceFolders?.[0];
  return folder?.uri.scheme === 'file' ? folder.uri.fsPath : null;
}

/** Cursor reads the disk, not the editor. Returns the names of the files that would not save. */
export async function saveFiles(folder: string): Promise<string[]> {
  if (!isEnabled('saveBeforeTurn')) return [];
  const dirty = [...vscode.workspace.textDocuments, ...vscode.workspace.notebookDocuments].filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file' && isWithin(folder, uri.fsPath),
  );
  const saved = await Promise.all(dirty.map(async (document) => document.save().then(Boolean, () => false)));
  return dirty.filter((_, index) => !saved[index]).map(({ uri }) => relative(folder, uri.fsPath));
}

export async function insertAtCursor(text: string): Promise<void> {
  const editor =
    vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors.find(({ viewColumn }) => viewColumn);
  const inserted = await editor?.edit((edit) => {
    for (const selection of editor.selections) edit.replace(selection, text);
  });
  if (editor && inserted) await vscode.window.showTextDocument(editor.document, editor.viewColumn);
  else void vscode.window.showInformationMessage(t('Open a file and place the cursor where the code should go.'));
}

/** Types a line and leaves Enter to the user. A chat in a worktree has a terminal of its own. */
export function insertInTerminal(line: string, chat: Chat): void {
  if (!canBeTyped(line)) return;
  const { activeTerminal } = vscode.window;
  const { trustedFolder, status } = chat;
  if (status.identity.projectRoot !== null && trustedFolder === undefined)
    throw new Error(t("This chat's folder is not open"));
  const isUsable = activeTerminal && activeTerminal.exitStatus === undefined && !worktreeTerminals.has(activeTerminal);
  const inProject = (): vscode.Terminal =>
    isUsable ? activeTerminal : vscode.window.createTerminal({ cwd: trustedFolder ?? currentFolder() ?? undefined });
  const terminal = status.identity.projectRoot !== null && trustedFolder ? terminalIn(trustedFolder) : inProject();
  terminal.show();
  terminal.sendText(line, false);
}

export function terminalIn(worktreeFolder: string): vscode.Terminal {
  const terminal =
    vscode.window.terminals.find(
      (one) => worktreeTerminals.get(one) === worktreeFolder && one.exitStatus === undefined,
    ) ??
    vscode.window.createTerminal({
      cwd: worktreeFolder,
      name: basename(worktreeFolder),
      iconPath: new vscode.ThemeIcon('git-branch'),
    });
  worktreeTerminals.set(terminal, worktreeFolder);
  return terminal;
}
