import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../api/conversation';
import type { Features } from '../../api/features';
import type { ReviewRequest } from '../../api/in-editor';
import type { Candidate } from '../../api/worktrees';
import type { ChatViews } from '../chat-view/chat-views';
import { withStop } from '../review/progress';
import { offer } from '../ui/errors';
import { plain } from '../ui/plain';
import { heading } from '../ui/rows';

export async function reviewChanges(features: Features, views: ChatViews, chat: Chat): Promise<void> {
  const { inEditor, review, conversations, log } = features;
  const title = t('Review Changes');
  const { canCommit } = review.historyOf(chat);
  const scopes: (vscode.QuickPickItem & Pick<ReviewRequest, 'scope'>)[] = [
    { scope: 'chat', label: t("This Chat's Changes"), description: t('Not yet committed, kept or not') },
    { scope: 'uncommitted', label: t('Uncommitted Changes'), description: t("Yours and every chat's") },
    { scope: 'branch', label: t('Branch Changes'), description: t('Against its base') },
  ];
  const hasOwn = canCommit || review.changesOf(chat).files.size > 0;
  const what = await vscode.window.showQuickPick(scopes.slice(hasOwn ? 0 : 1), {
    title,
    placeHolder: t('What should be reviewed?'),
  });
  if (!what) return;
  const section = (name: string, some: Candidate[]): (vscode.QuickPickItem & { who?: Candidate })[] =>
    some.length > 0 ? [heading(plain(name)), ...some.map((who) => ({ label: plain(who.label), who }))] : [];
  const rows = inEditor
    .reviewersFor(chat)
    .then(({ models, agents }) => [
      ...section(chat.status.identity.agentName, models),
      ...section(t('agents'), agents),
    ]);
  const { who } = (await vscode.window.showQuickPick(rows, { title, placeHolder: t('Who should review it?') })) ?? {};
  if (!who) return;

  const result = await withStop(t('{0} is reviewing…', plain(who.label)), (stop) =>
    inEditor.review(chat, { ...who, scope: what.scope }, stop),
  );
  if (!result) return;
  const { summary, isRead, worst, reviewerId } = result;
  const reveal = async (id: string): Promise<void> => views.reveal(await conversations.load(id));
  if (!isRead) {
    offer(log, vscode.window.showErrorMessage(plain(summary, 500), t('Open as Chat')), () => reveal(reviewerId));
    return;
  }
  // The user has gone on working meanwhile, and keeps the keyboard.
  offer(log, vscode.window.showInformationMessage(plain(summary), t('Show')), async () => {
    await reveal(result.chat.id);
    const selection = worst && new vscode.Range(worst.line - 1, 0, worst.line - 1, 0);
    if (worst) await vscode.window.showTextDocument(vscode.Uri.file(worst.path), { selection });
  });
}
