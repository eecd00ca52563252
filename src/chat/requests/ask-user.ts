import { randomUUID } from 'node:crypto';
import { answersAsText } from '../../model/text/markdown-export';
import type { Prompt, Question, QuestionEntry } from '../../model/transcript/entries';
import type { Timeline } from '../timeline';
import type { Decisions } from './decisions';

interface Asked {
  timeline: Timeline;
  decisions: Decisions;
  send(prompt: Prompt): void;
  /** Cursor gives up on a call after 60 s, and the answer would be lost. */
  patienceMs: number;
}

/** Serves `ask_user`. The form outlasts the call, and an answer that comes after it is sent as a message. */
export function askUser(chat: Asked, title: string, questions: Question[], gone: AbortSignal): Promise<string> {
  const question: QuestionEntry = { id: randomUUID(), kind: 'question', title, questions, status: 'open', answers: [] };
  chat.timeline.put(question);
  return new Promise((resolve) => {
    let isLate = false;
    const giveUp = (): void => {
      isLate = true;
      clearTimeout(timer);
      resolve(
        'The user has not answered yet. End your turn now, without guessing. The answer will be their next message.',
      );
    };
    const timer = setTimeout(giveUp, chat.patienceMs);
    gone.addEventListener('abort', giveUp);
    void chat.decisions.question(question, new AbortController().signal).then((verdict) => {
      clearTimeout(timer);
      const text =
        verdict?.outcome === 'answered' ? answersAsText({ ...question, answers: verdict.answers }) : undefined;
      if (isLate && text) chat.send({ id: randomUUID(), text, attachments: [] });
      resolve(text ?? (verdict ? 'The user skipped the questions.' : 'The questions were cancelled.'));
    });
  });
}
