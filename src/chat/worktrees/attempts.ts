import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import type { Candidate, SetUpUser } from '../../api/worktrees';
import { errorMessage, oneLine } from '../../base/text';
import { nameOf, type Worktree, type WorktreeRecords } from '../../checkout/worktrees/records';
import { ATTEMPTS, type Attempt, type Comparison } from '../../model/attempts';
import { joined } from '../../model/message/attached';
import { modelOf, withChoices } from '../../model/status/status';
import { activityOf, TITLE_LENGTH } from '../../model/status/summary';
import type { ChatState } from '../../model/transcript/chat-state';
import type { Attachment, Entry } from '../../model/transcript/entries';
import type { Chat } from '../chat';
import { defaultModelOf, makeDefault } from '../default-model';
import { asOfProject } from '../draft/fresh';
import { holdsMask } from '../draft/restored';
import type { HiddenChats } from '../hidden-chats';
import type { History } from '../history';
import type { ChatStore } from '../store/chat-store';
import { copiedTo } from './attachments';
import type { ChatStart, WorktreeStarter } from './starter';
import type { Worktrees } from './worktrees';

const CLOSING_CHARACTERS = 10_000;

interface AttemptsHost {
  starter: WorktreeStarter;
  worktrees: Worktrees;
  records: WorktreeRecords;
  history: History;
  hidden: HiddenChats;
  store: ChatStore;
}

/** One message, tried in several worktrees. */
export class Attempts {
  constructor(private readonly host: AttemptsHost) {}

  /** Sends a chat's draft, which stays where it is until all have it. Returns their group. */
  async start(
    source: Chat,
    candidates: Candidate[],
    setUpUser: SetUpUser,
    { offered = [], fromHead = false }: { offered?: Attachment[]; fromHead?: boolean } = {},
  ): Promise<string> {
    if (candidates.length < ATTEMPTS.min || candidates.length > ATTEMPTS.max) throw new Error(t('Choose two to four.'));
    await source.draft.settled();
    assertHasDraft(source);
    const { identity, draft } = source.status;
    const attached = joined(draft.attachments, offered).map((one) => asOfProject(one, identity));
    const { hidden } = this.host;
    const choosesModels = modelOf(source.status)?.note && candidates.some(({ model }) => model !== undefined);
    const usual = choosesModels ? await hidden.lend(identity, defaultModelOf).catch(() => undefined) : undefined;
    const started = await this.host.starter.start(
      identity,
      candidates.map((one) => startOf(source, one)),
      setUpUser,
      fromHead,
    );
    attached.push(...source.plans.takeEdits({}).attachments);
    const group = randomUUID();
    const request = oneLine(draft.text || (draft.attachments[0]?.label ?? ''), TITLE_LENGTH);
    for (const [nth, { chat, worktree }] of started.entries()) {
      const { label } = candidates[nth] as Candidate;
      await this.host.records.change(worktree, { attempt: { group, nth, label, chatId: chat.id } });
      chat.identity.rename(t('{0}: {1}', label, request));
      const attachments = await copiedTo(chat, attached, this.host.store);
      chat.send({ id: randomUUID(), text: draft.text, attachments });
    }
    const now = source.status.draft;
    if (now.text === draft.text && now.attachments === draft.attachments)
      source.draft.submit(now.text, [], () => undefined);
    if (usual) {
      const choosing = started.filter(({ chat }) => chat.status.identity.agentName === identity.agentName);
      await Promise.allSettled(choosing.map(({ chat }) => chat.link.ready()));
      const warn = (text: string): void => void source.timeline.notice({ level: 'warning', text });
      await hidden.lend(identity, (chat) => makeDefault(chat, usual, warn));
    }
    return group;
  }

  /** The worktrees that are left of a group. */
  async members(group: string): Promise<Worktree[]> {
    return (await this.host.records.all()).filter(({ attempt, unfinished }) => attempt?.group === group && !unfinished);
  }

  async compare(group: string): Promise<Comparison> {
    const comparison: Comparison = { group, request: '', attempts: [] };
    for (const worktree of await this.members(group)) {
      const state = await this.host.history.stateOf(worktree.attempt?.chatId ?? '').catch(() => undefined);
      const entries = state?.range().entries ?? [];
      const first = entries.find(({ kind }) => kind === 'user');
      if (first?.kind === 'user') comparison.request ||= oneLine(first.text.split('\n')[0] ?? '', 200);
      comparison.attempts.push({
        id: nameOf(worktree),
        label: worktree.attempt?.label ?? '',
        state: state ? stateOf(state, entries) : 'chatDeleted',
        ms: state && workingMs(state, entries),
        remark: remarkOn(entries),
        ...factsOf(entries, state?.status.decisions.pending.map(({ entryId }) => entryId) ?? []),
        ...(await this.workOf(worktree)),
      });
    }
    return comparison;
  }

