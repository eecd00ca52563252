import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Changes } from '../../api/review';
import { EDITS, type Refusal, type Selected, type Source } from '../../model/changes';
import { filesLabel } from '../../model/labels/labels';
import { plain } from '../ui/plain';
import { filesOf } from './changes-tree';
import { pathOf } from './labels';

const MAX_LISTED = 10;
const MAX_COMMANDS = 5;

/** What Undo All Changes is to take. The work of commands goes along only if the user chooses so. */
export async function askUndoAll(changes: Changes, alwaysAsks: boolean): Promise<Selected[] | undefined> {
  const selecting = (...sources: Source[]): Selected[] =>
    filesOf(changes, ...sources).map(({ path }) => ({ path, sources }));
  const [edits, commands] = [selecting(EDITS), changes.commands];
  if (commands.length === 0) {
    if (edits.length > 0) return !alwaysAsks || (await agreesToUndo(edits)) ? edits : undefined;
    void vscode.window.showInformationMessage(
      changes.files.size > 0
        ? t('The remaining changes may be yours. Undo them from the Changes view.')
        : t('There are no changes to undo.'),
    );
    return undefined;
  }

  const lines = commands.map(({ source, label }) => {
    const names = [...changes.files.values()].flatMap(({ shares }) =>
      shares.flatMap((share) => (share.source === source ? plain(pathOf(share)) : [])),
    );
    names.sort((a, b) => a.localeCompare(b));
    return `$ ${plain(label)}\n${shortened(names).join(', ')}`;
  });
  const detail = [
    t("Changed while the agent's commands ran:"),
    ...shortened(lines, MAX_COMMANDS),
    t('A save from outside the editor at that moment would look the same, and would be undone too.'),
  ].join('\n\n');
  // The first button is the one that Enter presses.
  const safe = edits.length > 0 ? { title: t('Undo Edits Only'), selected: edits } : { title: t('Leave Them') };
  const all = {
    title: edits.length > 0 ? t('Undo Edits and Commands') : t('Undo Commands'),
    selected: selecting(EDITS, ...commands.map(({ source }) => source)),
  };
  const items: (vscode.MessageItem & { selected?: Selected[] })[] = [safe, all];
  return (
    await vscode.window.showWarningMessage(t('Undo what the commands changed too?'), { modal: true, detail }, ...items)
  )?.selected;
}

async function agreesToUndo(files: Selected[]): Promise<boolean> {
  const question = t("Undo the agent's edits to {0}?", filesLabel(files.length));
  const detail = shortened(files.map(({ path }) => plain(path))).join('\n');
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, t('Undo All'))) !== undefined;
}

export async function agreesToPart(refused: Refusal[], count: number, goOn = t('Undo the Others')): Promise<boolean> {
  const question = t('{0} of the {1} files cannot be undone.', refused.length, count);
  const detail = shortened(refused.map(({ path, reason }) => `${plain(path)}: ${plain(reason)}`)).join('\n');
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, goOn)) !== undefined;
}

/** Resolves to the files that may be replaced, or to undefined if the user backs out. Enter replaces none. */
export async function askToOverwrite(newer: string[]): Promise<string[] | undefined> {
  const question =
    newer.length === 1
      ? t('{0} has changed since. Replace it with the version from before?', plain(newer[0] ?? ''))
      : t('{0} files have changed since. Replace them with the versions from before?', newer.length);
  const names = newer.length > 1 ? shortened(newer.map((path) => plain(path))).join('\n') : '';
  const detail = [names, t('What is replaced is kept, and Redo Undone Changes brings it back.')]
    .filter(Boolean)
    .join('\n\n');
  const items = [
    { title: t('Keep What Is Newer'), paths: [] },
    { title: t('Replace'), paths: newer },
  ];
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, ...items))?.paths;
}

export function shortened(items: string[], most = MAX_LISTED): string[] {
  return items.length > most ? [...items.slice(0, most), t('and {0} more', items.length - most)] : items;
}
