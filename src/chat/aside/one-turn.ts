import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import type { Attachment } from '../../model/transcript/entries';
import type { Chat } from '../chat';

export interface TurnEnd {
  promptId: string;
  outcome: 'done' | 'stopped' | 'failed';
  /** The answer, or why there is none. */
  said: string;
}

/** Sends a message to a chat that is at rest, and waits for its turn to end. */
export async function runOneTurn(chat: Chat, text: string, attachments: Attachment[]): Promise<TurnEnd> {
  const { state } = chat.timeline;
  const [promptId, firstRow] = [randomUUID(), state.rows.length];
  chat.send({ id: promptId, text, attachments });
  await chat.turns.underWay.turn;
  const entries = state.range(firstRow).entries.filter(({ parentId }) => parentId === undefined);
  const ending = entries.findLast((entry) => entry.kind === 'notice' && entry.promptId === promptId);
  if (chat.status.conversation.blocker) return { promptId, outcome: 'failed', said: notReady() };
  if (ending?.kind === 'notice')
    return { promptId, outcome: ending.level === 'info' ? 'stopped' : 'failed', said: ending.text };
  const answers = entries.flatMap((entry) => (entry.kind === 'answer' ? entry.text.trim() : []));
  return { promptId, outcome: 'done', said: answers.join('\n\n') };
}

export function notReady(): string {
  return t('The agent is not ready. Open the chat to see why.');
}
