import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { Blocked, Failure } from '../agent/problems';
import type { Log } from '../model/log';
import { errorMessage } from '../model/text';
import { plain } from './plain';

/** Runs something that the user asked for, so that it cannot fail in silence. */
export async function reportingErrors(log: Log, task: () => unknown): Promise<void> {
  try {
    await task();
  } catch (error) {
    log.error((error instanceof Error && error.stack) || errorMessage(error));
    void vscode.window.showErrorMessage(plain(explain(error), 500));
  }
}

export function explain(error: unknown): string {
  if (error instanceof Blocked) return t('The agent is not ready. Open a new chat to see why.');
  return [errorMessage(error), error instanceof Failure && error.detail?.replace(/\s+/g, ' ')]
    .filter(Boolean)
    .join(' ');
}
