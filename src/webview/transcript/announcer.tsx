import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Decision } from '../../model/status/status';
import { shownText } from '../../model/text/markdown-blocks';
import { useChat, type ChatView } from '../chat-view';

const MAX_CHARACTERS = 2000;

/** The one live region for the transcript: it reads an answer when it is finished, and a request when it arrives. */
export function Announcer(): VNode {
  const chat = useChat();
  const isIdle = !chat.isBusy;
  const latest = chat.status('decisions', 'pending').at(-1);
  const [said, say] = useState({ key: '', text: '' });
  const wasIdle = useRef(isIdle);
  const announced = useRef(new Set<string>());
  useEffect(() => {
    if (isIdle && !wasIdle.current) say({ key: String(chat.rowCount.peek()), text: outcomeOf(chat) });
    wasIdle.current = isIdle;
  }, [chat, isIdle]);
  useEffect(() => {
    if (!latest || announced.current.has(latest.id)) return;
    announced.current.add(latest.id);
    say({ key: latest.id, text: describe(latest) });
  }, [latest]);
  return (
    <div class="unseen" role="log" aria-live="polite">
      {said.text ? <p key={said.key}>{said.text}</p> : null}
    </div>
  );
}

function describe(decision: Decision): string {
  if (decision.kind === 'permission')
    return t('Permission needed: {0}', decision.subject.command ?? decision.subject.title);
  return decision.kind === 'plan' ? t('A plan is ready for review.') : t('The agent has a question.');
}

/** A failure or a blocker has an alert of its own. */
function outcomeOf(chat: ChatView): string {
  for (let row = chat.rowCount.peek() - 1; row >= 0 && !chat.status('conversation', 'blocker'); row--) {
    const entry = chat.entry(chat.peekRow(row) ?? '');
    if (entry?.kind === 'notice') return entry.level === 'error' ? '' : entry.text;
    if (entry?.kind === 'answer') return shownText(entry.text.slice(0, MAX_CHARACTERS));
    if (!entry || entry.kind === 'user') return t('Finished');
  }
  return '';
}
