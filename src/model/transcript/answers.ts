import { t } from '@vscode/l10n';
import type { Answers, Question } from './entries';

export function answerTo({ id }: Question, answers: Answers): { selectedOptionIds: string[]; text: string } {
  const { selectedOptionIds = [], text = '' } = answers.find(({ questionId }) => questionId === id) ?? {};
  return { selectedOptionIds, text };
}

export function isAnswered(question: Question, answers: Answers): boolean {
  const { selectedOptionIds, text } = answerTo(question, answers);
  return selectedOptionIds.length > 0 || text.trim() !== '';
}

export function isNumeric({ typed }: Question): boolean {
  return typed === 'number' || typed === 'integer';
}

/** Why an answer cannot be sent, if it cannot. */
export function problemWith(question: Question, answers: Answers): string | undefined {
  const { required, typed, min = -Infinity, max = Infinity } = question;
  const { selectedOptionIds, text } = answerTo(question, answers);
  if (!isAnswered(question, answers)) return required ? t('An answer is required.') : undefined;
  const mismatch = typed && formatProblem(typed, text);
  if (mismatch) return mismatch;
  const [size, tooSmall, tooLarge] = isNumeric(question)
    ? [Number(text), t('Enter {0} or more.', min), t('Enter {0} or less.', max)]
    : typed
      ? [Array.from(text).length, t('Enter at least {0} characters.', min), t('Enter at most {0} characters.', max)]
      : [selectedOptionIds.length, t('Choose at least {0}.', min), t('Choose at most {0}.', max)];
  return size < min ? tooSmall : size > max ? tooLarge : undefined;
}

function formatProblem(typed: NonNullable<Question['typed']>, text: string): string | false {
  const isDate = (shape: RegExp): boolean =>
    shape.test(text) &&
    !Number.isNaN(Date.parse(text)) &&
    new Date(text.slice(0, 10)).toJSON() === `${text.slice(0, 10)}T00:00:00.000Z`;
  switch (typed) {
    case 'text':
      return false;
    case 'number':
      return !Number.isFinite(Number(text)) && t('Enter a number, such as 1.5.');
    case 'integer':
      return !Number.isSafeInteger(Number(text)) && t('Enter a whole number.');
    case 'email':
      return !/^[^\s@]+@[^\s@]+$/.test(text) && t('Enter an email address.');
    case 'uri':
      return !URL.canParse(text) && t('Enter a full address, such as https://example.com.');
    case 'date':
      return !isDate(/^\d{4}-\d\d-\d\d$/) && t('Enter a date, such as 2030-01-31.');
    case 'date-time':
      return (
        !isDate(/^\d{4}-\d\d-\d\dT[0-2]\d:[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/) &&
        t('Enter a date and time, such as 2030-01-31T09:00:00Z.')
      );
  }
}
