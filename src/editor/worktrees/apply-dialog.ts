import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../chat/chat';
import type { Resolution } from '../../chat/worktrees/applier';
import type { Worktrees } from '../../chat/worktrees/worktrees';
import type { Worktree } from '../../checkout/worktrees/records';
import type { Conflict } from '../../review/worktrees/apply-plan';
import { withProgress } from '../review/progress';
import { shortened } from '../review/undo-dialogs';
import { plain } from '../ui/plain';
import { saveAllIn } from './open-files';
import type { TreeDocuments } from './tree-documents';

/** Resolves to the chat that has the change to review, if anything was written. */
export async function applyWorktree(
  worktrees: Worktrees,
  worktree: Worktree,
  documents: TreeDocuments,
): Promise<Chat | undefined> {
  await saveAllIn(worktree);
  const { arrivals, takenBack } = await withProgress(t('Comparing…'), () => worktrees.previewApply(worktree));
  if (takenBack.length > 0 && arrivals.every(({ is }) => is === 'stuck')) {
    const detail = t(
      'Applied, but undone or changed in the project since: {0}',
      shortened(takenBack.map((path) => plain(path))).join(', '),
    );
    if (
      !(await vscode.window.showInformationMessage(
        t('Nothing new to apply'),
        { modal: true, detail },
        t('Apply Again'),
      ))
    )
      return undefined;
    await worktrees.forgetApplied(worktree);
    return applyWorktree(worktrees, worktree, documents);
  }
  const conflicts = arrivals.filter((arrival) => arrival.is === 'conflict');
  const hasOthers = arrivals.some(({ is }) => is === 'clean');
  const resolution = conflicts.length > 0 ? await askAbout(conflicts, hasOthers) : undefined;
  if (conflicts.length > 0 && !resolution) return undefined;
  if (resolution === 'show') {
    await documents.openConflicts(worktree, conflicts);
    // A pick would cover them. The files may change while they are read, so all is compared again.
    const goesOn = await vscode.window.showWarningMessage(
      t('Nothing has been written yet.'),
      t('Choose How to Apply…'),
    );
    return goesOn ? applyWorktree(worktrees, worktree, documents) : undefined;
  }
  if (!(await acceptsItsCommit(worktrees, worktree))) return undefined;
  const { chat, left } = await withProgress(t('Applying…'), () => worktrees.apply(worktree, resolution));
  if (chat) return chat;
  const detail = shortened(left.map(({ path, reason }) => `${plain(path)}: ${reason}`)).join('\n');
  void (left.length > 0
    ? vscode.window.showWarningMessage(t('These were not applied, and stay in the worktree:'), { modal: true, detail })
    : vscode.window.showInformationMessage(t('This worktree has nothing that the project lacks.')));
  return undefined;
}

export async function acceptsItsCommit(worktrees: Worktrees, worktree: Worktree): Promise<boolean> {
  if (!(await worktrees.hasLeftBase(worktree))) return true;
  const detail = t(
    "All that differs from its start counts as the chat's work, so this may take out work that you have committed.",
  );
  const question = t('This worktree is no longer on the commit that it started from, or on a later one.');
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, t('Go On'))) !== undefined;
}

async function askAbout(conflicts: Conflict[], hasOthers: boolean): Promise<Resolution | 'show' | undefined> {
  const paths = conflicts.map(({ path }) => path);
  const choice = (
    label: string,
    detail: string,
    way: Resolution['way'] | 'show',
  ): vscode.QuickPickItem & { way: typeof way } => ({ label, detail, way });
  const choices = [
    choice(t('Show the Conflicts'), shortened(paths.map((path) => plain(path))).join(', '), 'show'),
    hasOthers && choice(t('Apply the Other Files'), t('These stay as they are, and can be applied later.'), 'skip'),
    conflicts.some(({ marked }) => marked) &&
      choice(
        t('Apply with Conflict Markers'),
        t('Text files get both versions of the lines, for you to resolve.'),
        'mark',
      ),
    choice(
      t("Use the Worktree's Versions"),
      t('They replace yours in these files. Undo brings yours back.'),
      'overwrite',
    ),
  ];
  const chosen = await vscode.window.showQuickPick(
    choices.filter((one) => one !== false),
    {
      title: t('Files in which the worktree conflicts with your work: {0}', paths.length),
      placeHolder: t('Nothing has been written yet.'),
      ignoreFocusOut: true,
    },
  );
  return chosen && (chosen.way === 'show' ? 'show' : { paths, way: chosen.way });
}
