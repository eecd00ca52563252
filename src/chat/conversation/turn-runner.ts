import { isDeepStrictEqual } from 'node:util';
import { t } from '@vscode/l10n';
import { Dismissed } from '../../agent/problems';
import { Emitter } from '../../base/emitter';
import type { Attachment } from '../../model/transcript/entries';
import { Attention } from '../attention';
import type { Changes } from '../changes/changes';
import { ProblemWatch } from '../changes/problem-watch';
import { AgentLink } from '../connection/agent-link';
import { continuationOf } from '../continuation';
import { Draft } from '../draft/draft';
import { holdsMask } from '../draft/restored';
import { Identity } from '../identity';
import { Decisions } from '../requests/decisions';
import { Runs } from '../runs/runs';
import type { Slice } from '../status-board';
import { Timeline } from '../timeline';
import type { Conversation } from './conversation';
import { outcomeOfError } from './outcomes';
import { Plans } from './plans';
import type { Message } from './queue';
import { SignIn } from './sign-in';
import type { Effect, Outcome } from './states';
import { Turn, type TurnHost } from './turn';

interface Parts {
  timeline: Timeline;
  conversation: Conversation;
  link: AgentLink;
  changes: Changes;
  plans: Plans;
  runs: Runs;
  signIn: SignIn;
  attention: Attention;
  problems: ProblemWatch;
  decisions: Decisions;
  draft: Draft;
  identity: Identity;
}

type Handlers = { [Type in Effect['type']]: (effect: Effect & { type: Type }) => unknown };

/** Carries out the effects of a chat's turn machine. */
export class TurnRunner {
  private readonly finished = new Emitter<Outcome>();
  /** A turn has ended by itself, and no other follows it. */
  readonly onFinished = this.finished.on;
  /** The last of each, until it has reported its end. */
  readonly underWay: { turn?: Promise<void>; connect?: Promise<void> } = {};
  private turn?: Turn;
  /** The message that takes up a turn which was cut off. */
  private continuationId?: string;

  /** Each turn owns `clock` while it runs. */
  constructor(
    private readonly clock: Slice<'clock'>,
    private readonly parts: Parts,
    private readonly host: TurnHost,
  ) {
    const { timeline, runs } = parts;
    timeline.onEvent((event) => {
      if (event.type === 'status' && event.change.conversation?.retryId === null) runs.forgetIfCutOff();
      if (event.type !== 'status' || !event.change.decisions) return;
      this.turn?.noteActivity();
      this.turn?.noteWaiting(timeline.status.decisions.pending.length > 0);
    });
  }

  get isRunning(): boolean {
    return this.turn !== undefined;
  }

  noteActivity(): void {
    this.turn?.noteActivity();
  }

  /** Has the agent carry on with a turn that was cut off, and a run go on from where it stood. */
  continueTurn(): void {
    const { timeline, conversation, runs, plans } = this.parts;
    const { request, message } = continuationOf(timeline) ?? {};
    if (!request || !message) return;
    // Its secret was not stored, so the user has to put it back.
    if (holdsMask(request)) {
      conversation.dispatch({ type: 'retry' });
      return;
    }
    this.continuationId = message.id;
    runs.resume(request.id);
    conversation.dispatch({ type: 'send', message: { ...message, correctsPlan: plans.waitingId } });
  }

  continueInNewSession(): void {
    const { conversation, link } = this.parts;
    if (conversation.blocker?.kind !== 'loadFailed') return;
    link.giveUpSession();
    conversation.dispatch({ type: 'sessionGivenUp' });
  }

