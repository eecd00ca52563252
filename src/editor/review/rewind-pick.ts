import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { RewindPreview, Selected } from '../../chat/changes/changes';
import type { Chat } from '../../chat/chat';
import { EDITS, type Part, type PendingFile } from '../../review/pending/pending-file';
import { plain } from '../ui/plain';
import { pathOf, shareOf } from './labels';

type Item = vscode.QuickPickItem & { file?: Selected };

/** Asks to which message, and what is to go back. */
export async function pickRewind(
  chat: Chat,
): Promise<{ promptId: string; files: boolean; conversation: boolean } | undefined> {
  const messages = chat.rewinds.standing.map(({ id, text, attachments }) => ({
    id,
    label: plain(text || (attachments[0]?.label ?? '')),
  }));
  if (messages.length === 0) throw new Error(t('This chat has no message to go back to.'));
  const title = t('Rewind');
  const message = await vscode.window.showQuickPick(messages, {
    title,
    placeHolder: t('Go back to before which message?'),
  });
  if (!message) return undefined;
  const ways = [
    {
      label: t('Files and Conversation'),
      detail: t('The files go back, and the agent forgets the later turns.'),
      files: true,
      conversation: true,
    },
    {
      label: t('Files Only'),
      detail: t('The agent remembers the later turns, and is told what was restored.'),
      files: true,
      conversation: false,
    },
    {
      label: t('Conversation Only'),
      detail: t('The agent forgets the later turns. The files stay as they are.'),
      files: false,
      conversation: true,
    },
  ];
  const way = await vscode.window.showQuickPick(ways, { title, placeHolder: message.label });
  return way && { promptId: message.id, files: way.files, conversation: way.conversation };
}

/** Shows what a rewind would do. Resolves to the files that the user leaves ticked, or undefined if they back out. */
export async function pickFilesToRewind(
  chat: Chat,
  { files, refused, headMoved }: RewindPreview,
): Promise<Selected[] | undefined> {
  const section = (label: string, items: Item[]): Item[] =>
    items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
  const itemsOf = (isWanted: (part: Part) => boolean): Item[] =>
    files.flatMap((file) => file.parts.filter(isWanted).map((part) => toItem(chat, file, part)));
  const agents = itemsOf(({ source }) => source === EDITS);
  const commands = itemsOf(({ author }) => author === 'command');
  const others = itemsOf(({ author }) => author !== 'edit' && author !== 'command');
  const stuck = refused.map(({ path, reason }) => ({
    label: plain(path),
    description: plain(reason),
    iconPath: new vscode.ThemeIcon('warning'),
  }));

  const pick = vscode.window.createQuickPick<Item>();
  pick.title = headMoved
    ? t('Rewind. HEAD has moved since: commits, branches and stashes stay as they are')
    : t('Rewind to Before This Message');
  pick.placeholder =
    files.length > 0
      ? t('The ticked files are restored. Press Enter to go on.')
      : t('No file will change. Press Enter to go on.');
  pick.canSelectMany = true;
  pick.items = [
    ...section(t('changed by the agent'), agents),
    ...section(t('changed while a command ran'), commands),
    ...section(t('may be yours'), others),
    ...section(t('cannot be restored'), stuck),
  ];
  // With another commit checked out, nothing is restored on a hasty Enter.
  pick.selectedItems = headMoved ? [] : agents;
  pick.onDidChangeSelection((selected) => {
    if (selected.some(({ file }) => !file)) pick.selectedItems = selected.filter(({ file }) => file);
  });
  const chosen = await new Promise<Selected[] | undefined>((resolve) => {
    pick.onDidAccept(() => resolve(pick.selectedItems.flatMap(({ file }) => file ?? [])));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  pick.dispose();
  return chosen;
}

function toItem(chat: Chat, file: PendingFile, { source, author }: Part): Item {
  const { path, parts } = file;
  const share = shareOf(chat.changes.journal, file, source);
  const created = parts.length > 1 ? t('will be deleted if all its rows are ticked') : t('will be deleted');
  const effect = { created, deleted: t('will come back'), modified: '' }[share.kind];
  const facts = [effect, author === 'mixed' && t('Mixed'), author === 'command' && chat.changes.commandOf(source)];
  const label = plain(pathOf(share));
  return { file: { path, sources: [source] }, label, description: plain(facts.filter(Boolean).join(' · ')) };
}
