import { setTimeout as delay } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Waiting } from '../../api/review';

const QUICK_MS = 500;

/** Shows a notification for a task that turns out to take long. The task reports the share of it that is done. */
export async function withProgress<T>(title: string, task: (show: (share: number) => void) => Promise<T>): Promise<T> {
  let progress: vscode.Progress<{ increment: number }> | undefined;
  let shown = 0;
  const result = task((share) => {
    const percent = Math.floor(100 * share);
    if (!progress || percent <= shown) return;
    progress.report({ increment: percent - shown });
    shown = percent;
  });
  const ended = Promise.allSettled([result]);
  if (!(await Promise.race([ended, delay(QUICK_MS, false)]))) {
    void vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title }, (given) => {
      progress = given;
      return ended;
    });
  }
  return result;
}

/** For a task that is known to take long, and that the user can stop. */
export function withStop<T>(title: string, task: (stop: AbortSignal) => Promise<T>): Thenable<T> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, (_, token) => {
    const stopper = new AbortController();
    token.onCancellationRequested(() => stopper.abort());
    return task(stopper.signal);
  });
}

/** `writing` is what to call the step that writes. */
export function waiting(writing: string): Waiting {
  return (step, task) => withProgress(step === 'writing' ? writing : t('Looking at the files…'), task);
}
