import { t } from '@vscode/l10n';
import { Failure } from '../problems';

const BACKEND_ERROR = /^Error: (RetriableError|NonRetriableError|ActionRequiredError|ConnectError|T):/;

/**
 * Cursor reports these as one last chunk of the answer, followed by a normal end of turn. The chunk must be
 * the whole phrase after a blank line: a model that quotes one does so in the middle of a chunk or across several.
 */
export function failureIn(text: string, source: 'chunk' | 'error'): Failure | undefined {
  const said = text.trim();
  if (BACKEND_ERROR.test(said)) return new Failure(t("The request to Cursor's service failed."), said);
  if (source === 'chunk' && !text.startsWith('\n\n')) return undefined;
  switch (said.replace(/\.$/, '')) {
    case 'Upgrade your plan to continue':
      return new Failure(t('Your Cursor plan is used up, or does not include this model.'), said);
    case 'Add a payment method to continue':
      return new Failure(t('Your Cursor account needs a payment method.'), said);
    case 'Check your settings to continue':
      return new Failure(t('A setting of your Cursor account blocks this request.'), said);
    case 'Please sign in to continue':
      return new Failure(t('Your Cursor sign-in has expired.'), said, 'signIn');
    default:
      return undefined;
  }
}
