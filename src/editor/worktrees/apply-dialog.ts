import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../chat/chat';
import type { Resolution } from '../../chat/worktrees/applier';
import type { Worktrees } from '../../chat/worktrees/worktrees';
import type { Worktree } from '../../checkout/worktrees/records';
import type { Arrival } from '../../review/worktrees/apply-plan';
import { withProgress } from '../review/progress';
import { shortened } from '../review/undo-dialogs';
import { plain } from '../ui/plain';

type Conflict = Arrival & { is: 'conflict' };

/** Resolves to the chat that has the change to review, if anything was written. */
export async function applyWorktree(worktrees: Worktrees, worktree: Worktree): Promise<Chat | undefined> {
  const { arrivals } = await withProgress(t('Comparing…'), () => worktrees.previewApply(worktree));
  const conflicts = arrivals.filter((arrival) => arrival.is === 'conflict');
  const resolution =
    conflicts.length > 0
      ? await askAbout(
          conflicts,
          arrivals.some(({ is }) => is === 'clean'),
        )
      : undefined;
  if (conflicts.length > 0 && !resolution) return undefined;
  if (resolution === 'show') {
    await showConflicts(worktree, conflicts);
    return undefined;
  }
  const { chat, left } = await withProgress(t('Applying…'), () => worktrees.apply(worktree, resolution));
  if (chat) return chat;
  const detail = shortened(left.map(({ path, reason }) => `${plain(path)}: ${reason}`)).join('\n');
  void (left.length > 0
    ? vscode.window.showWarningMessage(t('These were not applied, and stay in the worktree:'), { modal: true, detail })
    : vscode.window.showInformationMessage(t('This worktree has nothing that the project lacks.')));
  return undefined;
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
      title: t('Files that have changed both here and in the worktree: {0}', paths.length),
      placeHolder: t('Nothing has been written yet.'),
      ignoreFocusOut: true,
    },
  );
  return chosen && (chosen.way === 'show' ? 'show' : { paths, way: chosen.way });
}

async function showConflicts({ projectRoot, folder }: Worktree, conflicts: Conflict[]): Promise<void> {
  const rows = conflicts.map(({ path, live, theirs }) => {
    const [here, there] = [projectRoot, folder].map((root) => vscode.Uri.joinPath(vscode.Uri.file(root), path));
    return [here, live ? here : undefined, theirs ? there : undefined];
  });
  await vscode.commands.executeCommand('vscode.changes', t('Project ↔ Worktree'), rows);
}
