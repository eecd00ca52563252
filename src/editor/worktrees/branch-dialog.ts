import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Worktrees } from '../../chat/worktrees/worktrees';
import type { Worktree } from '../../checkout/worktrees/records';
import { carriedFiles, faultOfName, planBranch } from '../../review/worktrees/branch';
import { withProgress } from '../review/progress';
import { plain } from '../ui/plain';
import { acceptsItsCommit, chooseAbove, fileRows } from './file-pick';
import { saveAllIn } from './open-files';

const NAME_WORDS = 6;

/** `subject` is what the name and the message start as. */
export async function branchFromWorktree(worktrees: Worktrees, worktree: Worktree, subject: string): Promise<void> {
  await saveAllIn(worktree);
  const account = await withProgress(t('Comparing…'), () => worktrees.finishedAccountOf(worktree));
  const { trees, start, now, stranded, heldBack } = account;
  if (now === start) throw new Error(t('Nothing has been changed in this worktree.'));
  if (!(await acceptsItsCommit(account))) return;
  const title = t('Create Branch from Worktree');
  const name = await vscode.window.showInputBox({
    title,
    prompt: t('The name of the new branch'),
    value: (subject.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).slice(0, NAME_WORDS).join('-'),
    ignoreFocusOut: true,
    validateInput: (text) => faultOfName(trees, text.trim()),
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
  const carried = [...(await carriedFiles(account)).keys()];
  const needed = (await planBranch(account, [])).entangled;
  const own =
    carried.length + needed.length > 0 ? await pickOwnWork([...new Set([...needed, ...carried])], needed) : [];
  if (!own) return;
  const { files, withSetUp } = await planBranch(account, own);
  const noteOn = (path: string): string | undefined =>
    own.includes(path)
      ? t('with your uncommitted work')
      : withSetUp.includes(path)
        ? t("with the set-up's changes")
        : undefined;
  const parent = await trees.line(['log', '-1', '--no-show-signature', '--format=%h %s', account.commit, '--']);
  const choice = {
    label: t('Create the Branch {0}', plain(name.trim())),
    detail: t('One commit on top of {0}', plain(parent)),
  };
  const rows = [
    ...fileRows(
      t('in the commit'),
      files.map((path) => ({ path, reason: noteOn(path) })),
    ),
    ...fileRows(t('left out'), [...stranded, ...heldBack]),
  ];
  if (!(await chooseAbove(title, [choice], rows))) return;
  await withProgress(t('Creating the branch…'), () =>
    worktrees.createBranch(worktree, { name: name.trim(), message, own }, account),
  );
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
