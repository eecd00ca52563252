import * as vscode from 'vscode';
import { explain } from '../../base/failure';
import type { Log } from '../../base/log';
import { errorMessage } from '../../base/text';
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

/** Runs the action of a notification's button, if the user ever clicks it. */
export function offer(log: Log, shown: Thenable<string | undefined>, action: () => unknown): void {
  void shown.then((chosen) => (chosen ? reportingErrors(log, action) : undefined));
}
