import type { Stats } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { stat } from '../../base/fs';
import { fileTargets, linkKind, type FileTarget } from '../../model/text/links';
import { plain } from './plain';

interface Found {
  uri: vscode.Uri;
  line?: number;
  isFolder: boolean;
}

export function resolvePath(folder: string | null, path: string): string {
  return resolve(folder ?? homedir(), path.replace(/^~(?=[\\/])/, homedir));
}

export function existing(path: string): Promise<Stats | undefined> {
  return stat(path).catch(() => undefined);
}

async function findFile(folder: string | null, targets: FileTarget[]): Promise<Found | undefined> {
  for (const { path, line } of targets) {
    const file = resolvePath(folder, path);
    const stats = await existing(file);
    if (stats) return { uri: vscode.Uri.file(file), line, isFolder: stats.isDirectory() };
  }
  return undefined;
}

interface Project {
  onlyFileNamed(folder: string | null, tail: string): Promise<string | undefined>;
}

/** The targets of a link to a file. Where none exists, the one file of the project that it can mean. */
async function targetsOf(folder: string | null, href: string, project: Project): Promise<FileTarget[]> {
  const targets = fileTargets(href);
  for (const { path, line } of (await findFile(folder, targets)) ? [] : targets) {
    const only = await project.onlyFileNamed(folder, path);
    if (only !== undefined) return [{ path: only, line }];
  }
  return targets;
}

export async function leadsToFile(folder: string | null, href: string, project: Project): Promise<boolean> {
  return linkKind(href) === 'file' && (await findFile(folder, await targetsOf(folder, href, project))) !== undefined;
}

export async function openLink(folder: string | null, href: string, project: Project): Promise<void> {
  const kind = linkKind(href);
  if (kind === 'web') await vscode.env.openExternal(vscode.Uri.parse(href));
  if (kind === 'file') await openFile(folder, await targetsOf(folder, href, project));
}

/** Opens the first of the targets that exists. */
export async function openFile(folder: string | null, targets: FileTarget[]): Promise<void> {
  const found = await findFile(folder, targets);
  if (!found) {
    void vscode.window.showWarningMessage(t('{0} does not exist.', plain(targets[0]?.path ?? '')));
  } else if (found.isFolder) {
    await vscode.commands.executeCommand('revealInExplorer', found.uri);
  } else {
    const line = Math.max(1, found.line ?? 1) - 1;
    const selection = found.line === undefined ? undefined : new vscode.Range(line, 0, line, 0);
    await vscode.commands.executeCommand('vscode.open', found.uri, { selection });
  }
}
