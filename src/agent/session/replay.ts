import { setTimeout as delay } from 'node:timers/promises';
import type { Update } from '../../acp/updates';

/** What to do with the history that `session/load` replays. */
export type ReplayUse = 'skip' | 'show';

const HISTORY = /_chunk$|^tool_call|^plan$/;
/** How long after its reply an agent may begin to replay, and how long it may then pause. */
const START_MS = 750;
const PAUSE_MS = 200;

/** Tells replayed history from news. ACP has it come before the reply to `session/load`, but some agents send it after. */
export class Replay {
  /** How many updates it has brought. */
  count = 0;
  private isFlowing = true;

  constructor(readonly use: ReplayUse) {}

  /** Whether an update that comes before the session's next turn is history. */
  includes({ sessionUpdate }: Update): boolean {
    // Only history has the user's words.
    this.isFlowing ||= sessionUpdate === 'user_message_chunk';
    if (!this.isFlowing || !HISTORY.test(sessionUpdate)) return false;
    this.count++;
    return true;
  }

  /** Resolves when no more comes. */
  async ended(): Promise<void> {
    for (let waited = 0; this.count === 0 && waited < START_MS; waited += PAUSE_MS / 4) await delay(PAUSE_MS / 4);
    for (let seen = 0; seen < this.count;) {
      seen = this.count;
      await delay(PAUSE_MS);
    }
    this.isFlowing = false;
  }
}
