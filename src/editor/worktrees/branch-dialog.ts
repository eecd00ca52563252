import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { BranchDraft, Worktree, Worktrees } from '../../api/worktrees';
import { askForBranchName, type CommitMessages } from '../in-editor/commit-messages';
import { withProgress } from '../review/progress';
import { plain } from '../ui/plain';
import { acceptsItsCommit, chooseAbove, fileRows, leftOutRows } from './file-pick';
import { saveAllIn } from './open-files';

export async function branchFromWorktree(
  worktrees: Worktrees,
  messages: CommitMessages,
  worktree: Worktree,
): Promise<void> {
  await saveAllIn(worktree);
  const draft = await withProgress(t('Comparing…'), () => worktrees.prepareBranch(worktree));
  if (!(await acceptsItsCommit(draft))) return;
  const notes = [
    t('One commit on top of {0}', draft.parent),
    ...(await draft.filesWith(draft.needed)).map(({ path }) => `  ${path}`),
  ];
  const text = {
    id: worktree.id,
    draft: (stop: AbortSignal) => draft.draftMessage(stop),
    fallback: draft.subject,
    notes,
    renew: () => branchFromWorktree(worktrees, messages, worktree),
  };
  await messages.edit(text, t('Create Branch…'), (message) => create(draft, message));
}

async function create(draft: BranchDraft, message: string): Promise<boolean> {
  const title = t('Create Branch from Worktree');
  const name = await askForBranchName(title, message, (text) => draft.faultOfName(text));
  if (name === undefined) return false;
  const own = draft.own.length > 0 ? await pickOwnWork(draft.own, draft.needed) : [];
  if (!own) return false;
  const choice = {
    label: t('Create the Branch {0}', plain(name)),
    detail: t('One commit on top of {0}', plain(draft.parent)),
  };
  const rows = [...fileRows(t('in the commit'), await draft.filesWith(own)), ...leftOutRows(draft)];
  if (!(await chooseAbove(title, [choice], rows))) return false;
  await withProgress(t('Creating the branch…'), () => draft.create({ name, message, own }));
  void vscode.window.showInformationMessage(
    t('The branch {0} has the work. Push it to open a pull request.', plain(name)),
  );
  return true;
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
