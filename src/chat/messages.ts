// The messages that a button writes for the user.
import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import { compactCommand } from '../model/status/summary';
import type { Attachment } from '../model/transcript/entries';
import { problemsText } from '../model/transcript/problems';
import type { Chat } from './chat';
import { holdsMask } from './draft/restored';

/** A rejection can carry no text, so the reason is a message of its own. One that comes too late goes to the draft. */
export async function rejectWithReason(chat: Chat, id: string, reason: string): Promise<void> {
  const entryId = chat.status.decisions.pending.find((decision) => decision.id === id)?.entryId;
  if (entryId) chat.unsent.discard(entryId);
  const subject = chat.decisions.reject(id);
  if (!subject) {
    chat.draft.takeBack({ text: reason, attachments: [] });
    return;
  }
  chat.decisions.refuseAll();
  // The rejection must reach the agent before the turn is cancelled.
  await setImmediate();
  const rejected: Attachment = {
    id: randomUUID(),
    kind: 'text',
    label: t('Rejected request'),
    text: subject.command ?? subject.title,
  };
  chat.conversation.dispatch({ type: 'steer', message: { id: randomUUID(), text: reason, attachments: [rejected] } });
}

/** As one message. The draft stays, unless the comments have lost a secret and join it to be put right. */
export async function sendComments(chat: Chat): Promise<void> {
  const text = await chat.comments.take(chat.status.identity.folder ?? '');
  const message = { id: randomUUID(), text, attachments: [] };
  if (holdsMask(message)) chat.draft.takeBack(message);
  else chat.send(message);
}

/** Asks for the problems that a turn brought to be fixed, as far as they still exist, and for no others. */
export async function fixProblems(chat: Chat, endId: string): Promise<void> {
  const end = chat.timeline.original(endId);
  if (end?.kind !== 'end' || !end.problems || chat.status.problems.checking.includes(endId)) return;
  const { fresh, count } = end.problems;
  const remaining = await chat.problems.remaining(end);
  if (remaining.length === 0) {
    chat.timeline.notice({
      level: 'info',
      text: t('Those problems are no longer in the listed files, so nothing was sent.'),
    });
    return;
  }
  const lines = [
    count > 0 ? t('Fix these new problems:') : t('Fix these problems, if your changes caused them:'),
    problemsText(remaining, String),
    count > fresh.length && t('and {0} more', count - fresh.length),
  ];
  chat.send({ id: randomUUID(), text: lines.filter(Boolean).join('\n'), attachments: [] });
}

/** Has the agent shorten its own record of the conversation. The draft stays. */
export function compact(chat: Chat): void {
  const name = compactCommand(chat.status.connection.commands);
  if (name) chat.send({ id: randomUUID(), text: `/${name}`, attachments: [] });
}
