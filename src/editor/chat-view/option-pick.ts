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
  pick.placeholder = option.note;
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
