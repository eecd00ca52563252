import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { t } from '@vscode/l10n';
import { Blocked } from '../agent/problems';
import type { Outcome as Written } from '../model/changes';
import { isBusy, type ChatStatus } from '../model/status/status';
import { hasBegun, isBlank } from '../model/status/summary';
import type { Attachment, Prompt, Question, ToolEntry } from '../model/transcript/entries';
import type { Incoming } from '../review/undo/undoer';
import { Attention } from './attention';
import { Changes } from './changes/changes';
import { ProblemWatch } from './changes/problem-watch';
import { ReviewContext, type ChangesHost, type StoredJournal } from './changes/review-context';
import { AgentLink, type AgentSupply } from './connection/agent-link';
import { Conversation } from './conversation/conversation';
import { failureNotice } from './conversation/outcomes';
import { Plans } from './conversation/plans';
import { SignIn } from './conversation/sign-in';
import { Todos } from './conversation/todos';
import type { TurnHost } from './conversation/turn';
import { TurnRunner } from './conversation/turn-runner';
import { Comments } from './draft/comments';
import { Draft } from './draft/draft';
import { Identity } from './identity';
import { askUser } from './requests/ask-user';
import { Decisions } from './requests/decisions';
import type { ProjectRules } from './requests/rules/project-rules';
import { Rules } from './requests/rules/rules';
import { UnsentInput } from './requests/unsent-input';
import { Rewinds } from './rewinds';
import { Runs, type RunHost } from './runs/runs';
import type { Slices } from './status-board';
import type { Timeline } from './timeline';

export type ChatHost = AgentSupply & TurnHost & ChangesHost & RunHost & { projectRules: ProjectRules };

/** One live chat. It hands each slice of the status to its owner. */
export class Chat {
  readonly identity: Identity;
  readonly attention: Attention;
  readonly rules: Rules;
  readonly decisions: Decisions;
  readonly link: AgentLink;
  readonly draft: Draft;
  readonly unsent: UnsentInput;
  readonly conversation: Conversation;
  readonly changes: Changes;
  readonly rewinds: Rewinds;
  readonly comments: Comments;
  readonly plans: Plans;
  readonly signIn: SignIn;
  readonly runs: Runs;
  readonly turns: TurnRunner;
  readonly problems: ProblemWatch;
  /** The window that had it last went away in the middle of its turn. */
  wasJustCutOff = false;

  constructor(
    readonly id: string,
    readonly timeline: Timeline,
    slices: Omit<Slices, 'storage'>,
    journal: StoredJournal,
    private readonly host: ChatHost,
  ) {
    const identity = (this.identity = new Identity(slices.identity));
    this.rules = new Rules(slices.rules, timeline, host.projectRules, () => ({
      ...host.machine(),
      ...this.link.launch,
    }));
    const decisions = (this.decisions = new Decisions(slices.decisions, timeline, this.rules, {
      beforeCommand: () => this.changes.tracker.beforeAllowing(),
      onWaiting: (entryId, isWaiting) => this.changes.tracker.noteWaiting(entryId, isWaiting),
      isEditorTool: (server, tool) => this.link.tools.serves(server, tool),
    }));
    const draft = (this.draft = new Draft(slices.draft, timeline));
    const todos = new Todos(slices.todos, timeline);
    const awaitsHistory = timeline.status.connection.sessionId !== null && !hasBegun(timeline.state);
    const conversation = (this.conversation = new Conversation(
      { conversation: slices.conversation, queue: slices.queue },
      awaitsHistory,
      (effect) => this.turns.perform(effect),
    ));
    const listener = {
      asker: decisions,
      todos,
      onTitle: (title: string) => identity.takeAgentTitle(title),
      onActivity: () => this.turns.noteActivity(),
      aroundWrite: <T>(path: string, write: () => Promise<T>) => this.changes.tracker.writing(path, write),
      onEnded: () => decisions.cancelAll(),
      onSignedIn: () => this.signIn.noteMadeElsewhere(),
      ask: (title: string, questions: Question[], gone: AbortSignal) =>
        askUser(
          { timeline, decisions, send: (prompt) => this.send(prompt), patienceMs: host.patience.questionMs },
          title,
          questions,
          gone,
        ),
    };
    this.link = new AgentLink({ connection: slices.connection, options: slices.options }, timeline, listener, host);
    this.link.onOpen(() => this.rules.forgetShell());
    const { buildMode } = this.link.provider.dialect;
    this.attention = new Attention(slices.attention);
    this.unsent = new UnsentInput(slices.unsent, timeline, draft);
    const comments = (this.comments = new Comments(slices.comments, host.files));
    const inFolder = (name: string): string => resolve(timeline.status.identity.folder ?? '', name);
    const reviewed = {
      timeline,
      onlyReads: (call: ToolEntry) => this.rules.onlyReads(call),
      onMove: (from: string, to: string) => comments.followMove(inFolder(from), inFolder(to)),
    };
    this.changes = new Changes(new ReviewContext(slices.review, reviewed, journal, host));
    this.problems = new ProblemWatch(slices.problems, timeline, this.changes.turns, host.language, host.git);
    this.rewinds = new Rewinds(slices.rewound, {
      timeline,
      changes: this.changes,
      conversation,
      link: this.link,
      draft,
      todos,
    });
    this.plans = new Plans(slices.plans, { timeline, decisions, todos, conversation, buildMode });
    this.runs = new Runs(slices.run, { timeline, conversation, draft, changes: this.changes }, host);
    this.signIn = new SignIn(timeline, this.link, conversation);
    const { link, changes, plans, runs, signIn, attention, problems } = this;
    const parts = {
      timeline,
      conversation,
      link,
      changes,
      plans,
      runs,
      signIn,
      attention,
      problems,
      decisions,
      draft,
      identity,
    };
    this.turns = new TurnRunner(slices.clock, parts, host);
    link.onOpen(() => void this.shareTitle());
    // An agent may store a session only with its first turn.
    this.turns.onFinished(() => void this.shareTitle());
  }