  perform(effect: Effect): void {
    const { timeline, decisions, signIn, link, plans, draft } = this.parts;
    const handlers: Handlers = {
      record: ({ message }) => this.record(message),
      run: ({ message }) => (this.underWay.turn = this.run(message)),
      connect: () => (this.underWay.connect = this.startAgent()),
      cancelTurn: () => {
        decisions.refuseAll();
        this.turn?.stop();
      },
      cancelRequests: () => decisions.cancelAll(),
      cancelSignIn: () => signIn.abortAttempt(),
      endAgent: () => link.stop(),
      withdraw: ({ message }) => plans.onWithdrawn(message),
      notice: ({ notice, noticeId }) => timeline.notice(notice, noticeId),
      openEdit: ({ message }) => draft.beginEdit(message),
      closeEdit: () => draft.endEdit(),
      returnToComposer: ({ message }) => draft.takeBack(message),
      finished: ({ outcome }) => this.finished.fire(outcome),
    };
    (handlers[effect.type] as (effect: Effect) => unknown)(effect);
  }

  private record(message: Message): void {
    const { timeline, identity } = this.parts;
    const { id, text, attachments, mode } = message;
    const { agreed } = timeline.status.todos;
    timeline.put({ id, kind: 'user', text, attachments, mode, ...(agreed.length > 0 && { todos: [...agreed] }) });
    identity.nameAfterFirst(message);
  }

  /** A message that a reload left unsent goes after all. */
  private withdrawNotSent(promptId: string): void {
    const { timeline } = this.parts;
    const row = timeline.state.rowOf(promptId);
    for (const entry of row < 0 ? [] : timeline.state.range(row).entries)
      if (entry.kind === 'notice' && entry.promptId === promptId && entry.isUnanswered)
        timeline.put({ ...entry, level: 'info', text: t('This message was sent again.'), isUnanswered: undefined });
  }

  private shownOn({ id }: Message): Attachment[] {
    const entry = this.parts.timeline.original(id);
    return entry?.kind === 'user' ? entry.attachments : [];
  }

  private showOn({ id }: Message, attachments: Attachment[]): void {
    const { timeline } = this.parts;
    const entry = timeline.original(id);
    if (entry?.kind === 'user' && !isDeepStrictEqual(entry.attachments, attachments))
      timeline.put({ ...entry, attachments });
  }

  private async run(message: Message): Promise<void> {
    const { timeline, link, changes, plans, conversation, decisions, attention, runs, problems, signIn } = this.parts;
    decisions.stopRefusing();
    attention.clear();
    runs.beforeTurn();
    this.withdrawNotSent(message.id);
    plans.onLeaving(message);
    const edits = plans.takeEdits(message);
    // A message that is tried again keeps the edits that it took the first time.
    const taken = without(this.shownOn(message), message.attachments);
    const whole = { ...message, attachments: [...message.attachments, ...taken, ...edits.attachments] };
    this.showOn(message, whole.attachments);
    const turn = new Turn(
      whole,
      {
        timeline,
        clock: this.clock,
        link,
        changes,
        problems,
        briefings: () => [changes.briefing, link.briefingFor(message.id)],
        check: (stop) => runs.check(message.id, stop),
        report: (report) => conversation.dispatch(report),
      },
      this.host,
    );
    this.turn = turn;
    const outcome = await turn.run();
    this.turn = undefined;
    if (!turn.isHeard) {
      this.showOn(message, without(this.shownOn(message), edits.attachments));
      edits.giveBack();
    }
    if (outcome.kind === 'failed' && !turn.isHeard) plans.onWithdrawn(message);
    const needsNewSession =
      message.id === this.continuationId && outcome.kind === 'blocked' && outcome.blocker.kind === 'loadFailed';
    if (!needsNewSession) runs.afterTurn(message.id, outcome);
    conversation.dispatch({ type: 'ended', outcome: signIn.explain(outcome) });
    if (needsNewSession) this.continueInNewSession();
  }

  private async startAgent(): Promise<void> {
    const { link, conversation, signIn } = this.parts;
    const outcome = await link.ready().then(
      (): Outcome => ({ kind: 'done' }),
      (error: unknown): Outcome => (error instanceof Dismissed ? { kind: 'stopped' } : outcomeOfError(error)),
    );
    conversation.dispatch({ type: 'connected', outcome: signIn.explain(outcome) });
  }
}

function without(attachments: Attachment[], gone: Attachment[]): Attachment[] {
  return attachments.filter(({ id }) => !gone.some((other) => other.id === id));
}
