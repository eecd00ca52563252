import * as vscode from 'vscode';
import { explain } from '../agent/problems';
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
