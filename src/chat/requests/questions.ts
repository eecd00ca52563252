import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { answersAsText } from '../../model/text/markdown-export';
import { problemWith } from '../../model/transcript/answers';
import type { Answers, QuestionEntry } from '../../model/transcript/entries';
import type { Chat } from '../chat';

/** Answers a question, or skips it when there are no `answers`. */
export async function answerQuestion(chat: Chat, id: string, given?: Answers): Promise<void> {
  const question = chat.timeline.original(id);
  if (question?.kind !== 'question' || question.status !== 'open') return;
  // A default that the page was shown with a mask, and has sent back untouched.
  const answers = given?.map((answer) => {
    const preset = question.answers.find(({ questionId }) => questionId === answer.questionId)?.text;
    return preset && chat.timeline.mask.text(preset) === answer.text ? { ...answer, text: preset } : answer;
  });
  if (answers && question.questions.some((asked) => problemWith(asked, answers))) return;
  const answered: QuestionEntry = { ...question, status: answers ? 'answered' : 'skipped', answers: answers ?? [] };
  chat.timeline.put(answered);
  const fits = !question.takesOnlyChoices || !answers?.some(({ text }) => text?.trim());
  const verdict = answers && fits ? ({ outcome: 'answered', answers } as const) : ({ outcome: 'skipped' } as const);
  const heard = chat.decisions.settle('question', id, verdict);
  if (!answers || (heard && fits)) return;
  const message = { id: randomUUID(), text: answersAsText(answered), attachments: [] };
  // A question that came as a notification has no reply to travel in.
  if (!heard) {
    chat.send(message);
    return;
  }
  // The reply must reach the agent before the turn is cancelled, which keeps it from going on with a guess.
  await setImmediate();
  chat.conversation.dispatch({ type: 'steer', message });
}
