import { t } from '@vscode/l10n';
import pMap from 'p-map';
import * as vscode from 'vscode';
import type { RemovalCost, Worktree, Worktrees } from '../../api/worktrees';
import { existsSync } from '../../base/fs';
import { filesLabel } from '../../model/labels/labels';
import { withProgress } from '../review/progress';
import { shortened } from '../review/undo-dialogs';
import { plain } from '../ui/plain';
import { closeTabsIn, saveAllIn } from './open-files';

const FILES_FOR_EACH = 5;

export async function removeWorktrees(worktrees: Worktrees, some: Worktree[]): Promise<void> {
  for (const worktree of some) await saveAllIn(worktree);
  const look = async (worktree: Worktree): Promise<[Worktree, RemovalCost]> => [
    worktree,
    await worktrees.removalCostOf(worktree),
  ];
  const all = await withProgress(t('Comparing…'), () => pMap(some, look, { concurrency: 2 }));
  const detail = [
    ...all.map(([{ label }, removalCost]) => [plain(label), ...sentencesOf(removalCost)].join('\n')),
    ...(some.some(({ path }) => existsSync(path))
      ? [t('The folder is deleted for good, with the files in it that git ignores. Its chats stay in the history.')]
      : []),
  ].join('\n\n');
  const question = some.length === 1 ? t('Remove this worktree?') : t('Remove these {0} worktrees?', some.length);
  const losesWork = all.some(
    ([, one]) =>
      one.problem ??
      (one.isWorking ||
        one.commits + one.stranded.length > 0 ||
        (one.unapplied.length + one.takenBack.length > 0 && !one.branch)),
  );
  const remove = { title: losesWork ? t('Remove and Lose the Work') : t('Remove') };
  // The first button is the one that Enter presses.
  const buttons = losesWork ? [{ title: t('Keep') }, remove] : [remove];
  if ((await vscode.window.showWarningMessage(question, { modal: true, detail }, ...buttons)) !== remove) return;
  await withProgress(t('Removing…'), async () => {
    for (const [worktree, removalCost] of all) {
      await worktrees.remove(worktree, removalCost);
      await closeTabsIn(worktree);
    }
  });
}

function sentencesOf({
  unapplied,
  stranded,
  takenBack,
  ignored,
  commits,
  branch,
  tree,
  isWorking,
  problem,
}: RemovalCost): string[] {
  if (problem !== undefined) return [t('Its contents could not be read: {0}', plain(problem))];
  const rest = unapplied.filter((path) => !stranded.includes(path));
  const names = (paths: string[]): string =>
    shortened(
      paths.map((path) => plain(path)),
      FILES_FOR_EACH,
    ).join(', ');
  return [
    isWorking && t('Its agent is still working, and will be stopped.'),
    tree === undefined && t('Its folder is gone already.'),
    stranded.length > 0 && t('Only here, and to be copied by hand: {0}', names(stranded)),
    rest.length > 0 && t('{0} not applied: {1}', filesLabel(rest.length), names(rest)),
    takenBack.length > 0 && t('Applied, but undone or changed in the project since: {0}', names(takenBack)),
    tree !== undefined &&
      unapplied.length + takenBack.length + ignored.length === 0 &&
      t('The project already has all of its changes.'),
    ignored.length > 0 && t('Made there, and ignored by git: {0}', names(ignored)),
    branch !== undefined && t('The branch {0} was created from it.', plain(branch)),
    commits > 0 && (commits === 1 ? t('1 commit is on no branch.') : t('{0} commits are on no branch.', commits)),
  ].filter((sentence) => sentence !== false);
}
