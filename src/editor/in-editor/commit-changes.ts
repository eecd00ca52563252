import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../api/conversation';
import type { CommitDraft, CommitRequest, InEditor } from '../../api/in-editor';
import { explainGit, GitFailure } from '../../files/git-failures';
import { filesLabel } from '../../model/labels/labels';
import { titleOf } from '../../model/status/summary';
import { plainOutput } from '../../model/text/terminal-output';
import { waiting, withStop } from '../review/progress';
import { takesCommands } from '../review/to-commit';
import { shortened } from '../review/undo-dialogs';
import { plain } from '../ui/plain';
import { askForBranchName, type CommitMessages } from './commit-messages';

let hookOutput: vscode.OutputChannel | undefined;

export async function commitChanges(inEditor: InEditor, messages: CommitMessages, chat: Chat): Promise<void> {
  const draft = await inEditor.prepareCommit(chat, { wait: waiting(t('Staging…')), takesCommands });
  if (!draft) return;
  const { files, staged, refused } = draft;
  const leftOut = refused.map(({ path, reason }) => `${path}: ${reason}`);
  if (files.length === 0) {
    const detail = shortened(leftOut.map((line) => plain(line, 300))).join('\n');
    void vscode.window.showInformationMessage(t('This chat has nothing to commit.'), { modal: detail !== '', detail });
    return;
  }
  const section = (title: string, rows: string[]): string[] =>
    rows.length > 0 ? [title, ...rows.map((row) => `  ${row}`), ''] : [];
  const notes = [
    ...section(
      t("This chat's lines in:"),
      files.map(({ status, path }) => `${status} ${path}`),
    ),
    ...section(t('Left out:'), leftOut),
    ...section(t('Other staged work, which goes in only if you choose so:'), staged),
  ];
  const button = draft.isOnDefaultBranch || staged.length > 0 ? t('Commit…') : t('Commit');
  const text = {
    id: chat.id,
    draft: (stop: AbortSignal) => draft.draftMessage(stop),
    fallback: titleOf(chat.status.identity),
    notes,
    renew: () => commitChanges(inEditor, messages, chat),
  };
  await messages.edit(text, button, async (message) => {
    const choices = await choose(draft, message);
    return choices !== undefined && commit(draft, { message, ...choices, ...signing(chat) });
  });
}

async function choose(
  draft: CommitDraft,
  message: string,
): Promise<Pick<CommitRequest, 'takesStaged' | 'newBranch'> | undefined> {
  const { staged, branch, isOnDefaultBranch } = draft;
  const title = t("Commit Chat's Changes");
  /** Whether the second is chosen. */
  const either = async (placeHolder: string, ...rows: vscode.QuickPickItem[]): Promise<boolean | undefined> => {
    const chosen = await vscode.window.showQuickPick(rows, { title, placeHolder, ignoreFocusOut: true });
    return chosen && chosen === rows[1];
  };
  const takesStaged =
    staged.length > 0 &&
    (await either(
      t('Other work is staged in {0}.', filesLabel(staged.length)),
      { label: t("Only This Chat's Changes"), description: t('The rest stays staged') },
      { label: t('Include the Other Staged Work'), description: plain(staged.join(', ')) },
    ));
  if (takesStaged === undefined) return undefined;
  const staysHere =
    !isOnDefaultBranch ||
    (await either(
      t('{0} is the default branch.', plain(branch)),
      { label: t('Commit to a New Branch…') },
      { label: t('Commit to {0}', plain(branch)) },
    ));
  if (staysHere !== false) return staysHere && { takesStaged };
  const newBranch = await askForBranchName(title, message, (name) => draft.faultOfName(name));
  return newBranch === undefined ? undefined : { takesStaged, newBranch };
}

/** As the editor's own Commit does. */
function signing({ status }: Chat): Pick<CommitRequest, 'signs' | 'signsOff'> {
  const settings = vscode.workspace.getConfiguration('git', vscode.Uri.file(status.identity.folder ?? ''));
  return { signs: settings.get('enableCommitSigning') === true, signsOff: settings.get('alwaysSignOff') === true };
}

async function commit(draft: CommitDraft, request: CommitRequest): Promise<boolean> {
  try {
    const id = await withStop(t('Committing…'), (stop) => draft.commit(request, stop));
    const branch = request.newBranch ?? draft.branch;
    void vscode.window.showInformationMessage(
      branch ? t('Committed {0} to {1}.', id, plain(branch)) : t('Committed {0}.', id),
    );
    return true;
  } catch (error) {
    if (error instanceof Error && error.name === 'AbortError') {
      void vscode.window.showInformationMessage(t('Stopped. Nothing was committed.'));
      return false;
    }
    if (!(error instanceof GitFailure)) throw error;
    const output = plainOutput(explainGit(error)).trim() || t('It failed without an error message.');
    hookOutput ??= vscode.window.createOutputChannel(t('Cursor ACP Commit'));
    hookOutput.replace(`${output}\n`);
    hookOutput.show(true);
    void vscode.window.showErrorMessage(
      t(
        'Git or a hook refused the commit, and your message is still open. {0}',
        plain(output.split('\n').at(-1) ?? '', 300),
      ),
    );
    return false;
  }
}
