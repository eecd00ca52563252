import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { ChangedFile, RewindingUser, RewindPreview, RewindRequest, Share } from '../../api/review';
import { EDITS, type LostRow, type Selected } from '../../model/changes';
import { plain } from '../ui/plain';
import { pathOf } from './labels';

type Item = vscode.QuickPickItem & { file?: Selected; lost?: LostRow };

/** Asks to which message, and what is to go back. */
export async function pickRewind(targets: { id: string; label: string }[]): Promise<RewindRequest | undefined> {
  const messages = targets.map(({ id, label }) => ({ id, label: plain(label) }));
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

/** Shows what a rewind would do. Resolves to what the user has ticked, or undefined if they back out. */
export async function pickFiles({
  files,
  lost,
  refused,
  entangled,
  headMoved,
}: RewindPreview): ReturnType<RewindingUser['choose']> {
  const section = (label: string, items: Item[]): Item[] =>
    items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
  // A file that goes back whole needs no other row, unless it has changed since.
  const whole = new Set(lost.flatMap(({ path, isNewer }) => (isNewer ? [] : path)));
  const itemsOf = (isWanted: (share: Share) => boolean): Item[] =>
    files
      .filter(({ path }) => !whole.has(path))
      .flatMap((file) => file.shares.filter(isWanted).map((share) => toItem(file, share)));
  const obstacles = new Map(entangled.map(({ path, reason }) => [path, reason]));
  const agents = itemsOf(({ source }) => source === EDITS).map((item) => {
    const obstacle = obstacles.get(item.file?.path ?? '');
    return obstacle ? { ...item, detail: plain(obstacle) } : item;
  });
  const losses = lost.map((row): Item => ({
    lost: row,
    label: plain(row.path),
    description: row.isNewer ? t('has changed since; ticking it replaces what is newer') : t('will come back'),
  }));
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
    files.length + lost.length > 0
      ? t('The ticked files are restored. Press Enter to go on.')
      : t('No file will change. Press Enter to go on.');
  pick.canSelectMany = true;
  pick.items = [
    ...section(t('changed by the agent'), agents),
    ...section(
      t('lost uncommitted work'),
      losses.filter((item) => !item.lost?.isIgnored),
    ),
    ...section(t('changed while a command ran'), commands),
    ...section(t('may be yours'), others),
    ...section(
      t('ignored by git'),
      losses.filter((item) => item.lost?.isIgnored),
    ),
    ...section(t('cannot be restored'), stuck),
  ];
  // With another commit checked out, nothing is restored on a hasty Enter.
  pick.selectedItems = headMoved
    ? []
    : [...agents.filter(({ detail }) => !detail), ...losses.filter((item) => item.lost && isTicked(item.lost))];
  pick.onDidChangeSelection((selected) => {
    const possible = selected.filter((item) => item.file ?? item.lost);
    if (possible.length < selected.length) pick.selectedItems = possible;
  });
  const chosen = await new Promise<readonly Item[] | undefined>((resolve) => {
    pick.onDidAccept(() => resolve(pick.selectedItems));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  pick.dispose();
  return (
    chosen && { files: chosen.flatMap((item) => item.file ?? []), lost: chosen.flatMap((item) => item.lost ?? []) }
  );
}

/** An ignored file that was rewritten may be a running program's, such as a database. */
function isTicked({ isNewer, isIgnored, isDeleted }: LostRow): boolean {
  return !isNewer && (isDeleted || !isIgnored);
}

function toItem({ path, shares }: ChangedFile, share: Share): Item {
  const { source, author } = share;
  const created = shares.length > 1 ? t('will be deleted if all its rows are ticked') : t('will be deleted');
  const effect = { created, deleted: t('will come back'), modified: '' }[share.kind];
  const facts = [effect, author === 'mixed' && t('Mixed'), share.label];
  const label = plain(pathOf(share));
  return { file: { path, sources: [source] }, label, description: plain(facts.filter(Boolean).join(' · ')) };
}