  private async workOf(given: Worktree): Promise<Pick<Attempt, 'counts' | 'stranded' | 'problem' | 'isApplied'>> {
    try {
      const account = await this.host.worktrees.accountOf(given);
      const counts = await account.trees.counts(account.start, account.now);
      return {
        counts,
        stranded: account.stranded.map(({ path }) => path),
        isApplied: await this.host.worktrees.isInProject(account),
      };
    } catch (error) {
      return { problem: errorMessage(error), isApplied: false };
    }
  }
}

export function assertHasDraft({ status: { draft, storage } }: Chat): void {
  if (storage.elsewhere) throw new Error(t('This chat was opened in another window'));
  if (draft.setAside !== null || (!draft.text.trim() && draft.attachments.length === 0))
    throw new Error(t('Write the message in the chat first, without sending it.'));
  if (holdsMask(draft))
    throw new Error(t('A secret was removed from this message when it was saved. Edit the message first.'));
}

/** A model's other options may not suit another, so only the mode goes along. */
function startOf({ status }: Chat, { agentName, model }: Candidate): ChatStart {
  const own = agentName === status.identity.agentName ? withChoices(status.options) : [];
  const options = own.flatMap((option) =>
    option.category === 'model'
      ? { ...option, value: model ?? option.value }
      : option.category === 'mode'
        ? option
        : [],
  );
  return { agentName, options };
}

function stateOf({ status }: ChatState, entries: Entry[]): Attempt['state'] {
  const activity = activityOf(status);
  if (activity === 'working' || activity === 'waiting') return activity;
  const start = entries.findLastIndex(({ kind }) => kind === 'user');
  const turn = start < 0 ? [] : entries.slice(start);
  const ending = turn.findLast((entry) => entry.kind === 'notice' && entry.promptId !== undefined);
  if (ending?.kind === 'notice') return ending.level === 'error' ? 'failed' : 'stopped';
  return turn.some(({ kind }) => kind === 'end') ? 'finished' : 'stopped';
}

/** The user can answer only one attempt at a time, so a wait says nothing of the model. */
function workingMs({ status: { clock } }: ChatState, entries: Entry[]): number | undefined {
  const times = entries.flatMap((entry) => (entry.kind === 'end' ? entry.ms - (entry.waitedMs ?? 0) : []));
  if (clock.startedAt !== null) times.push((clock.waitingSince ?? Date.now()) - clock.startedAt - clock.waitedMs);
  return times.length > 0 ? times.reduce((sum, ms) => sum + ms) : undefined;
}

/** Why its last turn failed, or else what went wrong before its first. */
function remarkOn(entries: Entry[]): string | undefined {
  const last = entries.at(-1);
  const before = entries.slice(
    0,
    Math.max(
      0,
      entries.findIndex(({ kind }) => kind === 'user'),
    ),
  );
  const notice =
    last?.kind === 'notice' && last.level === 'error'
      ? last
      : before.findLast((one) => one.kind === 'notice' && one.level === 'warning');
  return notice?.kind === 'notice'
    ? oneLine([notice.text, notice === last && notice.detail].filter(Boolean).join(' '), 200)
    : undefined;
}

/** A command that awaits permission has not run. */
function factsOf(entries: Entry[], awaitedIds: string[]): Pick<Attempt, 'lastCommand' | 'closingWords'> {
  const call = entries.findLast(
    (entry) => entry.kind === 'tool' && entry.command !== undefined && !awaitedIds.includes(entry.id),
  );
  const answer = entries.findLast(({ kind, parentId }) => kind === 'answer' && !parentId);
  const words = answer?.kind === 'answer' ? answer.text.trim() : '';
  return {
    lastCommand:
      call?.kind === 'tool'
        ? { command: oneLine(call.command ?? '', 200), status: call.status, exitCode: call.exitCode }
        : undefined,
    // Its start is kept, since Markdown that is cut there can turn code into prose.
    closingWords: words.length > CLOSING_CHARACTERS ? `${words.slice(0, CLOSING_CHARACTERS)}…` : words,
  };
}
