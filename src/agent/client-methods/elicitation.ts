import type { CreateElicitationResponse, ElicitationContentValue } from '@agentclientprotocol/sdk';
import { t } from '@vscode/l10n';
import { invalidParams } from '../../acp/errors';
import { parseParams } from '../../acp/lenient';
import { elicitationSchema, type Property } from '../../acp/requests';
import { answerTo, isNumeric } from '../../model/transcript/answers';
import type { Answers, Question, QuestionEntry } from '../../model/transcript/entries';
import type { SessionContext } from '../session/context';

const FORMATS = ['email', 'uri', 'date', 'date-time'] as const;

/** Shows an agent's form as a question card. */
export async function elicit(
  params: unknown,
  session: SessionContext,
  withdrawn: AbortSignal,
): Promise<CreateElicitationResponse> {
  const { message, requestedSchema } = parseParams(elicitationSchema, params);
  const { properties, required } = requestedSchema;
  const questions = Object.entries(properties).flatMap(([id, property]): Question[] => {
    const control = controlFor(property);
    if (!control && required.includes(id))
      throw invalidParams(`The type of the required field "${id}" is not supported.`);
    // A pattern is shown and not enforced, since a hostile one could freeze the page.
    const description = [property.description, property.pattern && t('Pattern: {0}', property.pattern)];
    const field = { id, prompt: property.title ?? id, description: description.filter(Boolean).join(' ') };
    return control ? [{ ...field, required: required.includes(id), multiple: false, options: [], ...control }] : [];
  });
  const form: QuestionEntry = {
    ...session.placeOf(undefined),
    kind: 'question',
    form: true,
    title: message,
    questions,
    status: 'open',
    answers: questions.flatMap((question) => defaultOf(question, properties[question.id]?.default)),
  };
  session.transcript.put(form);
  const verdict = await session.asker.question(form, withdrawn);
  if (verdict?.outcome !== 'answered') return { action: verdict ? 'decline' : 'cancel' };
  const content = questions.flatMap((question) => {
    const value = valueOf(question, properties[question.id]?.type, verdict.answers);
    return value === undefined ? [] : [[question.id, value] as const];
  });
  return { action: 'accept', content: Object.fromEntries(content) };
}

function controlFor(property: Property): Partial<Question> | undefined {
  const { type, format, items } = property;
  const { enum: values, oneOf, anyOf } = items ?? property;
  const options =
    (oneOf ?? anyOf)?.map((option) => ({
      id: option.const,
      label: option.title ?? option.const,
      description: option.description,
    })) ?? values?.map((value) => ({ id: value, label: value }));
  switch (type) {
    case 'string':
      if (options) return { options };
      return {
        typed: FORMATS.find((known) => known === format) ?? 'text',
        min: property.minLength,
        max: property.maxLength,
      };
    case 'number':
    case 'integer':
      return { typed: type, min: property.minimum, max: property.maximum };
    case 'boolean':
      return {
        options: [
          { id: 'true', label: t('Yes') },
          { id: 'false', label: t('No') },
        ],
      };
    case 'array':
      return options && { options, multiple: true, min: property.minItems, max: property.maxItems };
    default:
      return undefined;
  }
}

function defaultOf({ id: questionId, typed, options }: Question, value: Property['default']): Answers {
  if (value === undefined) return [];
  const given = [value].flat().map(String);
  const selectedOptionIds = given.filter((id) => options.some((option) => option.id === id));
  return [{ questionId, selectedOptionIds, text: typed && given[0] }];
}

function valueOf(question: Question, type: string | undefined, answers: Answers): ElicitationContentValue | undefined {
  const { selectedOptionIds, text } = answerTo(question, answers);
  const [chosen] = selectedOptionIds;
  if (question.typed) return text.trim() ? (isNumeric(question) ? Number(text) : text) : undefined;
  if (chosen === undefined) return undefined;
  return question.multiple ? selectedOptionIds : type === 'boolean' ? chosen === 'true' : chosen;
}
