import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { RewindPreview } from '../../chat/changes/changes';
import type { RewoundFile } from '../../review/rewind';
import { plain } from '../ui/plain';

type Item = vscode.QuickPickItem & { file?: RewoundFile };

/** Shows what a rewind would do. Resolves to the files that the user leaves ticked, or undefined if they back out. */
export async function pickFilesToRewind({
  files,
  refused,
  headMoved,
}: RewindPreview): Promise<RewoundFile[] | undefined> {
  const section = (label: string, items: Item[]): Item[] =>
    items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
  const agents = files.filter(({ origin }) => origin === 'agent').map(toItem);
  const others = files.filter(({ origin }) => origin !== 'agent').map(toItem);
  const stuck = refused.map(({ path, reason }) => ({
    label: plain(path),
    description: plain(reason),
    iconPath: new vscode.ThemeIcon('warning'),
  }));

  const pick = vscode.window.createQuickPick<Item>();
  pick.title = headMoved
    ? t('Rewind. Warning: another commit is checked out now (HEAD has moved)')
    : t('Rewind to Before This Message');
  pick.placeholder =
    files.length > 0
      ? t('The ticked files are restored. Press Enter to go on.')
      : t('No file will change. Press Enter to go on.');
  pick.canSelectMany = true;
  pick.items = [
    ...section(t('changed by the agent'), agents),
    ...section(t('may be yours'), others),
    ...section(t('cannot be restored'), stuck),
  ];
  // With another commit checked out, nothing is restored on a hasty Enter.
  pick.selectedItems = headMoved ? [] : agents;
  pick.onDidChangeSelection((selected) => {
    if (selected.some(({ file }) => !file)) pick.selectedItems = selected.filter(({ file }) => file);
  });
  const chosen = await new Promise<RewoundFile[] | undefined>((resolve) => {
    pick.onDidAccept(() => resolve(pick.selectedItems.flatMap(({ file }) => file ?? [])));
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  pick.dispose();
  return chosen;
}

function toItem(file: RewoundFile): Item {
  const effect =
    file.changes[0]?.before.is === 'absent'
      ? t('will be deleted')
      : file.changes.at(-1)?.after.is === 'absent' && t('will come back');
  const description = [effect, file.origin === 'mixed' && t('Mixed')].filter(Boolean).join(' · ');
  return { file, label: plain(file.path), description };
}
