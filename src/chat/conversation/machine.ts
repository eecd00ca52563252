// The conversation's one transition function. It is pure: Chat carries out the effects.
import { t } from '@vscode/l10n';
import { isBusy } from '../../model/status/status';
import { findQueued, move, pause, replace, takeDue, unpause, without, type Message, type Queue } from './queue';
import type { Effect, Event, Failed, Outcome, PhaseState, QueueEvent, State, Step } from './states';

type In<Phase extends State['phase']> = State & { phase: Phase };

export function transition(state: State, event: Event): Step {
  const [next, effects] = then(react(state, event), (reacted) => startWhatIsDue(reacted, event));
  const isFinished = event.type === 'ended' && isBusy(state) && state.phase !== 'stopping' && !isBusy(next);
  return [next, isFinished ? [...effects, { type: 'finished', outcome: event.outcome }] : effects];
}

function react(state: State, event: Event): Step {
  switch (event.type) {
    case 'send':
      return tryAgainFor(withQueue(state, { ...state.queue, next: [...state.queue.next, event.message] }));
    case 'build':
      return [withQueue(state, { ...state.queue, build: event.message }), []];
    case 'steer':
      return sendAtOnce(state, event.message);
    case 'stop':
      return stop(withQueue(state, pause(state.queue)));
    case 'interrupt':
      // What was sent after Stop is meant for the agent that follows.
      return interrupt(isBusy(state) && state.phase !== 'stopping' ? withQueue(state, pause(state.queue)) : state);
    case 'close':
      return interrupt(withQueue(state, pause(state.queue)));
    case 'retry':
      return retry(state);
    case 'goOn':
      return goOn(state);
    case 'connect':
      return connect(state);
    case 'sessionGivenUp':
      return goOn({ ...state, awaitsHistory: false });
    case 'rewound':
      return then(stop(withQueue(state, pause(state.queue))), (stopped) => [forgetFailure(stopped), []]);
    case 'modeChosen':
      return dropBuildUnlessIn(event.mode, state);
    case 'recovered':
      return [state.phase === 'idle' ? become(state, { phase: 'failed', failed: event.failed }) : state, []];
    case 'blocked':
      return [block(state, event), []];
    case 'signInStarted':
      return [state.phase === 'blocked' ? { ...state, signingIn: event.way } : state, []];
    case 'signInAbandoned':
      return state.phase === 'blocked'
        ? abandonSignIn({ ...state, blocker: event.blocker ?? state.blocker })
        : [state, []];
    case 'sent':
      return [state.phase === 'preparing' ? { ...state, phase: 'running', silent: false } : state, []];
    case 'silence':
      return [state.phase === 'running' ? { ...state, silent: event.silent } : state, []];
    case 'stopIgnored':
      return [state.phase === 'stopping' ? { ...state, ignored: true } : state, []];
    case 'ended':
      if (state.phase === 'stopping') return endStopped(state, event.outcome);
      return state.phase === 'preparing' || state.phase === 'running' ? end(state, event.outcome) : [state, []];
    case 'connected':
      return connected({ ...state, connecting: false }, event.outcome);
    default:
      return changeQueue(state, event);
  }
}

/** Follows every event, so that no message is left waiting for one that never comes. */
function startWhatIsDue(state: State, cause: Event): Step {
  const due = takeDue(state.queue);
  if (!due || isBusy(state) || (state.phase === 'blocked' && state.message)) return [state, []];
  const { rest } = due;
  const isDirect = due.message.planId !== undefined || ('message' in cause && cause.message === due.message);
  const message = isDirect ? due.message : { ...due.message, hasWaited: true };
  if (message.masked) return [withQueue(state, pause(state.queue)), []];
  if (state.awaitsHistory) return state.phase === 'idle' ? connect(state) : [state, []];
  const taken = withQueue(state, rest);
  return then([taken, [{ type: 'record', message }]], () =>
    // A sign-in that is under way must not lose its process; its end sends the message.
    taken.phase === 'blocked' && taken.signingIn ? [{ ...taken, message, failed: undefined }, []] : run(taken, message),
  );
}

function run(state: State, message: Message): Step {
  return [become(state, { phase: 'preparing', message }), [{ type: 'run', message }]];
}

function sendAtOnce(state: State, message: Message): Step {
  return then(stop(withQueue(state, { ...state.queue, next: [message, ...state.queue.next] })), tryAgainFor);
}

