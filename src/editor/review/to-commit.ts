import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../api/conversation';
import type { Review } from '../../api/review';
import { isWithin } from '../../files/paths';
import { filesLabel } from '../../model/labels/labels';
import { gitRepositories, type GitRepository } from '../git-extension';
import { plain } from '../ui/plain';
import { waiting, withStop } from './progress';
import { shortened } from './undo-dialogs';

export async function stageChanges(review: Review, chat: Chat): Promise<void> {
  const outcome = await review.stage(chat, { wait: waiting(t('Staging…')), takesCommands });
  if (!outcome) return;
  const { done, refused } = outcome;
  if (done.length > 0) void vscode.commands.executeCommand('git.refresh').then(undefined, () => undefined);
  const summary =
    done.length + refused.length === 0
      ? t('This chat has nothing left to stage.')
      : chat.status.identity.projectRoot
        ? t("Staged {0} in this chat's worktree.", filesLabel(done.length))
        : t("Staged this chat's changes to {0}.", filesLabel(done.length));
  const detail = [t('Left out:'), ...shortened(refused.map(({ path, reason }) => `${plain(path)}: ${reason}`))].join(
    '\n',
  );
  void (refused.length > 0
    ? vscode.window.showWarningMessage(summary, { modal: true, detail })
    : vscode.window.showInformationMessage(summary));
}

export async function takesCommands(paths: string[]): Promise<boolean | undefined> {
  const detail = [
    t("Changed while the agent's commands ran:"),
    shortened(paths.map((path) => plain(path))).join(', '),
    t('A save from outside the editor at that moment would look the same.'),
  ].join('\n\n');
  const items: (vscode.MessageItem & { takesThem: boolean })[] = [
    { title: t('Stage Edits Only'), takesThem: false },
    { title: t('Stage Edits and Commands'), takesThem: true },
  ];
  return (
    await vscode.window.showWarningMessage(t('Stage what the commands changed too?'), { modal: true, detail }, ...items)
  )?.takesThem;
}

/** The title of Source Control passes its repository. */
export async function fillCommitMessage(review: Review, chat: Chat, from?: { rootUri?: vscode.Uri }): Promise<void> {
  const { agentName, folder } = chat.status.identity;
  const repository = await repositoryAt(from?.rootUri?.fsPath ?? folder ?? '');
  const message = await withStop(t('Writing a commit message…'), (stop) =>
    review.writeCommitMessage({ repository: repository.rootUri.fsPath, agentName }, stop),
  );
  if (message === undefined) return;
  const { inputBox } = repository;
  if (inputBox.value.trim()) {
    const [below, replace] = [t('Add Below'), t('Replace')];
    const chosen = await vscode.window.showWarningMessage(
      t('The message box already has text.'),
      { modal: true, detail: message },
      below,
      replace,
    );
    if (!chosen) return;
    inputBox.value = chosen === replace ? message : `${inputBox.value.trimEnd()}\n\n${message}`;
  } else {
    inputBox.value = message;
  }
  await vscode.commands.executeCommand('workbench.view.scm');
}

/** The innermost. */
async function repositoryAt(folder: string): Promise<GitRepository> {
  const [repository] = (await gitRepositories())
    .filter(({ rootUri }) => isWithin(rootUri.fsPath, folder))
    .sort((a, b) => b.rootUri.path.length - a.rootUri.path.length);
  if (!repository) throw new Error(t("Source Control shows no git repository for this chat's folder."));
  return repository;
}
