import { t } from '@vscode/l10n';
import type { Log } from '../base/log';
import { errorMessage } from '../base/text';
import type { Chat } from './chat';
import { isUndecided } from './requests/unsent-input';

/** Closes what a chat left open when its window went away. Nothing starts again until the user says so. */
export function recover({ timeline, changes, unsent }: Chat, log: Log): void {
  changes.recover().catch((error: unknown) => log.warn(errorMessage(error)));
  const { state, status } = timeline;
  const promptRow = status.promptId === null ? -1 : state.rowOf(status.promptId);
  for (const entry of state.undeferred()) {
    if (entry.kind === 'tool' && entry.status === 'running') timeline.put({ ...entry, status: 'unknown' });
  }
  unsent.sweep();
  if (status.queue.length > 0) timeline.patch({ queueHeld: true });
  if (status.promptId === null) return;

  for (const entry of promptRow < 0 ? [] : state.range(promptRow).entries) {
    if (isUndecided(entry)) timeline.put({ ...entry, status: 'cancelled' });
  }
  const text = t('This turn was cut off before it finished.');
  timeline.patch({ promptId: null, retryId: timeline.notice({ level: 'warning', text, promptId: status.promptId }) });
}