/** A new message that has to wait shows that the user expects the way to be clear. */
function tryAgainFor(state: State): Step {
  const isHeldUp = state.awaitsHistory || (state.phase === 'blocked' && state.message !== undefined);
  return isHeldUp && !(state.phase === 'blocked' && state.signingIn) ? goOn(state) : [state, []];
}

function goOn(state: State): Step {
  if (state.phase !== 'blocked') return connect(state);
  return state.message ? run(state, state.message) : connect({ ...state, signingIn: undefined });
}

function connect(state: State): Step {
  if (isBusy(state) || (state.phase === 'blocked' && (state.message ?? state.signingIn))) return [state, []];
  const failed = failureOf(state);
  const next = become(state, failed?.message ? { phase: 'failed', failed } : { phase: 'idle' });
  return [{ ...next, connecting: true }, state.connecting ? [] : [{ type: 'connect' }]];
}

function connected(state: State, outcome: Outcome): Step {
  if (outcome.kind === 'done') return [{ ...state, awaitsHistory: false }, []];
  // A message that was sent meanwhile meets the same problem, and reports it.
  if (isBusy(state) || state.phase === 'blocked') return [state, []];
  if (outcome.kind === 'blocked') return [block(state, outcome), []];
  return outcome.kind === 'failed' ? fail(state, outcome) : [state, []];
}

/** In a new process if the old one wanted credentials, since a running agent does not notice a login. */
function retry(state: State): Step {
  if (state.phase === 'blocked') {
    const [cleared, effects] = abandonSignIn(state);
    return then([cleared, state.blocker.kind === 'signIn' ? [...effects, { type: 'endAgent' }] : effects], goOn);
  }
  if (state.phase !== 'failed') return [state, []];
  const { message, wantsSignIn } = state.failed;
  if (message?.masked) return [become(state, { phase: 'idle' }), [{ type: 'returnToComposer', message }]];
  return then([state, wantsSignIn ? [{ type: 'endAgent' }] : []], () =>
    message ? run(withQueue(state, unpause(state.queue)), message) : connect(state),
  );
}

function block(state: State, { blocker, holdsFailed }: Omit<Event & { type: 'blocked' }, 'type'>): State {
  if (isBusy(state)) return state;
  if (state.phase === 'blocked') return state.signingIn ? state : { ...state, blocker };
  const failed = failureOf(state);
  const waits = holdsFailed && failed?.wantsSignIn && !failed.message?.masked;
  return become(state, { phase: 'blocked', blocker, ...(waits ? { message: failed.message } : { failed }) });
}

function abandonSignIn(state: In<'blocked'>): Step {
  return [{ ...state, signingIn: undefined }, state.signingIn ? [{ type: 'cancelSignIn' }] : []];
}

/** Ends the turn, or withdraws the message that a blocker holds up. */
function stop(state: State): Step {
  if (state.phase !== 'blocked' || !state.message) return endWork(state);
  return then(withdraw({ ...state, message: undefined }, state.message, t('Not sent.')), endWork);
}

/** A build switches the mode as it leaves, which must not undo a later choice of the user's. */
function dropBuildUnlessIn(mode: string, state: State): Step {
  const overrules = (message?: Message): boolean => (message?.mode ?? mode) !== mode;
  if ((state.phase === 'preparing' || state.phase === 'blocked') && overrules(state.message))
    return stop(withQueue(state, pause(state.queue)));
  return [overrules(state.queue.build) ? withQueue(state, { ...state.queue, build: undefined }) : state, []];
}

function interrupt(state: State): Step {
  return then(state.phase === 'blocked' ? abandonSignIn(state) : [state, []], endWork);
}

function endWork(given: State): Step {
  const state = withQueue(given, { ...given.queue, build: undefined });
  if (state.phase !== 'preparing' && state.phase !== 'running') return [state, [{ type: 'cancelRequests' }]];
  const { message, phase } = state;
  const stopping = become(state, { phase: 'stopping', message, sent: phase === 'running', ignored: false });
  return [stopping, [{ type: 'cancelTurn' }, { type: 'cancelRequests' }]];
}

/** The corrections that went into a request to build are the user's own words, and go back to the queue. */
function withdraw(state: State, message: Message, text: string): Step {
  const queue = { ...state.queue, paused: [...(message.corrections ?? []), ...state.queue.paused] };
  const notice = { level: 'info' as const, text, promptId: message.id };
  return [
    withQueue(state, queue),
    [
      { type: 'withdraw', message },
      { type: 'notice', notice },
    ],
  ];
}

