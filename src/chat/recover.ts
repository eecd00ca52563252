import { t } from '@vscode/l10n';
import { hasAgentActed, hasWorked } from '../model/status/summary';
import type { Notice } from '../model/transcript/entries';
import type { Chat } from './chat';
import { holdsMask } from './draft/restored';
import { isUndecided } from './requests/unsent-input';
import type { LeftOpen } from './store/format';

/** Closes what a chat left open when its window went away. Nothing starts again until the user says so. */
export function recover(chat: Chat, left: LeftOpen, damages: Notice[]): void {
  const { timeline, unsent, conversation } = chat;
  for (const entry of timeline.state.undeferred()) {
    if (entry.kind === 'tool' && entry.status === 'running')
      timeline.put({ ...entry, status: left.awaitedIds.includes(entry.id) ? 'cancelled' : 'unknown' });
  }
  unsent.sweep();

  const noticeId = left.promptId === null ? left.retryId : closeTurn(chat, left.promptId, left.phase);
  for (const damage of damages) timeline.notice(damage);
  const first = timeline.state.undeferred().find(({ kind }) => kind === 'user');
  if (first?.kind === 'user') chat.identity.nameAfterFirst(first);
  offerRetry(chat, noticeId);
  const notice = timeline.original(noticeId ?? '');
  if (notice?.kind === 'notice' && notice.isCutOff) chat.markCutOff(left.promptId !== null);
  else chat.runs.forgetIfCutOff();
  if (timeline.status.identity.folder === null && hasWorked(timeline.state))
    conversation.dispatch({ type: 'blocked', blocker: { kind: 'folderUnknown' } });
  const blocker = timeline.status.identity.projectRoot === null ? undefined : chat.link.folderBlocker;
  if (blocker) conversation.dispatch({ type: 'blocked', blocker });
}

function offerRetry({ timeline, conversation }: Chat, noticeId: string | null): void {
  const notice = timeline.original(noticeId ?? '');
  if (notice?.kind !== 'notice') return;
  const prompt = timeline.original(notice.promptId ?? '');
  const message = prompt?.kind === 'user' ? { ...prompt, masked: holdsMask(prompt) } : undefined;
  const failed = { noticeId: notice.id, message, wantsSignIn: notice.remedy === 'signIn' };
  conversation.dispatch({ type: 'recovered', failed });
}

/** Returns the id of the notice that says how far the turn had come. */
function closeTurn({ timeline }: Chat, promptId: string, phase: LeftOpen['phase']): string {
  const { state } = timeline;
  const row = state.rowOf(promptId);
  for (const entry of row < 0 ? [] : state.range(row).entries) {
    if (isUndecided(entry)) timeline.put({ ...entry, status: 'cancelled' });
  }
  const hasBegun = phase === 'running' || (row >= 0 && hasAgentActed(state, row));
  // The stored phase can be a moment old, so only a blocker proves that nothing was sent.
  const unbegun = phase === 'blocked' ? t('This message was not sent.') : t('This message was not answered.');
  const text = hasBegun ? t('This turn was cut off before it finished.') : unbegun;
  return timeline.notice({
    level: 'warning',
    text,
    promptId,
    ...(hasBegun ? { isCutOff: true } : { isUnanswered: true }),
  });
}
