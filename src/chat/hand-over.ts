import { t } from '@vscode/l10n';
import { textAttachment } from '../model/message/attached';
import { projectOf, withChoices, type Composed } from '../model/status/status';
import { hasBegun, titleOf } from '../model/status/summary';
import { cutTo, recapOf, requestsOf } from '../model/text/recap';
import type { ChatState } from '../model/transcript/chat-state';
import { standing } from '../model/transcript/rewound';
import type { Chat } from './chat';
import type { Chats } from './chats';

const REQUESTS_CHARACTERS = 8000;
const PASSAGE_CHARACTERS = 3000;
const MAX_FILES = 40;

/** Where a chat stands, as the first message of another, with all of it attached. It costs no turn. */
function handOver(state: ChatState, changedFiles: readonly string[]): Composed {
  const all = standing(state, state.range().entries);
  const entries = all.filter(({ parentId }) => parentId === undefined);
  const plan = entries.findLast((entry) => entry.kind === 'plan' && ['approved', 'sent'].includes(entry.status));
  const answered = entries.slice(0, entries.findLastIndex(({ kind }) => kind === 'answer') + 1);
  const lastAnswer = answered
    .slice(answered.findLastIndex(({ kind }) => kind === 'user') + 1)
    .flatMap((entry) => (entry.kind === 'answer' ? entry.text.trim() : []));
  const todos = state.status.todos.agreed.filter(({ status }) => status === 'pending' || status === 'in_progress');
  const more = changedFiles.length - MAX_FILES;
  const sections = [
    [t('What I asked for:'), list(requestsOf(entries, REQUESTS_CHARACTERS))],
    [
      t('The approved plan:'),
      plan?.kind === 'plan' ? cutTo((plan.edited ?? plan.text).trim(), PASSAGE_CHARACTERS) : '',
    ],
    [t('Files changed:'), list([...changedFiles.slice(0, MAX_FILES), ...(more > 0 ? [t('and {0} more', more)] : [])])],
    [t('Still to do:'), list(todos.map(({ content }) => content))],
    [t('The last answer:'), cutTo(lastAnswer.join('\n\n'), PASSAGE_CHARACTERS)],
  ];
  const title = titleOf(state.status.identity);
  const text = [
    t('This goes on from the chat "{0}".', title),
    ...sections.flatMap(([heading = '', body]) => (body ? `${heading}\n${body}` : [])),
    t('Next: '),
  ].join('\n\n');
  return { text, attachments: [textAttachment(t('Chat: {0}', title), recapOf(all))] };
}

function list(items: string[]): string {
  return items.map((item) => `- ${item.replace(/\n(?=.)/g, '\n  ')}`).join('\n');
}

/** A new chat like an old one, with a hand-over in its draft. Nothing is sent. */
export function continueFrom(chats: Chats, old: Chat): Chat {
  const { status, timeline, changes } = old;
  if (!hasBegun(timeline.state) && !status.identity.projectRoot)
    throw new Error(t('This chat has nothing to hand over yet.'));
  const { blocker, promptId } = status.conversation;
  const isGone = status.identity.projectRoot !== null && old.trustedFolder === undefined;
  const folder = old.trustedFolder ?? projectOf(status.identity);
  const chat = chats.create({ agentName: status.identity.agentName, folder, options: withChoices(status.options) });
  const held = blocker?.kind === 'worktreeGone' ? timeline.original(promptId ?? '') : undefined;
  if (held?.kind === 'user') {
    chat.draft.takeBack(held);
    old.stop();
  }
  if (hasBegun(timeline.state)) chat.draft.takeBack(handOver(timeline.state, isGone ? [] : changes.changedPaths));
  return chat;
}
