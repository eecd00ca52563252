import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Setup } from '../../api/setup';
import { openSettings } from '../settings';
import { plain } from '../ui/plain';
import { heading, row } from '../ui/rows';

/** Resolves to the name of the agent that the user chose. */
export async function pickAgent(
  title: string,
  { builtIn, configured }: ReturnType<Setup['agents']>,
): Promise<string | undefined> {
  const items: (vscode.QuickPickItem & { name?: string })[] = [
    ...builtIn.map(({ name }) => ({ name, label: name })),
    ...configured.map(({ name, command }) => ({
      name,
      label: plain(name),
      description: plain(command ?? t('Not valid')),
    })),
    heading(''),
    row('gear', t('Add an Agent…')),
  ];
  const chosen = await vscode.window.showQuickPick(items, { title });
  if (chosen && chosen.name === undefined) await openSettings('agents');
  return chosen?.name;
}
