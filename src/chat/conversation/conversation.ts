import type { Blocker } from '../../model/status/blocker';
import type { ChatStatus } from '../../model/status/status';
import type { QueuedMessage } from '../../model/transcript/entries';
import { holdsMask } from '../draft/restored';
import type { Slices } from '../status-board';
import { transition } from './machine';
import type { Message } from './queue';
import type { Effect, Event, State } from './states';

/** Holds the turn machine's state, and publishes it as the slices `conversation` and `queue`. */
export class Conversation {
  private state: State;
  /** Those that an effect has caused wait here for the effects before them. */
  private readonly events: Event[] = [];
  private closed = false;

  /** A stored queue starts paused: nothing starts again until the user says so. */
  constructor(
    private readonly slices: Pick<Slices, 'conversation' | 'queue'>,
    awaitsHistory: boolean,
    private readonly perform: (effect: Effect) => void,
  ) {
    const { next, paused, editingId } = slices.queue.value;
    const stored = [...next, ...paused].map((message) => ({ ...message, masked: holdsMask(message) }));
    const queue = { next: [], paused: stored, editingId: editingId ?? undefined };
    this.state = { phase: 'idle', queue, connecting: false, awaitsHistory };
    this.publish();
  }

  /** Unmasked, unlike that in the status. */
  get blocker(): Blocker | undefined {
    return this.state.phase === 'blocked' ? this.state.blocker : undefined;
  }

  dispatch(event: Event): void {
    if (this.closed && event.type !== 'ended' && event.type !== 'connected') return;
    this.closed ||= event.type === 'close';
    if (this.events.push(event) > 1) return;
    try {
      for (const next of this.events) {
        const [state, effects] = transition(this.state, next);
        this.state = state;
        this.publish();
        for (const effect of effects) this.perform(effect);
      }
    } finally {
      this.events.length = 0;
    }
  }

  private publish(): void {
    const { build, next, paused, editingId = null } = this.state.queue;
    const published = this.slices.queue.value;
    this.slices.queue.set({
      planId: build?.planId ?? null,
      next: unlessSame(next, published.next),
      paused: unlessSame(paused, published.paused),
      editingId,
    });
    this.slices.conversation.set(summaryOf(this.state));
  }
}

function unlessSame(messages: readonly Message[], published: readonly QueuedMessage[]): readonly QueuedMessage[] {
  const isSame = messages.length === published.length && messages.every((one, index) => one === published[index]);
  return isSame ? published : messages;
}

function summaryOf(state: State): ChatStatus['conversation'] {
  const blocked = state.phase === 'blocked' ? state : undefined;
  const isSilent = state.phase === 'running' && state.silent;
  return {
    phase: state.phase,
    promptId: ('message' in state ? state.message?.id : undefined) ?? null,
    connecting: state.connecting,
    blocker: blocked?.blocker ?? null,
    signingIn: blocked?.signingIn ?? null,
    stall: state.phase === 'stopping' && state.ignored ? 'ignoresStop' : isSilent ? 'silent' : null,
    retryId: ('failed' in state ? state.failed?.noticeId : undefined) ?? null,
  };
}
