import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Setup } from '../../api/setup';
import { plain } from '../ui/plain';
import { heading, row } from '../ui/rows';
import { addAgent } from './add-agent';

/** Resolves to the name of the agent that the user chose. */
export async function pickAgent(title: string, setup: Setup, among: 'all' | 'added'): Promise<string | undefined> {
  const { builtIn, configured } = setup.agents();
  const items: (vscode.QuickPickItem & { name?: string })[] = [
    ...(among === 'all' ? builtIn : []).map(({ name }) => ({ name, label: name })),
    ...configured.map(({ name, command }) => ({
      name,
      label: plain(name),
      description: plain(command ?? t('Not valid')),
    })),
    heading(''),
    row('add', t('Add Agent…')),
  ];
  const chosen = await vscode.window.showQuickPick(items, { title });
  return chosen && (chosen.name ?? addAgent(setup));
}