function end(state: In<'preparing' | 'running'>, outcome: Outcome): Step {
  const { message } = state;
  const idle = become(state, { phase: 'idle' });
  if (outcome.kind === 'done') return [idle, []];
  const halted = outcome.kind === 'blocked' ? idle : withQueue(idle, pause(idle.queue));
  return then(endWork(halted), (ended) => {
    if (outcome.kind === 'blocked') return [become(ended, { phase: 'blocked', blocker: outcome.blocker, message }), []];
    if (outcome.kind === 'unsendable') {
      const back: Effect[] = message.planId ? [] : [{ type: 'returnToComposer', message }];
      return then(withdraw(ended, message, t('Not sent. {0}', outcome.reason)), (withdrawn) => [withdrawn, back]);
    }
    return 'notice' in outcome ? fail(ended, outcome, message) : [ended, []];
  });
}

/** Stop has paused the queue already. What has joined it since goes on. */
function endStopped(state: In<'stopping'>, outcome: Outcome): Step {
  const { message, sent } = state;
  const idle = become(state, { phase: 'idle' });
  if (!sent && message.hasWaited) {
    // The transcript has its id already.
    const queue = { ...idle.queue, paused: [{ ...message, id: `${message.id}-again` }, ...idle.queue.paused] };
    return withdraw(withQueue(idle, queue), message, t('Stopped. The message is back in the queue.'));
  }
  if (!sent) return withdraw(idle, message, t('Stopped. The message was not sent.'));
  // The turn can have ended by itself just before.
  if (outcome.kind === 'done') return [idle, []];
  if ('notice' in outcome) return fail(idle, outcome, message);
  return [idle, [{ type: 'notice', notice: { level: 'info', text: t('Stopped.'), promptId: message.id } }]];
}

function fail(
  state: State,
  { kind, notice, noticeId }: Extract<Outcome, { noticeId: string }>,
  message?: Message,
): Step {
  // Its corrections may have reached the agent, so they are no longer the queue's to take back.
  const failed = {
    noticeId,
    message: message && { ...message, corrections: undefined },
    wantsSignIn: notice.remedy === 'signIn',
  };
  return [
    kind === 'failed' ? become(state, { phase: 'failed', failed }) : state,
    [{ type: 'notice', notice: { ...notice, promptId: message?.id }, noticeId }],
  ];
}

function changeQueue(state: State, event: QueueEvent): Step {
  const { queue } = state;
  const edited = findQueued(queue, queue.editingId);
  const named = 'id' in event ? findQueued(queue, event.id) : undefined;
  switch (event.type) {
    case 'moveQueued':
      return [withQueue(state, move(queue, event.id, event.by)), []];
    case 'removeQueued':
      if (!named) return [state, []];
      return named === edited
        ? closeEdit(state, without(queue, [named]))
        : [withQueue(state, without(queue, [named])), []];
    case 'editQueued':
      return openEdit(state, named);
    case 'saveEdit':
      return edited
        ? closeEdit(state, replace(queue, edited, { ...edited, ...event.composed, masked: false }))
        : [state, []];
    case 'cancelEdit':
      return edited ? closeEdit(state, queue) : [state, []];
    case 'resumeQueue': {
      const resumed = withQueue(state, unpause(queue));
      const [first] = resumed.queue.next;
      return first?.masked ? openEdit(resumed, first) : tryAgainFor(resumed);
    }
    case 'sendQueuedNow': {
      if (!named || named === edited) return [state, []];
      if (named.masked) return openEdit(state, named);
      return sendAtOnce(withQueue(state, without(queue, [named])), named);
    }
  }
}

function openEdit(state: State, message: Message | undefined): Step {
  if (!message || state.queue.editingId !== undefined) return [state, []];
  return [withQueue(state, { ...state.queue, editingId: message.id }), [{ type: 'openEdit', message }]];
}

function closeEdit(state: State, queue: Queue): Step {
  return [withQueue(state, { ...queue, editingId: undefined }), [{ type: 'closeEdit' }]];
}

function failureOf(state: State): Failed | undefined {
  return state.phase === 'failed' || state.phase === 'blocked' ? state.failed : undefined;
}

function forgetFailure(state: State): State {
  if (state.phase === 'blocked') return { ...state, failed: undefined };
  return state.phase === 'failed' ? become(state, { phase: 'idle' }) : state;
}

function become({ queue, connecting, awaitsHistory }: State, phase: PhaseState): State {
  return { ...phase, queue, connecting, awaitsHistory };
}

function withQueue(state: State, queue: Queue): State {
  return { ...state, queue };
}

function then([state, effects]: Step, next: (state: State) => Step): Step {
  const [after, more]: [State, Effect[]] = next(state);
  return [after, [...effects, ...more]];
}
