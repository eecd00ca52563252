import * as vscode from 'vscode';
import { LAUNCH_SETTINGS, type Settings } from '../api/ports';
import type { AgentCommand } from '../api/setup';
import { gitPaths } from './git-extension';

const SECTION = 'cursorAcp';
/** A timer cannot wait much longer. */
const MAX_IDLE_MINUTES = 30_000;

export const settings: Settings = {
  launch: launchSettings,
  defaultAgent,
  idleMs,
  offersTools: () => isEnabled('editorTools'),
  copiesIgnoredFiles: () => isEnabled('copyIgnoredFiles'),
  worktreeRoot,
  gitPaths,
};

function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION);
}

function launchSettings(): unknown {
  return Object.fromEntries(LAUNCH_SETTINGS.map((name) => [name, configuration().get(name) ?? undefined]));
}

export function affectsLaunch(event: vscode.ConfigurationChangeEvent): boolean {
  return LAUNCH_SETTINGS.some((name) => event.affectsConfiguration(`${SECTION}.${name}`));
}

export function onSettingChange(name: string, listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(`${SECTION}.${name}`)) listener();
  });
}

function defaultAgent(): string | undefined {
  const name = configuration().get('defaultAgent');
  return typeof name === 'string' && name.trim() ? name : undefined;
}

export function isEnabled(
  name:
    | 'saveBeforeTurn'
    | 'notifyWhenDone'
    | 'offerActiveFile'
    | 'editorTools'
    | 'copyIgnoredFiles'
    | 'playSound'
    | 'lineAuthorHover',
): boolean {
  return configuration().get(name) !== false;
}

/** Zero means never. */
function idleMs(): number {
  const minutes = configuration().get('idleMinutes');
  return typeof minutes === 'number' ? Math.min(minutes, MAX_IDLE_MINUTES) * 60_000 : 0;
}

export async function saveSetting(name: 'cliPath' | 'defaultAgent' | 'agents', value: unknown): Promise<void> {
  await configuration().update(name, value, vscode.ConfigurationTarget.Global);
}

export function saveAgent(name: string, agent: AgentCommand): Promise<void> {
  return saveSetting('agents', { ...configuration().get<object>('agents'), [name]: agent });
}

/** In a remote window, the settings that choose what runs are only on the Remote tab. */
export async function openSettings(): Promise<void> {
  const command = vscode.env.remoteName ? 'openRemoteSettings' : 'openSettings';
  await vscode.commands.executeCommand(`workbench.action.${command}`, { query: SECTION });
}

function worktreeRoot(): string {
  const folder = configuration().get('worktreeFolder');
  return typeof folder === 'string' ? folder : '';
}
