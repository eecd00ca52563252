import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Approvals, Chat, Conversations } from '../../api/conversation';
import { levelLabel } from '../../model/labels/rule-labels';
import { LEVELS, type Level } from '../../model/status/rules';
import { plain } from '../ui/plain';

type Item = vscode.QuickPickItem & { level?: Level; isRemembered?: boolean };

/** The chats in which the user has been told what Allow Project Work is not. */
const warned = new WeakSet<Chat>();

/** Lets the user choose what runs unasked in a chat. */
export async function pickLevel(chats: Conversations, chat: Chat): Promise<void> {
  if (chat.status.storage.elsewhere) throw new Error(t('This chat was opened in another window'));
  const chosen = await choose(chat, await chats.approvalsOf(chat));
  if (!chosen?.level || (chosen.level === 'work' && !(await agreesToWork(chat)))) return;
  await chats.act(chat, { type: 'setLevel', level: chosen.level, isRemembered: chosen.isRemembered });
}

async function choose({ status }: Chat, { isRemembered, understandsShell }: Approvals): Promise<Item | undefined> {
  const details: Record<Level, string> = understandsShell
    ? {
        ask: t('Asks about everything that no rule allows.'),
        read: t('Also commands that only read inside the folder, such as ls, rg and git diff.'),
        work: t('Also builds, tests, formatters, edits and file commands in the folder. Commits still ask.'),
      }
    : {
        ask: t('Asks about everything that no rule allows.'),
        read: t('Allows nothing more here: only bash and zsh commands are understood.'),
        work: t('Allows only edits inside the folder here. Every command still asks.'),
      };
  const levels = LEVELS.map((level): Item => ({
    level,
    label: levelLabel(level),
    detail: details[level],
    iconPath: new vscode.ThemeIcon(level === status.rules.level ? 'check' : 'blank'),
  }));
  const remembering: Item = isRemembered
    ? { level: 'ask', isRemembered: false, label: t('Ask Every Time in This Project') }
    : { level: 'read', isRemembered: true, label: t('Allow Reading in This Project') };

  const pick = vscode.window.createQuickPick<Item>();
  pick.title = t('Approvals');
  pick.placeholder = t(
    'A level answers only what {0} asks. Cursor reads and edits files unasked.',
    plain(status.identity.agentName, 30),
  );
  pick.items = [
    ...levels,
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    {
      ...remembering,
      description: t('For this chat, and each in which you choose no level'),
      iconPath: new vscode.ThemeIcon('pin'),
    },
  ];
  pick.activeItems = levels.filter(({ level }) => level === status.rules.level);
  return new Promise<Item | undefined>((resolve) => {
    pick.onDidAccept(() => resolve(pick.selectedItems[0]));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  }).finally(() => pick.dispose());
}

async function agreesToWork(chat: Chat): Promise<boolean> {
  if (warned.has(chat) || chat.status.rules.level === 'work') return true;
  const detail = t(
    "This is no sandbox. The project's scripts and tests can do anything that you can, and the agent can edit them. It holds for this chat only.",
  );
  const question = t('Let the agent build, test and change this project without asking?');
  const agrees = await vscode.window.showWarningMessage(question, { modal: true, detail }, levelLabel('work'));
  if (agrees) warned.add(chat);
  return agrees !== undefined;
}
