// The turn machine's vocabulary. machine.ts has its transitions.
import type { Blocker } from '../../model/status/blocker';
import type { Composed } from '../../model/status/status';
import type { Notice } from '../../model/transcript/entries';
import type { Message, Queue } from './queue';

/** What Retry is offered for. Without a message, it is the start of the agent. */
export interface Failed {
  noticeId: string;
  message?: Message;
  wantsSignIn?: boolean;
}

export type PhaseState =
  | { phase: 'idle' }
  /** The message is in the transcript, and the agent is being made ready for it. */
  | { phase: 'preparing'; message: Message }
  | { phase: 'running'; message: Message; silent: boolean }
  | { phase: 'stopping'; message: Message; sent: boolean; ignored: boolean }
  /** `message` goes on once the blocker is gone. `failed` is only remembered, and goes on with Retry alone. */
  | { phase: 'blocked'; blocker: Blocker; message?: Message; failed?: Failed; signingIn?: 'browser' | 'terminal' }
  | { phase: 'failed'; failed: Failed };

export type State = PhaseState & {
  queue: Queue;
  /** The agent is being started ahead of a message. */
  connecting: boolean;
  /** The session's earlier messages are known only to the agent, and a new one must come after them. */
  awaitsHistory: boolean;
};

/** How a turn, or the start of an agent, has ended. One that is `cutShort` has an answer, but not a whole one. */
export type Outcome =
  | { kind: 'done' | 'stopped' }
  | { kind: 'blocked'; blocker: Blocker }
  | { kind: 'unsendable'; reason: string }
  | { kind: 'failed' | 'cutShort'; notice: Notice; noticeId: string };

export type QueueEvent =
  | { type: 'removeQueued' | 'editQueued' | 'sendQueuedNow'; id: string }
  | { type: 'moveQueued'; id: string; by: -1 | 1 }
  | { type: 'saveEdit'; composed: Composed }
  | { type: 'cancelEdit' | 'resumeQueue' };

/** What the turn that is under way, or the start of an agent, reports. */
export type Report =
  | { type: 'sent' | 'stopIgnored' }
  | { type: 'silence'; silent: boolean }
  | { type: 'ended' | 'connected'; outcome: Outcome };

export type Event =
  | QueueEvent
  | Report
  /** `steer` stops the turn for a message, which goes ahead of a queue that is not paused. */
  | { type: 'send' | 'build' | 'steer'; message: Message }
  /** `interrupt` is for an agent that is about to be ended. Unlike `stop`, it leaves a blocked message waiting. */
  | { type: 'stop' | 'interrupt' | 'close' }
  /** `retry` sends a failed message again. `goOn` sends only one that a blocker holds up, or else starts the agent. */
  | { type: 'retry' | 'goOn' | 'connect' }
  | { type: 'sessionGivenUp' | 'rewound' }
  | { type: 'modeChosen'; mode: string }
  /** With `holdsFailed`, the failed message waits for this blocker. */
  | { type: 'blocked'; blocker: Blocker; holdsFailed?: boolean }
  | { type: 'signInStarted'; way: 'browser' | 'terminal' }
  | { type: 'signInAbandoned'; blocker?: Blocker }
  /** The chat's last window went away before its message was answered. */
  | { type: 'recovered'; failed: Failed };

export type Effect =
  /** `record` puts a message into the transcript, and `run` takes it to the agent. */
  | { type: 'record' | 'run' | 'openEdit' | 'returnToComposer'; message: Message }
  /** The message never reached the agent, and will not. */
  | { type: 'withdraw'; message: Message }
  | { type: 'notice'; notice: Notice; noticeId?: string }
  | { type: 'connect' | 'cancelTurn' | 'cancelRequests' | 'cancelSignIn' | 'endAgent' | 'closeEdit' }
  /** A turn has ended by itself, and no other follows it. */
  | { type: 'finished'; outcome: Outcome };

export type Step = [State, Effect[]];
