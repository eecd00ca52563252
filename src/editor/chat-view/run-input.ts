import { t } from '@vscode/l10n';
import * as vscode from 'vscode';

/** Asks for the command of Run Until Passing. */
export async function askForCheck(last: string): Promise<string | undefined> {
  return vscode.window.showInputBox({
    title: t('Run Until Passing'),
    prompt: t(
      'This command will run after every turn, again and again, without asking. The agent can edit what it runs.',
    ),
    placeHolder: t('For example: {0}', 'npm test'),
    value: last,
    ignoreFocusOut: true,
  });
}
