import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import { Blocked, Failure } from '../../agent/problems';
import { errorMessage } from '../../base/text';
import type { Notice } from '../../model/transcript/entries';
import { Unsendable } from '../draft/fresh';
import type { Outcome } from './states';

export function failureNotice(error: unknown): Notice {
  if (error instanceof Failure) {
    return { level: 'error', text: error.message, detail: error.detail || undefined, remedy: error.remedy };
  }
  return { level: 'error', text: t('Something went wrong.'), detail: errorMessage(error), remedy: 'showLogs' };
}

export function outcomeOfError(error: unknown): Outcome {
  if (error instanceof Unsendable) return { kind: 'unsendable', reason: error.message };
  if (error instanceof Blocked) return { kind: 'blocked', blocker: error.blocker };
  return { kind: 'failed', notice: failureNotice(error), noticeId: randomUUID() };
}

export function outcomeOfStopReason(stopReason: string): Outcome {
  if (stopReason === 'end_turn') return { kind: 'done' };
  return {
    kind: 'cutShort',
    notice: { level: 'warning', text: explainStopReason(stopReason) },
    noticeId: randomUUID(),
  };
}

function explainStopReason(stopReason: string): string {
  switch (stopReason) {
    case 'cancelled':
      return t('The agent cancelled the turn.');
    case 'max_tokens':
      return t("The answer reached the model's length limit. Ask the agent to continue.");
    case 'max_turn_requests':
      return t('The agent reached its limit of steps for one turn. Ask it to continue.');
    case 'refusal':
      return t('The agent refused to continue. It will not remember this message.');
    default:
      return t('The agent ended the turn with the reason "{0}".', stopReason);
  }
}