  get status(): ChatStatus {
    return this.timeline.status;
  }

  get isBlank(): boolean {
    return isBlank(this.timeline.state);
  }

  /** Its folder, if this window may run anything there. */
  get trustedFolder(): string | undefined {
    const { folder } = this.status.identity;
    return folder !== null && this.host.hasFolderNow(folder) ? folder : undefined;
  }

  rename(title: string): void {
    this.identity.rename(title);
    void this.shareTitle();
  }

  /** Starts the agent ahead of a message, so that the pickers fill and anything in the way shows early. */
  async connect(): Promise<void> {
    this.conversation.dispatch({ type: 'connect' });
    await this.turns.underWay.connect;
  }

  /** Sends what is in the composer, and the part of the editor that was offered beside it. */
  sendDraft(text: string, ...offered: Attachment[]): void {
    if (this.status.draft.resendId !== null) return;
    this.draft.submit(text, offered, ({ id, ...composed }) => {
      if (this.status.queue.editingId === null) this.send({ id, ...composed });
      else this.conversation.dispatch({ type: 'saveEdit', composed });
    });
  }

  send(prompt: Prompt): void {
    this.conversation.dispatch({ type: 'send', message: { ...prompt, correctsPlan: this.plans.waitingId } });
  }

  /** Makes changes that come from a worktree as a turn, whose problems are listed like any other's. */
  async bringIn(incoming: Incoming, beforeWriting: (turnId: string) => Promise<unknown>): Promise<Written> {
    const [promptId, startedAt] = [randomUUID(), Date.now()];
    const findProblems = this.problems.beforeTurn(this.status.identity.folder ?? '');
    const outcome = await this.changes.applies.bringIn(promptId, incoming, () => beforeWriting(promptId));
    if (outcome.done.length > 0)
      findProblems({ id: randomUUID(), kind: 'end', promptId, ms: Date.now() - startedAt, hasAnswer: false });
    return outcome;
  }

  stop(): void {
    this.conversation.dispatch({ type: 'stop' });
    if (!this.turns.isRunning) this.runs.stop();
  }

  markCutOff(isNew: boolean): void {
    this.wasJustCutOff = isNew;
    this.attention.mark('cutOff');
  }

  retry(): void {
    this.conversation.dispatch({ type: 'retry' });
  }

  /** The folder is part of the agent's session, so it is fixed once the chat has begun, unless it has been lost. */
  moveTo(folder: string): void {
    const { connection, identity } = this.status;
    const isFixed = hasBegun(this.timeline.state) || connection.sessionId !== null || identity.projectRoot !== null;
    if (isFixed && identity.folder !== null) return;
    this.identity.moveTo(folder);
    this.changes.recover();
    this.changes.tracker.warmUp();
    this.conversation.dispatch({ type: 'goOn' });
  }

  continueWithoutMode(): void {
    if (this.conversation.blocker?.kind !== 'modeUnavailable') return;
    this.link.options.giveUpMode();
    this.retry();
  }

  /** Ends the agent, and resolves when its turn has ended with all its changes on record. */
  async stopForGood(): Promise<void> {
    this.conversation.dispatch({ type: 'close' });
    await Promise.all([this.link.dispose(), this.turns.underWay.turn]);
  }

  async restart(): Promise<void> {
    this.conversation.dispatch({ type: 'interrupt' });
    await Promise.all([this.link.stop(), ...Object.values(this.turns.underWay)]);
    this.conversation.dispatch({ type: 'goOn' });
  }

  /** During a turn only a mode acts at once. A model or its parameters apply from the next message. */
  async setOption(id: string, value: string): Promise<void> {
    const option = this.link.options.choose(id, value);
    if (!option) return;
    const { conversation, link, timeline } = this;
    if (option.category === 'mode') conversation.dispatch({ type: 'modeChosen', mode: value });
    if (option.category === 'mode' && conversation.blocker?.kind === 'modeUnavailable') this.retry();
    if (this.status.conversation.signingIn) return;
    try {
      await (isBusy(this.status.conversation) ? link.applyMode() : link.ready());
      if (option.note) timeline.noticeOnce({ level: 'info', text: option.note });
    } catch (error) {
      if (error instanceof Blocked) conversation.dispatch({ type: 'blocked', blocker: error.blocker });
      else timeline.notice(failureNotice(error));
      if (this.status.conversation.phase === 'running')
        timeline.notice({
          level: 'warning',
          text: t('The running turn keeps its mode. Stop it if it must not go on.'),
        });
    }
  }

  dispose(): Promise<void> {
    this.changes.tracker.dispose();
    this.runs.dispose();
    this.conversation.dispatch({ type: 'close' });
    return this.link.dispose();
  }

  private async shareTitle(): Promise<void> {
    const { title, renamed } = this.status.identity;
    if (!renamed || title === null) return;
    const stored = await this.link.shareTitle(title);
    if (stored !== title && this.status.identity.title === title) this.identity.rename(stored);
  }
}
