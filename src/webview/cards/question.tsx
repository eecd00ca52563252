import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import type { Answers, QuestionEntry } from '../../model/entries';
import type { Action } from '../../model/messages';
import { useChat } from '../chat-view';
import { Button, Icon } from '../controls';
import { focusComposer } from '../keyboard';
import { useArmed } from '../use-armed';

export function QuestionCard({
  question: { id, title, questions, status, answers },
}: {
  question: QuestionEntry;
}): VNode {
  const chat = useChat();
  const armed = useArmed();
  const form = chat.remember<Answers>(id, 'answers', []);
  const isOpen = status === 'open';
  const selectedIn = (questionId: string): string[] =>
    (isOpen ? form.value : answers).find((answer) => answer.questionId === questionId)?.selectedOptionIds ?? [];

  const choose = (questionId: string, optionId: string, multiple: boolean, checked: boolean): void => {
    const others = multiple ? selectedIn(questionId).filter((selected) => selected !== optionId) : [];
    const chosen = checked ? [...others, optionId] : others;
    form.value = questions
      .map((asked) => ({
        questionId: asked.id,
        selectedOptionIds: asked.id === questionId ? chosen : selectedIn(asked.id),
      }))
      .filter(({ selectedOptionIds }) => selectedOptionIds.length > 0);
  };
  const finish = (action: Action): void => {
    chat.act(action);
    focusComposer();
  };

  return (
    <article class={isOpen ? 'panel asking question' : 'panel question'} aria-label={t('Question')}>
      <header>
        <Icon name="question" />
        <h2>{title || t('Question')}</h2>
      </header>
      {questions.map(({ id: questionId, prompt, multiple, options }, index) => (
        <fieldset disabled={!isOpen}>
          <legend>{prompt}</legend>
          {options.map((option) => (
            <label>
              <input
                type={multiple ? 'checkbox' : 'radio'}
                name={`${id}:${index}`}
                checked={selectedIn(questionId).includes(option.id)}
                onChange={(event) => choose(questionId, option.id, multiple, event.currentTarget.checked)}
              />
              {option.label}
            </label>
          ))}
        </fieldset>
      ))}
      {isOpen ? (
        <div class="buttons">
          <Button
            primary
            label={t('Submit')}
            inert={form.value.length === 0}
            onClick={() => finish({ type: 'answerQuestion', id, answers: form.value })}
          />
          <Button label={t('Skip')} inert={!armed} onClick={() => finish({ type: 'skipQuestion', id })} />
        </div>
      ) : (
        <p class="facts">{{ answered: t('Answered'), skipped: t('Skipped'), cancelled: t('Cancelled') }[status]}</p>
      )}
    </article>
  );
}
