import { t } from '@vscode/l10n';
import { oneLine } from '../base/text';
import type { ChatState } from './chat-state';
import type { ChatStatus } from './status';

export const TITLE_LENGTH = 60;

export type Activity = 'idle' | 'working' | 'waiting' | 'finished' | 'failed';

/** A chat as the switcher shows it. */
export interface ChatSummary {
  id: string;
  title: string;
  activity: Activity;
}

export function titleOf({ title }: Pick<ChatStatus, 'title'>): string {
  return title ? oneLine(title, 2 * TITLE_LENGTH) : t('New Chat');
}

export function activityOf({ decisions, phase, blocker, promptId, unseen }: ChatStatus): Activity {
  if (decisions.length > 0 || (blocker && promptId)) return 'waiting';
  return phase === 'idle' ? (unseen ?? 'idle') : 'working';
}

/** The label, and the name of a codicon. */
export function describeActivity(activity: Activity): { label: string; icon: string } {
  return {
    idle: { label: '', icon: 'comment' },
    working: { label: t('Working'), icon: 'loading' },
    waiting: { label: t('Needs your answer'), icon: 'bell-dot' },
    finished: { label: t('Finished'), icon: 'circle-filled' },
    failed: { label: t('Failed'), icon: 'error' },
  }[activity];
}

/** A notice that the agent could not start is no beginning. */
export function hasBegun(state: ChatState): boolean {
  return state.rows.some((id) => state.get(id)?.kind !== 'notice');
}

/** Whether closing the chat for good would lose nothing. */
export function isBlank(state: ChatState): boolean {
  const { draft, attachments, queue, renamed, sessionId } = state.status;
  return !hasBegun(state) && sessionId === null && !draft.trim() && attachments.length + queue.length === 0 && !renamed;
}
