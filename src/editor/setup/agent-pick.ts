import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { agentSchema, parseSettings } from '../../agent/launch/settings';
import { CURSOR } from '../../model/agents';
import { launchSettings, openSettings } from '../settings';
import { plain } from '../ui/plain';
import { heading, row } from '../ui/rows';

/** Resolves to the name of the agent that the user chose. */
export async function pickAgent(title: string, { withCursor }: { withCursor: boolean }): Promise<string | undefined> {
  const configured = Object.entries(parseSettings(launchSettings()).agents).filter(([name]) => name !== CURSOR);
  const items: (vscode.QuickPickItem & { name?: string })[] = [
    ...(withCursor ? [{ name: CURSOR, label: CURSOR }] : []),
    ...configured.map(([name, entry]) => ({
      name,
      label: plain(name),
      description: plain(agentSchema.safeParse(entry).data?.command ?? t('Not valid')),
    })),
    heading(''),
    row('gear', t('Add an Agent…')),
  ];
  const chosen = await vscode.window.showQuickPick(items, { title });
  if (chosen && chosen.name === undefined) await openSettings('agents');
  return chosen?.name;
}
