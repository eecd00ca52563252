// A fresh session reviews some changes. What it finds goes to the chat that works on them, for the user to choose from.
import { t } from '@vscode/l10n';
import { Blocked } from '../../agent/problems';
import type { ReviewRequest, ReviewResult } from '../../api/in-editor';
import { errorMessage, oneLine } from '../../base/text';
import type { Git } from '../../files/git';
import { branchChanges, uncommittedChanges } from '../../files/git-diffs';
import type { TextFiles } from '../../files/text-files';
import { textAttachment } from '../../model/message/attached';
import { chosenName, modelOf, type ConfigOption } from '../../model/status/status';
import { TITLE_LENGTH, titleOf } from '../../model/status/summary';
import { diffWithin } from '../../model/text/diff-budget';
import { REVIEW_REQUEST } from '../../model/text/findings';
import { requestsOf } from '../../model/text/recap';
import type { Attachment, Notice } from '../../model/transcript/entries';
import { standing } from '../../model/transcript/rewound';
import type { Chat } from '../chat';
import type { Chats } from '../chats';
import { readOnlyModeIn } from '../connection/chat-options';
import { makeDefault } from '../default-model';
import type { HiddenChats } from '../hidden-chats';
import { notReady, runOneTurn, type TurnEnd } from './one-turn';
import { takeFindings } from './take-findings';

const DIFF_CHARACTERS = 150_000;
const REQUESTS_CHARACTERS = 8000;

interface Host {
  chats: Chats;
  hidden: HiddenChats;
  git: Git;
  files: TextFiles;
}

/** Resolves to undefined if it is stopped. */
export async function reviewChanges(
  given: Chat,
  request: ReviewRequest,
  stop: AbortSignal,
  host: Host,
): Promise<ReviewResult | undefined> {
  const { chats } = host;
  const folder = given.trustedFolder;
  if (folder === undefined) throw new Error(t("This chat's folder is not open"));
  const diff = await diffOf(given, request.scope, folder, host.git);
  if (!diff) throw new Error(t('There are no changes to review.'));
  const reviewer = chats.createInBackground({ folder, agentName: request.agentName, isAside: true });
  reviewer.identity.rename(t('Review of {0}', oneLine(scopeLabel(given, request.scope), TITLE_LENGTH)));
  const { end, by, notices } = await ask(reviewer, request.model, attachmentsFor(given, diff), stop, host.hidden);

  // It may have been closed meanwhile, or have been dropped as empty.
  const chat = await chats.load(given.id).catch(() => chats.create({ folder }));
  const changed = reviewer.changes.turns.changedBy(end.promptId);
  if (changed.length > 0) {
    reviewer.identity.joinList();
    const text = t(
      'The reviewer changed these files. Keep or undo them in the chat "{0}".',
      titleOf(reviewer.status.identity),
    );
    notices.push({ level: 'warning', text, detail: changed.join('\n') });
  }
  if (diff.length > DIFF_CHARACTERS)
    notices.push({ level: 'warning', text: t('The changes are long, so the reviewer was given a part of each file.') });
  chats.closeIfSpent(reviewer);
  for (const notice of notices) chat.timeline.notice(notice);
  if (end.outcome === 'stopped') return undefined;
  if (end.outcome === 'done')
    return { chat, reviewerId: reviewer.id, ...(await takeFindings(chat, end.said, by, host.files)) };
  const summary = t('The review by {0} did not finish. {1}', by, end.said);
  chat.timeline.notice({ level: 'error', text: summary });
  return { chat, reviewerId: reviewer.id, summary, isRead: false };
}

async function ask(
  reviewer: Chat,
  model: string | undefined,
  attachments: Attachment[],
  stop: AbortSignal,
  hidden: HiddenChats,
): Promise<{ end: TurnEnd; by: string; notices: Notice[] }> {
  const { link, decisions } = reviewer;
  const { agentName, folder } = reviewer.status.identity;
  const notices: Notice[] = [];
  const warn = (text: string): void => void notices.push({ level: 'warning', text });
  // Nobody watches this chat, to end an agent that does not listen.
  const halt = (): void => {
    reviewer.stop();
    void link.stop();
  };
  stop.addEventListener('abort', halt);
  decisions.asksAboutAll = true;
  let usual: ConfigOption | undefined;
  let end: TurnEnd | undefined;
  try {
    stop.throwIfAborted();
    await link.ready();
    stop.throwIfAborted();
    const offered = modelOf(reviewer.status);
    if (offered && model !== undefined) usual = link.options.choose(offered.id, model);
    const readOnly = readOnlyModeIn(reviewer.status.options.current);
    if (readOnly) link.options.switchMode(readOnly.value);
    else warn(t('{0} has no read-only mode, so nothing kept it from editing during the review.', agentName));
    await link.ready();
    stop.throwIfAborted();
  } catch (error) {
    const said = error instanceof Blocked ? notReady() : errorMessage(error);
    end = { promptId: '', outcome: stop.aborted ? 'stopped' : 'failed', said };
  }
  // An agent with a note on its model has saved the choice as its default. Another process takes that back at once.
  const restoring = usual?.note && hidden.lend({ agentName, folder }, (chat) => makeDefault(chat, usual, warn));
  end ??= await runOneTurn(reviewer, REVIEW_REQUEST, attachments);
  stop.removeEventListener('abort', halt);
  // A request that is held up would be sent later, when the rules apply again.
  if (reviewer.status.conversation.blocker) reviewer.stop();
  decisions.asksAboutAll = false;
  await restoring;

  const used = modelOf(reviewer.status);
  // Or opening this chat would save its model again.
  if (usual?.note) link.options.choose(usual.id, usual.value);
  return { end, by: used ? t('{0} ({1})', agentName, chosenName(used)) : agentName, notices };
}

async function diffOf(chat: Chat, scope: ReviewRequest['scope'], folder: string, git: Git): Promise<string> {
  if (scope === 'chat') return chat.changes.uncommittedDiff();
  return scope === 'uncommitted' ? uncommittedChanges(git, folder) : (await branchChanges(git, folder)).text;
}

function scopeLabel({ status }: Chat, scope: ReviewRequest['scope']): string {
  return { chat: titleOf(status.identity), uncommitted: t('the uncommitted changes'), branch: t('the branch') }[scope];
}

function attachmentsFor({ timeline: { state }, status }: Chat, diff: string): Attachment[] {
  const texts: [string, string][] = [
    [t('What was asked for'), requestsOf(standing(state, state.undeferred()), REQUESTS_CHARACTERS).join('\n\n')],
    [t('Changes'), diffWithin(diff, DIFF_CHARACTERS)],
    [t('Dismissed findings, not to be raised again'), status.comments.dismissed.map(({ text }) => text).join('\n\n')],
  ];
  return texts.flatMap(([label, text]) => (text ? textAttachment(label, text) : []));
}
