import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../chat/chat';
import { leftBehind, type Resolution, type Unapplied } from '../../chat/worktrees/applier';
import type { Worktrees } from '../../chat/worktrees/worktrees';
import type { Worktree } from '../../checkout/worktrees/records';
import { withProgress } from '../review/progress';
import { shortened } from '../review/undo-dialogs';
import { plain } from '../ui/plain';
import { acceptsItsCommit, chooseAbove, fileRows } from './file-pick';
import { saveAllIn } from './open-files';
import type { TreeDocuments } from './tree-documents';

type Way = Resolution['way'] | 'show';

/** Resolves to the chat that has the change to review, if anything was written. */
export async function applyWorktree(
  worktrees: Worktrees,
  worktree: Worktree,
  documents: TreeDocuments,
): Promise<Chat | undefined> {
  await saveAllIn(worktree);
  const compare = (): Promise<Unapplied> => withProgress(t('Comparing…'), () => worktrees.previewApply(worktree));
  let preview = await compare();
  if (!hasNews(preview)) {
    if (!(await wantsItAgain(preview))) return undefined;
    await worktrees.forgetApplied(worktree);
    return applyWorktree(worktrees, worktree, documents);
  }
  const rivals = await worktrees.appliedRivalsOf(worktree);
  const undoesRivals = rivals.length > 0 && (await wantsUndone(rivals));
  if (undoesRivals === undefined) return undefined;
  if (undoesRivals) {
    await withProgress(t('Undoing…'), () => worktrees.undoRivalsOf(worktree));
    preview = await compare();
  }
  let way = await askHow(preview);
  while (way === 'show') {
    const writable = preview.arrivals.filter((arrival) => arrival.is !== 'stuck');
    const conflicts = writable.filter(({ is }) => is === 'conflict');
    await documents.openPreview(worktree, conflicts.length > 0 ? conflicts : writable);
    // A pick would cover them. The files may change while they are read, so all is compared again.
    if (!(await vscode.window.showWarningMessage(t('Nothing has been written yet.'), t('Choose How to Apply…'))))
      return undefined;
    await saveAllIn(worktree);
    preview = await compare();
    way = await askHow(preview);
  }
  if (!way || !(await acceptsItsCommit(preview.account))) return undefined;
  const resolution = { way, paths: preview.arrivals.flatMap(({ is, path }) => (is === 'conflict' ? path : [])) };
  return (await withProgress(t('Applying…'), () => worktrees.apply(worktree, resolution, preview.account))).chat;
}

function hasNews({ arrivals }: Unapplied): boolean {
  return arrivals.some(({ is }) => is !== 'stuck');
}

/** Says why there is nothing to apply. */
async function wantsItAgain({ account, arrivals, takenBack }: Unapplied): Promise<boolean> {
  const names = (paths: string[]): string => shortened(paths.map((path) => plain(path))).join(', ');
  const left = leftBehind(account, arrivals).map(({ path, reason }) => `${plain(path)}: ${reason}`);
  const detail = [
    takenBack.length > 0 && t('Applied, but undone or changed in the project since: {0}', names(takenBack)),
    left.length > 0 && [t('These were not applied, and stay in the worktree:'), ...shortened(left)].join('\n'),
    account.ignored.length > 0 && t('Made there and ignored by git: {0}', names(account.ignored)),
  ]
    .filter(Boolean)
    .join('\n\n');
  if (!detail) {
    void vscode.window.showInformationMessage(t('This worktree has nothing that the project lacks.'));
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
  const question = t('The project has the attempt of {0} already.', plain(rivals.join(', ')));
  const detail = t('Undo it first, or the two will be mixed. Your own edits stay either way.');
  const choices = [
    { title: t('Undo It First'), undoes: true },
    { title: t('Keep Both'), undoes: false },
  ];
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, ...choices))?.undoes;
}

async function askHow({ account, arrivals }: Unapplied): Promise<Way | undefined> {
  const clean = arrivals.filter((arrival) => arrival.is === 'clean');
  const conflicts = arrivals.filter((arrival) => arrival.is === 'conflict');
  const stuck = arrivals.filter(({ is }) => is === 'stuck');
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
            choice('skip', t('Apply the Other Files'), t('These stay as they are, and can be applied later.')),
          conflicts.some(({ marked }) => marked) &&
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
  const merged = new Set(
    await account.trees.changes(account.shared, account.commit).then((all) => all.map(({ path }) => path)),
  );
  const noteOn = ({ change, merged: content, hasSetUp }: (typeof clean)[number]): string =>
    [
      !content && t('deleted'),
      hasSetUp && t("with the set-up's changes"),
      merged.has(change.path) && t('with commits that the agent merged'),
    ]
      .filter(Boolean)
      .join(', ');
  const ignored = account.ignored.map((path) => ({ path, reason: t('Git ignores it.') }));
  const files = [
    ...fileRows(t('in conflict with your work'), conflicts),
    ...fileRows(
      t('to apply'),
      clean.map((one) => ({ path: one.path, reason: noteOn(one) })),
    ),
    ...fileRows(t('left out'), [...leftBehind(account, stuck), ...ignored]),
  ];
  return (await chooseAbove(t('Apply Worktree Changes'), choices, files))?.way;
}
