import * as vscode from 'vscode';
import * as z from 'zod';

export interface GitRepository {
  rootUri: vscode.Uri;
  inputBox: { value: string };
}

interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): { git: { path: string }; repositories: GitRepository[] };
}

const settingSchema = z.union([z.string().transform((path) => [path]), z.array(z.string())]).catch([]);

export function gitPaths(): string[] {
  const extension = vscode.extensions.getExtension<GitExtension>('vscode.git');
  const found = extension?.isActive && extension.exports.enabled ? [extension.exports.getAPI(1).git.path] : [];
  // Never the workspace's value, which would let a repository choose what runs.
  const setting = vscode.workspace.getConfiguration('git').inspect('path')?.globalValue;
  return [...settingSchema.parse(setting), ...found];
}

export async function gitRepositories(): Promise<GitRepository[]> {
  const git = await vscode.extensions.getExtension<GitExtension>('vscode.git')?.activate();
  return git?.enabled ? git.getAPI(1).repositories : [];
}
