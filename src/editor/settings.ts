import * as vscode from 'vscode';
import { CURSOR, launchSettingNames } from '../agent/settings';

const SECTION = 'cursorAcp';

function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION);
}

export function launchSettings(): unknown {
  return Object.fromEntries(launchSettingNames.map((name) => [name, configuration().get(name) ?? undefined]));
}

export function affectsLaunch(event: vscode.ConfigurationChangeEvent): boolean {
  return launchSettingNames.some((name) => event.affectsConfiguration(`${SECTION}.${name}`));
}

export function defaultAgent(): string {
  const name = configuration().get('defaultAgent');
  return typeof name === 'string' && name.trim() ? name : CURSOR;
}

export function isEnabled(name: 'saveBeforeTurn'): boolean {
  return configuration().get(name) !== false;
}

export async function saveCliPath(path: string): Promise<void> {
  await configuration().update('cliPath', path, vscode.ConfigurationTarget.Global);
}

export async function openSettings(): Promise<void> {
  await vscode.commands.executeCommand('workbench.action.openSettings', SECTION);
}
