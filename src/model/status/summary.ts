import { t } from '@vscode/l10n';
import { oneLine, revealHidden, withoutFolder } from '../../base/text';
import type { ChatState } from '../transcript/chat-state';
import { isBusy, type ChatStatus, type SlashCommand } from './status';

export const TITLE_LENGTH = 60;

export type Activity = 'idle' | 'working' | 'waiting' | 'finished' | 'failed' | 'cutOff';

/** The states that ask for the user's attention, the most pressing first. */
export const BY_URGENCY: Activity[] = ['waiting', 'failed', 'cutOff', 'finished', 'working'];

interface ChangeSize {
  files: number;
  added: number;
  removed: number;
}

/** A chat as the list of chats shows it. */
export interface ChatSummary {
  id: string;
  title: string;
  activity: Activity;
  /** What it is doing, or asking for. */
  step?: string;
  unreviewed: ChangeSize;
  /** The folder in which it works, if that is in a worktree. */
  worktree?: string;
  canCommit: boolean;
}

export function stepOf(state: ChatState): string | undefined {
  const { decisions, conversation, todos, identity } = state.status;
  const [asked] = decisions.pending;
  if (asked && asked.kind !== 'permission')
    return asked.kind === 'plan' ? t('Review the plan') : t('Answer a question');
  if (!asked && !isBusy(conversation)) return undefined;
  const last = asked?.subject ?? state.get(state.rows.at(-1));
  const isUnderWay = last?.kind === 'tool' && (asked !== undefined || last.status === 'running');
  const step = isUnderWay
    ? (last.command ?? withoutFolder(last.title, identity.folder).replaceAll('`', ''))
    : todos.agreed.find(({ status }) => status === 'in_progress')?.content;
  return step && revealHidden(oneLine(step, 2 * TITLE_LENGTH));
}

export function titleOf({ title }: { title: string | null }): string {
  return title ? oneLine(title, 2 * TITLE_LENGTH) : t('New Chat');
}

export function activityOf({ decisions, conversation, attention }: ChatStatus): Activity {
  if (decisions.pending.length > 0 || (conversation.blocker && conversation.promptId)) return 'waiting';
  return isBusy(conversation) ? 'working' : (attention.unseen ?? 'idle');
}

/** Whether ending the agent would interrupt something. */
export function needsAgent({ conversation, decisions, connection }: ChatStatus): boolean {
  const { connecting, signingIn } = conversation;
  const isWaiting = signingIn !== null || decisions.pending.length > 0;
  return isBusy(conversation) || connecting || isWaiting || connection.worksInBackground;
}

/** The label, and the name of a codicon. */
export function describeActivity(activity: Activity): { label: string; icon: string } {
  return {
    idle: { label: '', icon: 'comment' },
    working: { label: t('Working'), icon: 'loading' },
    waiting: { label: t('Needs your answer'), icon: 'bell-dot' },
    finished: { label: t('Finished'), icon: 'circle-filled' },
    failed: { label: t('Failed'), icon: 'error' },
    cutOff: { label: t('Cut off'), icon: 'debug-disconnect' },
  }[activity];
}

/** A notice that the agent could not start is no beginning. */
export function hasBegun(state: ChatState): boolean {
  return state.rows.some((id) => state.get(id)?.kind !== 'notice');
}

/** Whether the agent has said or done anything in a row from `start` on. */
export function hasAgentActed(state: ChatState, start = 0): boolean {
  return state.rows
    .slice(start)
    .some((id) => !['user', 'notice', 'changes', 'losses', 'end'].includes(state.get(id)?.kind ?? 'notice'));
}

/** Whether the chat has had an agent in a folder, so that no other folder will do for it. */
export function hasWorked(state: ChatState): boolean {
  return state.status.connection.sessionId !== null || hasAgentActed(state);
}

/** Whether closing the chat for good would lose nothing. */
export function isBlank(state: ChatState): boolean {
  const { draft, queue, identity, connection } = state.status;
  const held = draft.text.trim().length + draft.attachments.length + queue.next.length + queue.paused.length;
  return (
    !hasBegun(state) &&
    connection.sessionId === null &&
    held + state.status.comments.threads.length === 0 &&
    identity.projectRoot === null &&
    !identity.renamed
  );
}

/** All that the agent wrote in the turn that an entry ends, as Markdown. */
export function answerBefore(state: ChatState, endId: string): string {
  const parts: string[] = [];
  for (let row = state.rowOf(endId) - 1; row >= 0; row--) {
    const entry = state.get(state.rows[row]);
    if (entry?.kind === 'user' || entry?.kind === 'end') break;
    if (entry?.kind === 'answer') parts.unshift(entry.text.replace(/^\n+/, '').trimEnd());
  }
  return parts.join('\n\n');
}

/** The agent's own command for making room in its context, if it has one. */
export function compactCommand(commands: readonly SlashCommand[]): string | undefined {
  return ['compact', 'compress', 'summarize'].find((known) => commands.some(({ name }) => name === known));
}
