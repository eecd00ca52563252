import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { answerTo, isAnswered, problemWith } from '../../model/transcript/answers';
import type { Answers, Question, QuestionEntry } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { Button, Icon } from '../controls/controls';
import { useArmed } from '../controls/use-armed';
import { isPlainEnter, rescueFocus } from '../input/keyboard';
import { Markdown } from '../markdown/markdown';
import { showFromItsStart } from '../transcript/go-to';

export function QuestionCard({
  question: { id, title, questions, status, answers, form },
}: {
  question: QuestionEntry;
}): VNode {
  const chat = useChat();
  const armed = useArmed();
  const draft = (): Answers => chat.unsent(id).answers ?? answers;
  const showsProblems = chat.remember(id, 'problems', false);
  const isOpen = status === 'open';
  const card = useRef<HTMLElement>(null);
  useLayoutEffect(() => (isOpen ? undefined : rescueFocus(card.current)), [isOpen]);
  useEffect(() => {
    const wasShown = chat.remember(id, 'shown', false);
    if (isOpen && !wasShown.peek() && chat.following.peek() && card.current) showFromItsStart(chat, card.current);
    wasShown.value = true;
  }, [chat, id, isOpen]);

  const change = (changed: Answers[number]): void => {
    const entered = questions
      .flatMap((asked) => [changed, ...draft()].find(({ questionId }) => questionId === asked.id) ?? [])
      .filter(({ selectedOptionIds, text }) => selectedOptionIds.length > 0 || text);
    chat.enter(id, { answers: entered });
  };
  const submit = (): void => {
    const wrong = questions.findIndex((asked) => problemWith(asked, draft()));
    showsProblems.value = true;
    if (wrong === -1) chat.conclude({ type: 'answerQuestion', id, answers: draft() });
    else document.getElementsByName(`${id}:${wrong}`)[0]?.focus();
  };
  const answered = questions.filter((asked) => isAnswered(asked, draft())).length;
  const canSubmit = form ? armed : answered > 0;
  const isPartial = !form && answered > 0 && answered < questions.length;
  const onKeyDown = (event: KeyboardEvent): void => {
    const { target } = event;
    if (!isPlainEnter(event) || !(target instanceof HTMLInputElement)) return;
    event.preventDefault();
    if (target.type === 'checkbox') target.click();
    else if (target.type === 'radio') chooseAndGoOn(target);
    else if (canSubmit) submit();
  };
  const skipped = form ? t('Declined') : t('Skipped');

  return (
    <article
      ref={card}
      onKeyDown={onKeyDown}
      onFocusIn={({ target }) => showWithItsText(target as Element)}
      class={isOpen ? 'panel asking question' : 'panel question'}
      aria-label={t('Question')}
    >
      <header>
        <Icon name="question" />
        <h2>{form ? t('{0} asks', chat.status('identity', 'agentName')) : title || t('Question')}</h2>
      </header>
      {form && <p class="reason">{title}</p>}
      {questions.map((asked, index) => (
        <Field
          name={`${id}:${index}`}
          question={asked}
          answers={isOpen ? draft() : status === 'answered' ? answers : []}
          problem={isOpen && showsProblems.value ? problemWith(asked, draft()) : undefined}
          isOfForm={form === true}
          isSent={status === 'answered'}
          onChange={isOpen ? change : undefined}
        />
      ))}
      {isOpen ? (
        <div class="buttons">
          <Button
            primary
            label={isPartial ? t('Submit {0} of {1} Answers', answered, questions.length) : t('Submit')}
            inert={!canSubmit}
            onClick={submit}
          />
          <Button
            label={form ? t('Decline') : t('Skip')}
            inert={!armed}
            onClick={() => chat.conclude({ type: 'skipQuestion', id })}
          />
          {form && (
            <Button label={t('Cancel')} inert={!armed} onClick={() => chat.conclude({ type: 'cancelQuestion', id })} />
          )}
        </div>
      ) : (
        <p class="facts">{{ answered: t('Answered'), skipped, cancelled: t('Cancelled') }[status]}</p>
      )}
    </article>
  );
}

/** For Enter on one of several options that exclude each other. It is taken unless the question has an answer already. */
function chooseAndGoOn(option: HTMLInputElement): void {
  const question = option.closest('fieldset');
  if (!question?.querySelector(':checked')) option.click();
  const next = question?.nextElementSibling;
  (next?.querySelector<HTMLElement>(':checked') ?? next?.querySelector<HTMLElement>('input, button'))?.focus();
}

/** The browser scrolls only to the box, which says nothing without its label and its question. */
function showWithItsText(focused: Element): void {
  if (!focused.matches(':focus-visible')) return;
  for (const around of [focused.closest('fieldset')?.firstElementChild, focused.closest('label') ?? focused])
    around?.scrollIntoView({ block: 'nearest' });
}

interface FieldProps {
  name: string;
  question: Question;
  answers: Answers;
  problem?: string;
  /** A form takes only what it asks for, and its texts are plain. */
  isOfForm: boolean;
  isSent: boolean;
  /** Absent once the question is closed. */
  onChange?: (answer: Answers[number]) => void;
}

function Field({ name, question, answers, problem, isOfForm, isSent, onChange }: FieldProps): VNode {
  const { id: questionId, prompt, description, required, typed, multiple, options } = question;
  const { selectedOptionIds, text } = answerTo(question, answers);
  const choose = (optionId: string, checked: boolean): void => {
    const others = multiple ? selectedOptionIds.filter((selected) => selected !== optionId) : [];
    onChange?.({ questionId, selectedOptionIds: checked ? [...others, optionId] : others, ...(text && { text }) });
  };
  const shown = (words: string): VNode | string => (isOfForm ? words : <Markdown text={words} />);
  const takesOwnWords = !isOfForm && (onChange !== undefined || text !== '');
  return (
    <fieldset disabled={!onChange}>
      <legend>
        {shown(prompt)} {required && onChange && <span class="facts">{t('(required)')}</span>}
      </legend>
      {description && <p class="facts">{description}</p>}
      {options.map((option) => (
        <label>
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={name}
            checked={selectedOptionIds.includes(option.id)}
            onChange={(event) => choose(option.id, event.currentTarget.checked)}
          />
          <div>
            {shown(option.label)}
            {option.description && <div class="facts">{shown(option.description)}</div>}
          </div>
        </label>
      ))}
      {(typed ?? takesOwnWords) && (
        <input
          class="field"
          name={name}
          aria-label={options.length === 0 ? prompt : t('In your own words')}
          placeholder={options.length === 0 ? undefined : t('In your own words')}
          aria-invalid={problem !== undefined}
          value={text}
          onInput={({ currentTarget }) => onChange?.({ questionId, selectedOptionIds, text: currentTarget.value })}
        />
      )}
      {isSent && !isOfForm && !isAnswered(question, answers) && <p class="facts">{t('No answer')}</p>}
      {problem && (
        <p class="problem" role="alert">
          {problem}
        </p>
      )}
    </fieldset>
  );
}
