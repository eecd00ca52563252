import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import { Blocked, Dismissed } from '../agent/problems';
import { Emitter } from '../base/emitter';
import type { Attachment, Prompt, Question } from '../model/entries';
import { isBusy, type ChatStatus } from '../model/status';
import { problemsText } from '../model/problems';
import { compactCommand, hasBegun } from '../model/summary';
import type { Incoming, Outcome as Written } from '../review/undo/undoer';
import { Attention } from './attention';
import { Changes } from './changes/changes';
import { Desk, type ChangesHost, type KeptJournal } from './changes/desk';
import { ProblemWatch } from './changes/problem-watch';
import { AgentLink, type AgentSupply } from './connection/agent-link';
import { continuationOf } from './continuation';
import { Conversation } from './conversation/conversation';
import { failureNotice, outcomeOfError } from './conversation/outcomes';
import { Plans } from './conversation/plans';
import type { Message } from './conversation/queue';
import { SignIn } from './conversation/sign-in';
import type { Effect, Outcome } from './conversation/states';
import { Todos } from './conversation/todos';
import { Turn, type TurnHost } from './conversation/turn';
import { Comments } from './draft/comments';
import { Draft } from './draft/draft';
import { freshen } from './draft/fresh';
import { holdsMask } from './draft/restored';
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

type Handlers = { [Type in Effect['type']]: (effect: Effect & { type: Type }) => unknown };

