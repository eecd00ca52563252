import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../chat/chat';
import { withChoices, type ConfigOption } from '../../model/status';
import { plain } from '../ui/plain';
import type { ChatViews } from './chat-views';

type Item = vscode.QuickPickItem & { value?: string };

/** Lets the user choose a mode, a model or any other of the agent's options. */
export async function pickOption(chat: Chat, id: string, views: ChatViews): Promise<void> {
  const option = withChoices(chat.status.options).find((offered) => offered.id === id);
  const chosen = option && (await views.borrowFocus(chat, () => choose(option)));
  if (chosen?.value !== undefined) await chat.setOption(id, chosen.value);
}

/** From a command, which leaves the focus where it was. */
export async function changeOption(chat: Chat, category: 'mode' | 'model', views: ChatViews): Promise<void> {
  const option = await optionOf(chat, category);
  if (await views.hasFreeFocus(chat)) return pickOption(chat, option.id, views);
  const chosen = await choose(option);
  if (chosen?.value !== undefined) await chat.setOption(option.id, chosen.value);
}

export async function cycleMode(chat: Chat): Promise<void> {
  const { id, value, choices } = await optionOf(chat, 'mode');
  const next = choices[(choices.findIndex((choice) => choice.value === value) + 1) % choices.length];
  if (!next) return;
  vscode.window.setStatusBarMessage(plain(t('Mode: {0}', next.name)), 3000);
  await chat.setOption(id, next.value);
}

async function optionOf(chat: Chat, category: 'mode' | 'model'): Promise<ConfigOption> {
  if (chat.status.storage.elsewhere) throw new Error(t('This chat was opened in another window'));
  if (chat.status.options.current.length === 0) await chat.connect();
  const option = withChoices(chat.status.options).find((offered) => offered.category === category);
  if (option) return option;
  if (chat.status.conversation.phase !== 'idle' && !chat.link.sessionId)
    throw new Error(t('The agent is not ready. Open the chat to see why.'));
  throw new Error(category === 'mode' ? t('This agent offers no modes.') : t('This agent offers no choice of model.'));
}

async function choose(option: ConfigOption): Promise<Item | undefined> {
  const items = option.choices.flatMap(({ value, name, description, group }, index): Item[] => [
    ...(group && group !== option.choices[index - 1]?.group
      ? [{ label: plain(group), kind: vscode.QuickPickItemKind.Separator }]
      : []),
    {
      value,
      label: plain(name),
      description: description && plain(description),
      iconPath: new vscode.ThemeIcon(value === option.value ? 'check' : 'blank'),
    },
  ]);

  const pick = vscode.window.createQuickPick<Item>();
  pick.title = plain(option.name);
  pick.placeholder = option.note ?? t('Type to filter');
  pick.matchOnDescription = true;
  pick.items = items;
  pick.activeItems = items.filter(({ value }) => value === option.value);
  const chosen = await new Promise<Item | undefined>((resolve) => {
    pick.onDidAccept(() => resolve(pick.selectedItems[0]));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  pick.dispose();
  return chosen;
}
