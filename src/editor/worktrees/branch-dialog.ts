import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Worktree, Worktrees } from '../../api/worktrees';
import { withProgress } from '../review/progress';
import { plain } from '../ui/plain';
import { acceptsItsCommit, chooseAbove, fileRows, leftOutRows } from './file-pick';
import { saveAllIn } from './open-files';

const NAME_WORDS = 6;

export async function branchFromWorktree(worktrees: Worktrees, worktree: Worktree): Promise<void> {
  await saveAllIn(worktree);
  const draft = await withProgress(t('Comparing…'), () => worktrees.prepareBranch(worktree));
  const { subject } = draft;
  if (!(await acceptsItsCommit(draft))) return;
  const title = t('Create Branch from Worktree');
  const name = await vscode.window.showInputBox({
    title,
    prompt: t('The name of the new branch'),
    value: (subject.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).slice(0, NAME_WORDS).join('-'),
    ignoreFocusOut: true,
    validateInput: (text) => draft.faultOfName(text.trim()),
  });
  if (name === undefined) return;
  const message = await vscode.window.showInputBox({
    title,
    prompt: t('The message of its commit'),
    value: subject,
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : t('A commit needs a message.')),
  });
  if (message === undefined) return;
  const own = draft.own.length > 0 ? await pickOwnWork(draft.own, draft.needed) : [];
  if (!own) return;
  const choice = {
    label: t('Create the Branch {0}', plain(name.trim())),
    detail: t('One commit on top of {0}', plain(draft.parent)),
  };
  const rows = [...fileRows(t('in the commit'), await draft.filesWith(own)), ...leftOutRows(draft)];
  if (!(await chooseAbove(title, [choice], rows))) return;
  await withProgress(t('Creating the branch…'), () => draft.create({ name: name.trim(), message, own }));
  void vscode.window.showInformationMessage(
    t('The branch {0} has the work. Push it to open a pull request.', plain(name)),
  );
}

async function pickOwnWork(paths: string[], needed: string[]): Promise<string[] | undefined> {
  const pick = vscode.window.createQuickPick<vscode.QuickPickItem & { path: string }>();
  pick.title = t('Your own uncommitted work went into the worktree too');
  pick.placeholder = t('Tick what is to go into the branch. The rest is left out.');
  pick.canSelectMany = true;
  pick.ignoreFocusOut = true;
  pick.items = paths.map((path) => ({
    path,
    label: plain(path),
    description: needed.includes(path) ? t("needed: the chat's work builds on it") : undefined,
  }));
  const chosen = await new Promise<string[] | undefined>((resolve) => {
    pick.onDidAccept(() => {
      const ticked = pick.selectedItems.map(({ path }) => path);
      if (needed.every((path) => ticked.includes(path))) resolve(ticked);
      else pick.title = t("The chat's work cannot do without the files marked as needed. Tick them, or press Escape");
    });
    pick.onDidHide(() => resolve(undefined));
    pick.show();
  });
  pick.dispose();
  return chosen;
}
