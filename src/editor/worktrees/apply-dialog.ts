import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../api/conversation';
import type { ApplyPreview, ConflictWay, Worktree, Worktrees } from '../../api/worktrees';
import { withProgress } from '../review/progress';
import { shortened } from '../review/undo-dialogs';
import { plain } from '../ui/plain';
import { acceptsItsCommit, chooseAbove, fileRows, leftOutRows } from './file-pick';
import { saveAllIn } from './open-files';
import type { TreeDocuments } from './tree-documents';

type Way = ConflictWay | 'show';

/** Resolves to the chat that has the change to review, if anything was written. */
export async function applyWorktree(
  worktrees: Worktrees,
  worktree: Worktree,
  documents: TreeDocuments,
): Promise<Chat | undefined> {
  const compare = async (again: boolean): Promise<ApplyPreview> => {
    await saveAllIn(worktree);
    return withProgress(t('Comparing…'), () => worktrees.previewApply(worktree, again));
  };
  let preview = await compare(false);
  const again = preview.clean.length + preview.conflicts.length === 0;
  if (again && !(await wantsItAgain(preview))) return undefined;
  const undoesRivals = preview.rivals.length > 0 && (await wantsUndone(preview.rivals));
  if (undoesRivals === undefined) return undefined;
  if (undoesRivals) await withProgress(t('Undoing…'), () => preview.undoRivals());
  if (again || undoesRivals) preview = await compare(again);
  const state = undoesRivals
    ? t('The other attempt is undone. Nothing of this one has been written yet.')
    : t('Nothing has been written yet.');
  let way = await askHow(preview, state);
  while (way === 'show') {
    await documents.openPreview(worktree, preview.conflicts.length > 0 ? preview.conflicts : preview.clean);
    // A pick would cover them. The files may change while they are read, so all is compared again.
    if (!(await vscode.window.showWarningMessage(state, t('Choose How to Apply…')))) return undefined;
    preview = await compare(again);
    way = await askHow(preview, state);
  }
  const chosen = way;
  return chosen && (await acceptsItsCommit(preview))
    ? withProgress(t('Applying…'), () => preview.apply(chosen))
    : undefined;
}

/** Says why there is nothing to apply. */
async function wantsItAgain({ left, ignored, takenBack }: ApplyPreview): Promise<boolean> {
  const names = (paths: string[]): string => shortened(paths.map((path) => plain(path))).join(', ');
  const reasons = left.map(({ path, reason }) => `${plain(path)}: ${reason}`);
  const detail = [
    takenBack.length > 0 && t('Applied, but undone or changed in the project since: {0}', names(takenBack)),
    left.length > 0 && [t('Not applied, and still in the worktree:'), ...shortened(reasons)].join('\n'),
    ignored.length > 0 && t('Made there, and ignored by git: {0}', names(ignored)),
  ]
    .filter(Boolean)
    .join('\n\n');
  if (!detail) {
    void vscode.window.showInformationMessage(t('This worktree has nothing new for the project.'));
    return false;
  }
  const choices = takenBack.length > 0 ? [t('Apply Again')] : [];
  return (
    (await vscode.window.showInformationMessage(t('Nothing new to apply'), { modal: true, detail }, ...choices)) !==
    undefined
  );
}

/** Undefined if the user backs out. */
async function wantsUndone(rivals: string[]): Promise<boolean | undefined> {
  const question = t('The attempt by {0} is already applied to the project.', plain(rivals.join(', ')));
  const detail = t('Undo it first, or the two will be mixed. Your own edits stay either way.');
  const choices = [
    { title: t('Undo It First'), undoes: true },
    { title: t('Keep Both'), undoes: false },
  ];
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, ...choices))?.undoes;
}

async function askHow(preview: ApplyPreview, state: string): Promise<Way | undefined> {
  const { clean, conflicts, canMark } = preview;
  const choice = (way: Way, label: string, description?: string): vscode.QuickPickItem & { way: Way } => ({
    way,
    label,
    description,
  });
  const choices =
    conflicts.length === 0
      ? [
          choice(
            'skip',
            clean.length === 1 ? t('Apply 1 File') : t('Apply {0} Files', clean.length),
            t('You can keep or undo it afterwards.'),
          ),
          choice('show', t('Show the Changes')),
        ]
      : [
          choice('show', t('Show the Conflicts')),
          clean.length > 0 &&
            choice(
              'skip',
              t('Apply the Other Files'),
              t('The files in conflict stay as they are, and can be applied later.'),
            ),
          canMark &&
            choice(
              'mark',
              t('Apply with Conflict Markers'),
              t('Text files get both versions of the lines, for you to resolve.'),
            ),
          choice(
            'overwrite',
            t("Use the Worktree's Versions"),
            t('They replace yours in these files. Undo brings yours back.'),
          ),
        ].filter((one) => one !== false);
  const files = [
    ...fileRows(t('in conflict with your work'), conflicts),
    ...fileRows(t('to apply'), clean),
    ...leftOutRows(preview),
  ];
  return (await chooseAbove(t('Apply Worktree Changes'), choices, files, state))?.way;
}
