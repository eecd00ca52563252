import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../api/conversation';
import type { Instruction, NewInstruction, Setup } from '../../api/setup';
import { lastName } from '../../base/text';
import { openFile } from '../ui/links';
import { plain } from '../ui/plain';
import { chooseRow, heading, row, type Row } from '../ui/rows';

const ICONS = { guide: 'book', rule: 'law', command: 'symbol-event', skill: 'mortar-board' };

/** Lists the files that guide the agent, and opens or creates one. */
export async function showInstructions(setup: Setup, chat: Chat): Promise<void> {
  const pick = vscode.window.createQuickPick<Row>();
  pick.title = chat.trustedFolder ? t('Instructions for {0}', plain(lastName(chat.trustedFolder))) : t('Instructions');
  pick.placeholder = t('The files that can guide the agent. It does not say which of them it has read.');
  pick.matchOnDescription = pick.matchOnDetail = pick.busy = true;
  const listing = setup.instructions(chat).then((all) => {
    const section = (title: string, scope: Instruction['scope']): Row[] => [
      heading(title),
      ...all.filter((one) => one.scope === scope).map(rowOf),
    ];
    const creating = (label: string, kind: Instruction['kind']): Row =>
      row('add', label, { run: () => create(setup, chat, kind, label) });
    const hasGuide = all.some(({ scope, shortPath }) => scope === 'project' && shortPath === 'AGENTS.md');
    pick.items = [
      ...section(t('this project'), 'project'),
      ...section(t('every project'), 'home'),
      heading(''),
      ...(chat.trustedFolder && !hasGuide ? [creating(t('Create AGENTS.md'), 'guide')] : []),
      ...(chat.trustedFolder ? [creating(t('New Rule…'), 'rule')] : []),
      creating(t('New Command…'), 'command'),
      creating(t('New Skill…'), 'skill'),
    ];
    pick.busy = false;
  });
  await Promise.all([chooseRow(pick), listing]);
}

function rowOf({ kind, scope, name, path, shortPath, description, caveat }: Instruction): Row {
  return row(caveat ? 'warning' : ICONS[kind], plain(kind === 'command' || kind === 'skill' ? `/${name}` : name), {
    description:
      shortPath === name && scope === 'project' ? '' : plain(scope === 'home' ? `~/${shortPath}` : shortPath),
    detail: plain(caveat ?? description),
    run: () => openFile(null, [{ path }]),
  });
}

async function create(setup: Setup, chat: Chat, kind: Instruction['kind'], title: string): Promise<void> {
  const name = kind === 'guide' ? 'AGENTS.md' : await askName(title);
  const scope = name && (kind === 'guide' || kind === 'rule' ? 'project' : await askScope(chat, title));
  if (!name || !scope) return;
  const path = await setup.createInstruction(chat, { kind, scope, name });
  // At the end, since text above the front matter would break it.
  await openFile(null, [{ path, line: Number.MAX_SAFE_INTEGER }]);
}

async function askName(title: string): Promise<string | undefined> {
  const name = await vscode.window.showInputBox({
    title,
    prompt: t('A short name, such as release-notes.'),
    validateInput: (text) =>
      /^[\p{L}\p{N}_-]*$/u.test(text.trim()) ? undefined : t('Use letters, digits, hyphens and underscores.'),
  });
  return name?.trim();
}

async function askScope({ trustedFolder }: Chat, title: string): Promise<NewInstruction['scope'] | undefined> {
  if (trustedFolder === undefined) return 'home';
  const places = [
    { label: t('For This Project'), scope: 'project' as const },
    { label: t('For Every Project'), scope: 'home' as const },
  ];
  return (await vscode.window.showQuickPick(places, { title }))?.scope;
}
