import { isOutOfRoom } from '../../files/whole-file';
import type { ChatSubscriber } from './chat-subscriber';

const RETRY_MS = 1000;

/** Finds the last changes of a turn. */
type CatchUp = (subscriber: ChatSubscriber) => Promise<void>;

/** The turns whose changes are not all on record, because their window went away or the disk was full. */
export class UnfinishedTurns {
  private readonly turns = new Map<string, { catchUp: CatchUp; hasRunCommands: boolean }>();
  private retry?: NodeJS.Timeout;

  /** `subscriber` gives none unless the window has the chat and its folder. */
  constructor(
    private readonly subscriber: () => ChatSubscriber | undefined,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  add(turnId: string, catchUp: CatchUp, hasRunCommands: boolean): void {
    this.turns.set(turnId, { catchUp, hasRunCommands });
  }

  /** On a full disk it tries again by itself, and less often if an attempt takes long. */
  async finish(): Promise<void> {
    const subscriber = this.subscriber();
    if (!subscriber) return;
    for (const [turnId, turn] of [...this.turns]) {
      if (!this.turns.delete(turnId)) continue;
      const startedAt = performance.now();
      try {
        await turn.catchUp(subscriber);
      } catch (error) {
        this.onFailure(error);
        if (isOutOfRoom(error)) {
          this.turns.set(turnId, turn);
          this.finishLater(10 * (performance.now() - startedAt));
          return;
        }
      }
      await subscriber.finish(turnId, turn.hasRunCommands);
    }
  }

  finishLater(ms = 0): void {
    clearTimeout(this.retry);
    this.retry = setTimeout(() => void this.finish().catch(this.onFailure), Math.max(RETRY_MS, ms)).unref();
  }
}
