import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Chat } from '../../chat/chat';
import type { Core } from '../../core';
import { isBusy, projectOf } from '../../model/status';
import type { Mentions } from '../context/mentions';

/** Asks for a command, and has the agent go on until it passes. Resolves to whether the run has begun. */
export async function runUntilPassing(chat: Chat, { checkCommands }: Core, mentions: Mentions): Promise<boolean> {
  const { storage, conversation, identity } = chat.status;
  const project = projectOf(identity);
  if (storage.elsewhere) throw new Error(t('This chat was opened in another window'));
  if (isBusy(conversation)) throw new Error(t('The agent is still working. Stop it, or wait for the turn to end.'));
  if (project === null || !chat.trustedFolder) throw new Error(t("This chat's folder is not open"));
  const typed = await vscode.window.showInputBox({
    title: t('Run Until Passing'),
    prompt: t(
      'This command will run after every turn, again and again, without asking. The agent can edit what it runs.',
    ),
    placeHolder: t('For example: {0}', 'npm test'),
    value: await checkCommands.of(project),
    ignoreFocusOut: true,
  });
  const command = typed?.trim();
  if (!command) return false;
  if (chat.timeline.mask.text(command) === command) await checkCommands.remember(project, command);
  chat.runs.start(command, await mentions.implied(chat, chat.status.draft));
  return true;
}
