import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import { realpath } from '../base/fs';
import { fairShare } from '../base/shares';
import { fenced } from '../base/text';
import type { Git } from '../files/git';
import { stagedChanges } from '../files/git-diffs';
import { inScratchFolder } from '../files/scratch';
import type { Chat } from './chat';
import { HiddenChats } from './hidden-chats';

const MAX_DIFF_CHARACTERS = 80_000;
const MAX_FILES = 200;
const MAX_LOG_CHARACTERS = 6000;
const READ_ONLY_MODES = ['ask', 'read-only', 'readonly'];

/**
 * Has an agent describe what is staged. Cursor edits without asking, so it works in an empty folder, and in a read-only
 * mode if it has one. Resolves to undefined if it is stopped.
 */
export async function writeCommitMessage(
  { hidden, git }: { hidden: HiddenChats; git: Git },
  { repository, agentName }: { repository: string; agentName: string },
  stop: AbortSignal,
): Promise<string | undefined> {
  const diff = await stagedChanges(git, repository);
  if (!diff) throw new Error(t('Nothing is staged. Stage the changes that the message is to describe.'));
  // There is no log before the first commit.
  const log = await git
    .run(repository, 'log', '-15', '--no-merges', '--no-show-signature', '--format=%B%n---')
    .catch(() => '');
  const text = [
    'Write the commit message for the staged changes below. Use no tools. Answer with the message alone, in one code block.',
    log &&
      `Follow the language, length and conventions of these recent messages:\n${fenced(log.slice(0, MAX_LOG_CHARACTERS))}`,
    fenced(withinBudget(diff)),
  ].join('\n\n');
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

/** Each file gets its share, so that a lock file cannot take all. The list of files comes first, and has one too. */
function withinBudget(diff: string): string {
  const [list = '', ...files] = diff.split(/^(?=diff --git )/m);
  const cutTo = (text: string, length: number): string =>
    text.length > length ? `${text.slice(0, length)}\n[the rest is left out]\n` : text;
  const shown = cutTo(list, MAX_DIFF_CHARACTERS / 4);
  const described = files.slice(0, MAX_FILES);
  const share = fairShare(
    described.map(({ length }) => length),
    MAX_DIFF_CHARACTERS - shown.length,
  );
  const more = files.length > MAX_FILES ? `[${files.length - MAX_FILES} more files are left out]` : '';
  return [shown, ...described.map((file) => cutTo(file, share)), more].join('');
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
  const mode = agent.options.find(({ category }) => category === 'mode');
  const readOnly = mode?.choices.find(({ value }) => READ_ONLY_MODES.includes(value));
  if (mode && readOnly) await agent.setOption(mode, readOnly.value);
  const stopReason = await agent.prompt({ id: randomUUID(), text, attachments: [] }, stop, () => undefined);
  if (stopReason !== 'end_turn') throw new Error(t('The agent ended the turn with the reason "{0}".', stopReason));
  await agent.deleteSession(agent.sessionId ?? '').catch(() => undefined);
  // Masked, since a commit is no place for a secret.
  const answer = timeline.state.range().entries.findLast(({ kind }) => kind === 'answer');
  return answer?.kind === 'answer' ? answer.text : '';
}
