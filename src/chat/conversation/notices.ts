import { t } from '@vscode/l10n';
import { Failure } from '../../agent/problems';
import { errorMessage } from '../../base/text';
import type { Notice } from '../../model/entries';

export function failureNotice(error: unknown): Notice {
  if (error instanceof Failure) {
    return { level: 'error', text: error.message, detail: error.detail || undefined, remedy: error.remedy };
  }
  return { level: 'error', text: t('Something went wrong.'), detail: errorMessage(error), remedy: 'showLogs' };
}

export function stoppedNotice(): Notice {
  return { level: 'info', text: t('Stopped.') };
}

/** Undefined for a normal end. */
export function stopReasonNotice(stopReason: string): Notice | undefined {
  const warning = (text: string): Notice => ({ level: 'warning', text });
  switch (stopReason) {
    case 'end_turn':
      return undefined;
    case 'cancelled':
      return warning(t('The agent cancelled the turn.'));
    case 'max_tokens':
      return warning(t("The answer reached the model's length limit. Ask the agent to continue."));
    case 'max_turn_requests':
      return warning(t('The agent reached its limit of steps for one turn. Ask it to continue.'));
    case 'refusal':
      return warning(t('The agent refused to continue. It will not remember this message.'));
    default:
      return warning(t('The agent ended the turn with the reason "{0}".', stopReason));
  }
}
