import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import { realpath } from '../base/fs';
import { fenced } from '../base/text';
import type { Git } from '../files/git';
import { inScratchFolder } from '../files/scratch';
import { diffWithin } from '../model/text/diff-budget';
import { requestsOf } from '../model/text/recap';
import type { ChatState } from '../model/transcript/chat-state';
import { standing } from '../model/transcript/rewound';
import type { Chat } from './chat';
import { readOnlyModeIn } from './connection/chat-options';
import { HiddenChats } from './hidden-chats';

const MAX_DIFF_CHARACTERS = 80_000;
const MAX_REQUESTS_CHARACTERS = 6000;
const MAX_LOG_CHARACTERS = 6000;

/** A diff of a repository, and the chat whose work it is. */
export interface Described {
  repository: string;
  agentName: string;
  diff: string;
  asked?: ChatState;
}

/**
 * Has an agent write a commit's message. Cursor edits without asking, so it works in an empty folder, and in a read-only
 * mode if it has one. Resolves to undefined if it is stopped.
 */
export async function writeCommitMessage(
  { hidden, git }: { hidden: HiddenChats; git: Git },
  { repository, agentName, diff, asked }: Described,
  stop: AbortSignal,
): Promise<string | undefined> {
  const requests = asked ? requestsOf(standing(asked, asked.undeferred()), MAX_REQUESTS_CHARACTERS).join('\n\n') : '';
  // There is no log before the first commit.
  const log = await git
    .run(repository, 'log', '-15', '--no-merges', '--no-show-signature', '--format=%B%n---')
    .catch(() => '');
  const text = [
    'Write the commit message for the staged changes below. Use no tools. Answer with the message alone, in one code block.',
    log &&
      `Follow the language, length and conventions of these recent messages:\n${fenced(log.slice(0, MAX_LOG_CHARACTERS))}`,
    requests &&
      `The changes were made for these requests. Describe the changes, not the requests:\n${fenced(requests)}`,
    fenced(diffWithin(diff, MAX_DIFF_CHARACTERS)),
  ]
    .filter(Boolean)
    .join('\n\n');
  try {
    const answer = await inScratchFolder(async (folder) =>
      hidden.lendMute({ agentName, folder: await realpath(folder) }, (chat) => ask(chat, text, stop)),
    );
    const message = outOfFence(answer).trim();
    if (!message) throw new Error(t('The agent gave no answer.'));
    return stop.aborted ? undefined : message;
  } catch (error) {
    if (stop.aborted) return undefined;
    throw error;
  }
}

/** The message can have code blocks of its own, whose fences look like the end of the outer one. */
function outOfFence(answer: string): string {
  const fences = [...answer.matchAll(/^(`{3,})([^\n`]*)$/gm)];
  const [first] = fences;
  if (!first) return answer;
  const [opening = ''] = answer.slice(0, first.index).trim().split('\n');
  // A message that came without the outer fence begins with its subject. Unlike that, a remark ends as a sentence does.
  if (opening && !/[:.!：。！][*_\s]*$/.test(opening)) return answer;
  const last = fences.findLast((fence) => fence !== first && fence[1] === first[1] && !fence[2]?.trim());
  return answer.slice(first.index + first[0].length, last?.index);
}

async function ask(chat: Chat, text: string, stop: AbortSignal): Promise<string> {
  const { link, timeline } = chat;
  stop.throwIfAborted();
  stop.addEventListener('abort', () => void chat.dispose());
  const agent = await link.ready();
  const mode = readOnlyModeIn(agent.options);
  if (mode) await agent.setOption(mode, mode.value);
  const stopReason = await agent.prompt({ id: randomUUID(), text, attachments: [] }, stop, () => undefined);
  if (stopReason !== 'end_turn') throw new Error(t('The agent ended the turn with the reason "{0}".', stopReason));
  await agent.deleteSession(agent.sessionId ?? '').catch(() => undefined);
  // Masked, since a commit is no place for a secret.
  const answer = timeline.state.range().entries.findLast(({ kind }) => kind === 'answer');
  return answer?.kind === 'answer' ? answer.text : '';
}
