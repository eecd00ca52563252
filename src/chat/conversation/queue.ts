import type { Prompt } from '../../model/entries';
import type { Timeline } from '../timeline';

/** The messages that wait for the running turn to end. */
export class Queue {
  /** The message for which the turn is being stopped. It goes next even if the queue is held. */
  private urgentId?: string;

  constructor(private readonly timeline: Timeline) {}

  add(prompt: Prompt): void {
    const { queue, queueHeld } = this.timeline.status;
    this.timeline.patch({ queue: [...queue, prompt], queueHeld: queueHeld && queue.length > 0 });
  }

  remove(id: string): Prompt | undefined {
    const { queue } = this.timeline.status;
    this.timeline.patch({ queue: queue.filter((prompt) => prompt.id !== id) });
    return queue.find((prompt) => prompt.id === id);
  }

  has(id: string | undefined): boolean {
    return this.timeline.status.queue.some((prompt) => prompt.id === id);
  }

  hurry(id: string | undefined): void {
    this.urgentId = id;
  }

  /** After a turn that failed or was stopped, the next message may no longer make sense. */
  hold(): void {
    if (!this.has(this.urgentId)) this.timeline.patch({ queueHeld: true });
  }

  release(): void {
    this.timeline.patch({ queueHeld: false });
  }

  takeNext(): Prompt | undefined {
    const { queue, queueHeld } = this.timeline.status;
    const id = this.has(this.urgentId) ? this.urgentId : queueHeld ? undefined : queue[0]?.id;
    this.urgentId = undefined;
    return id === undefined ? undefined : this.remove(id);
  }
}
