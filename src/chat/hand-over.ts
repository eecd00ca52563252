import { t } from '@vscode/l10n';
import { oneLine } from '../base/text';
import { isRewound, projectOf, withChoices } from '../model/status/status';
import { hasBegun, titleOf } from '../model/status/summary';
import type { ChatState } from '../model/transcript/chat-state';
import type { Chat } from './chat';
import type { Chats } from './chats';

const MAX_REQUESTS = 12;
const REQUEST_CHARACTERS = 400;
const PASSAGE_CHARACTERS = 3000;
const MAX_FILES = 40;

/** Where a chat stands, as the first message of another. It is short enough to read, and costs no turn. */
function handOver(state: ChatState, changedFiles: readonly string[]): string {
  const entries = state
    .undeferred()
    .filter(({ id, parentId }) => parentId === undefined && !isRewound(state.status.rewound.runs, state.rowOf(id)));
  const requests = entries.flatMap((entry) =>
    entry.kind === 'user' && entry.text ? oneLine(entry.text, REQUEST_CHARACTERS) : [],
  );
  const plan = entries.findLast((entry) => entry.kind === 'plan' && ['approved', 'sent'].includes(entry.status));
  const answer = entries.findLast(({ kind }) => kind === 'answer');
  const todos = state.status.todos.agreed.filter(({ status }) => status === 'pending' || status === 'in_progress');
  const sections = [
    [
      t('What I asked for:'),
      list(
        requests.length > MAX_REQUESTS ? [...requests.slice(0, 1), '…', ...requests.slice(1 - MAX_REQUESTS)] : requests,
      ),
    ],
    [t('The approved plan:'), plan?.kind === 'plan' ? passage(plan.edited ?? plan.text) : ''],
    [
      t('Files changed:'),
      list([...changedFiles.slice(0, MAX_FILES), ...(changedFiles.length > MAX_FILES ? ['…'] : [])]),
    ],
    [t('Still to do:'), list(todos.map(({ content }) => oneLine(content, REQUEST_CHARACTERS)))],
    [t('The last answer:'), answer?.kind === 'answer' ? passage(answer.text) : ''],
  ];
  return [
    t('This goes on from the chat "{0}".', titleOf(state.status.identity)),
    ...sections.flatMap(([title = '', body]) => (body ? `${title}\n${body}` : [])),
    t('Next: '),
  ].join('\n\n');
}

function list(items: string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

function passage(text: string): string {
  return text.length > PASSAGE_CHARACTERS ? `${text.slice(0, PASSAGE_CHARACTERS)}…` : text.trim();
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
  if (hasBegun(timeline.state))
    chat.draft.takeBack({ text: handOver(timeline.state, isGone ? [] : changes.editedPaths), attachments: [] });
  return chat;
}