/** One live chat. It hands each slice of the status to its owner, and carries out the turn machine's effects. */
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
  /** The window that had it last went away in the middle of its turn. */
  wasJustCutOff = false;
  private readonly finished = new Emitter<Outcome>();
  /** A turn has ended by itself, and no other follows it. */
  readonly onFinished = this.finished.on;
  /** Each turn in its time owns it. */
  private readonly clock: Slices['clock'];
  private readonly problems: ProblemWatch;
  private turn?: Turn;
  /** The message that takes up a turn which was cut off. */
  private continuationId?: string;
  /** The last of each, until it has reported its end. */
  private readonly underWay: { turn?: Promise<void>; connect?: Promise<void> } = {};

  constructor(
    readonly id: string,
    readonly timeline: Timeline,
    slices: Omit<Slices, 'storage'>,
    journal: KeptJournal,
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
      (effect) => this.perform(effect),
    ));
    const listener = {
      asker: decisions,
      todos,
      onTitle: (title: string) => identity.takeAgentTitle(title),
      onActivity: () => this.turn?.noteActivity(),
      aroundWrite: <T>(path: string, write: () => Promise<T>) => this.changes.tracker.writing(path, write),
      onEnded: () => decisions.cancelAll(),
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
    this.clock = slices.clock;
    this.attention = new Attention(slices.attention);
    this.unsent = new UnsentInput(slices.unsent, timeline, draft);
    this.changes = new Changes(
      new Desk(slices.review, { timeline, onlyReads: (call) => this.rules.onlyReads(call) }, journal, host),
    );
    this.problems = new ProblemWatch(slices.problems, timeline, this.changes.turns, host.language);
    this.rewinds = new Rewinds(slices.rewound, {
      timeline,
      changes: this.changes,
      conversation,
      link: this.link,
      draft,
      todos,
    });
    this.comments = new Comments(slices.comments, host.files);
    this.plans = new Plans(slices.plans, { timeline, decisions, todos, conversation, buildMode });
    this.runs = new Runs(slices.run, { timeline, conversation, draft, changes: this.changes }, host);
    this.signIn = new SignIn(timeline, this.link, conversation);
    timeline.onEvent((event) => {
      if (event.type === 'status' && event.change.conversation?.retryId === null) this.runs.forgetIfCutOff();
      if (event.type !== 'status' || !event.change.decisions) return;
      this.turn?.noteActivity();
      this.turn?.noteWaiting(timeline.status.decisions.pending.length > 0);
    });
  }

  get status(): ChatStatus {
    return this.timeline.status;
  }

  /** Its folder, if this window may run anything there. */
  get trustedFolder(): string | undefined {
    const { folder } = this.status.identity;
    return folder !== null && this.host.hasFolder(folder) ? folder : undefined;
  }

  /** Starts the agent ahead of a message, so that the pickers fill and anything in the way shows early. */
  async connect(): Promise<void> {
    this.conversation.dispatch({ type: 'connect' });
    await this.underWay.connect;
  }

  /** Sends what is in the composer, and what is `implied`: the offered part of the editor, and files that it names. */
  sendDraft(text: string, ...implied: Attachment[]): void {
    this.draft.submit(text, implied, ({ id, ...composed }) => {
      if (this.status.queue.editingId === null) this.send({ id, ...composed });
      else this.conversation.dispatch({ type: 'saveEdit', composed });
    });
  }

  async asSentNow(attachment: Attachment): Promise<Attachment> {
    return (await freshen(attachment, this.status.identity, this.host)).attachment;
  }

  send(prompt: Prompt): void {
    this.conversation.dispatch({ type: 'send', message: { ...prompt, correctsPlan: this.plans.waitingId } });
  }

  /** A rejection can carry no text, so the reason is a message of its own. One that comes too late goes to the draft. */
  async rejectWithReason(id: string, reason: string): Promise<void> {
    const entryId = this.status.decisions.pending.find((decision) => decision.id === id)?.entryId;
    if (entryId) this.unsent.discard(entryId);
    const subject = this.decisions.reject(id);
    if (!subject) {
      this.draft.takeBack({ text: reason, attachments: [] });
      return;
    }
    this.decisions.refuseAll();
    // The rejection must reach the agent before the turn is cancelled.
    await setImmediate();
    const rejected: Attachment = {
      id: randomUUID(),
      kind: 'text',
      label: t('Rejected request'),
      text: subject.command ?? subject.title,
    };
    this.conversation.dispatch({ type: 'steer', message: { id: randomUUID(), text: reason, attachments: [rejected] } });
  }

  /** As one message. The draft stays, unless the comments have lost a secret and join it to be put right. */
  async sendComments(): Promise<void> {
    const text = await this.comments.take(this.status.identity.folder ?? '');
    const message = { id: randomUUID(), text, attachments: [] };
    if (holdsMask(message)) this.draft.takeBack(message);
    else this.send(message);
  }

  /** Asks for the problems that a turn brought to be fixed, and for no others. */
  fixProblems(endId: string): void {
    const end = this.timeline.original(endId);
    const { fresh = [], count = 0 } = (end?.kind === 'end' && end.problems) || {};
    if (fresh.length === 0) return;
    const lines = [
      t('Fix these new problems:'),
      problemsText(fresh, String),
      count > fresh.length && t('and {0} more', count - fresh.length),
    ];
    this.send({ id: randomUUID(), text: lines.filter(Boolean).join('\n'), attachments: [] });
  }

  /** Makes changes that come from a worktree as a turn, whose problems are listed like any other's. */
  async bringIn(files: Incoming[], beforeWriting: (turnId: string) => Promise<unknown>): Promise<Written> {
    const [promptId, startedAt] = [randomUUID(), Date.now()];
    const findProblems = this.problems.beforeTurn(this.status.identity.folder ?? '');
    const outcome = await this.changes.applies.bringIn(promptId, files, () => beforeWriting(promptId));
    if (outcome.done.length > 0)
      findProblems({ id: randomUUID(), kind: 'end', promptId, ms: Date.now() - startedAt, hasAnswer: false });
    return outcome;
  }

  /** Has the agent shorten its own record of the conversation. The draft stays. */
  compact(): void {
    const name = compactCommand(this.status.connection.commands);
    if (name) this.send({ id: randomUUID(), text: `/${name}`, attachments: [] });
  }

  stop(): void {
    this.conversation.dispatch({ type: 'stop' });
    if (!this.turn) this.runs.stop();
  }

  markCutOff(isNew: boolean): void {
    this.wasJustCutOff = isNew;
    this.attention.mark('cutOff');
  }

  /** Has the agent carry on with a turn that was cut off, and a run go on from where it stood. */
  continueTurn(): void {
    const { request, message } = continuationOf(this.timeline) ?? {};
    if (!request || !message) return;
    // Its secret was not stored, so the user has to put it back.
    if (holdsMask(request)) {
      this.retry();
      return;
    }
    this.continuationId = message.id;
    this.runs.resume(request.id);
    this.send(message);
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

  continueInNewSession(): void {
    if (this.conversation.blocker?.kind !== 'loadFailed') return;
    this.link.giveUpSession();
    this.conversation.dispatch({ type: 'sessionGivenUp' });
  }

  continueWithoutMode(): void {
    if (this.conversation.blocker?.kind !== 'modeUnavailable') return;
    this.link.options.giveUpMode();
    this.retry();
  }

  /** Ends the agent, and resolves when its turn has ended with all its changes on record. */
  async stopForGood(): Promise<void> {
    this.conversation.dispatch({ type: 'close' });
    await Promise.all([this.link.dispose(), this.underWay.turn]);
  }

  async restart(): Promise<void> {
    this.conversation.dispatch({ type: 'interrupt' });
    await Promise.all([this.link.stop(), ...Object.values(this.underWay)]);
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

  private perform(effect: Effect): void {
    const handlers: Handlers = {
      record: ({ message }) => this.record(message),
      run: ({ message }) => (this.underWay.turn = this.run(message)),
      connect: () => (this.underWay.connect = this.startAgent()),
      cancelTurn: () => {
        this.decisions.refuseAll();
        this.turn?.stop();
      },
      cancelRequests: () => this.decisions.cancelAll(),
      cancelSignIn: () => this.signIn.abortAttempt(),
      endAgent: () => this.link.stop(),
      withdraw: ({ message }) => this.plans.onWithdrawn(message),
      notice: ({ notice, noticeId }) => this.timeline.notice(notice, noticeId),
      openEdit: ({ message }) => this.draft.beginEdit(message),
      closeEdit: () => this.draft.endEdit(),
      returnToComposer: ({ message }) => this.draft.takeBack(message),
      finished: ({ outcome }) => this.finished.fire(outcome),
    };
    (handlers[effect.type] as (effect: Effect) => unknown)(effect);
  }

  private record(message: Message): void {
    const { id, text, attachments, mode } = message;
    const { agreed } = this.status.todos;
    this.timeline.put({ id, kind: 'user', text, attachments, mode, ...(agreed.length > 0 && { todos: [...agreed] }) });
    this.identity.nameAfterFirst(message);
  }

  private async run(message: Message): Promise<void> {
    const { timeline, link, changes, plans, conversation } = this;
    this.decisions.stopRefusing();
    this.attention.clear();
    this.runs.beforeTurn();
    plans.onLeaving(message);
    const turn = new Turn(
      message,
      {
        timeline,
        clock: this.clock,
        link,
        changes,
        problems: this.problems,
        briefings: () => [changes.briefing, plans.briefingFor(message), link.briefingFor(message.id)],
        check: (stop) => this.runs.check(message.id, stop),
        report: (report) => conversation.dispatch(report),
      },
      this.host,
    );
    this.turn = turn;
    const outcome = await turn.run();
    this.turn = undefined;
    if (outcome.kind === 'failed' && !turn.isHeard) plans.onWithdrawn(message);
    const needsNewSession =
      message.id === this.continuationId && outcome.kind === 'blocked' && outcome.blocker.kind === 'loadFailed';
    if (!needsNewSession) this.runs.afterTurn(message.id, outcome);
    conversation.dispatch({ type: 'ended', outcome: this.signIn.explain(outcome) });
    if (needsNewSession) this.continueInNewSession();
  }

  private async startAgent(): Promise<void> {
    const outcome = await this.link.ready().then(
      (): Outcome => ({ kind: 'done' }),
      (error: unknown): Outcome => (error instanceof Dismissed ? { kind: 'stopped' } : outcomeOfError(error)),
    );
    this.conversation.dispatch({ type: 'connected', outcome: this.signIn.explain(outcome) });
  }
}
