import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat, Conversations } from '../../api/conversation';
import { withChoices, type ConfigOption } from '../../model/status/status';
import { plain } from '../ui/plain';
import type { ChatViews } from './chat-views';

type Item = vscode.QuickPickItem & { value?: string };

/** Lets the user choose a mode, a model or any other of the agent's options. */
export async function pickOption(chats: Conversations, chat: Chat, id: string, views: ChatViews): Promise<void> {
  const option = withChoices(chat.status.options).find((offered) => offered.id === id);
  if (option?.isSwitch) return chats.act(chat, { type: 'setOption', id, value: String(option.value !== 'true') });
  const chosen = option && (await views.borrowFocus(chat, () => choose(option)));
  if (chosen?.value !== undefined) await chats.act(chat, { type: 'setOption', id, value: chosen.value });
}

/** From a command, which leaves the focus where it was. */
export async function changeOption(
  chats: Conversations,
  chat: Chat,
  category: 'mode' | 'model',
  views: ChatViews,
): Promise<void> {
  const option = await chats.optionOf(chat, category);
  if (await views.hasFreeFocus(chat)) return pickOption(chats, chat, option.id, views);
  const chosen = await choose(option);
  if (chosen?.value !== undefined) await chats.act(chat, { type: 'setOption', id: option.id, value: chosen.value });
}

export async function cycleMode(chats: Conversations, chat: Chat): Promise<void> {
  const { id, value, choices } = await chats.optionOf(chat, 'mode');
  const next = choices[(choices.findIndex((choice) => choice.value === value) + 1) % choices.length];
  if (!next) return;
  vscode.window.setStatusBarMessage(plain(t('Mode: {0}', next.name)), 3000);
  await chats.act(chat, { type: 'setOption', id, value: next.value });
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
