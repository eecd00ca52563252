import { withChange } from '../status/status';
import type { ChatEvent } from '../transcript/chat-state';

/** Collects events, merging those that a later one extends or replaces. */
export class EventBatch {
  private events: ChatEvent[] = [];
  /** Where each entry's latest event stands. Entries do not affect each other, so merging there is safe. */
  private readonly latest = new Map<string, number>();

  push(event: ChatEvent): void {
    const key = event.type === 'status' ? '' : event.type === 'append' ? event.id : event.entry.id;
    const index = this.latest.get(key);
    const merged = index === undefined ? undefined : merge(this.events[index], event);
    if (index !== undefined && merged) this.events[index] = merged;
    else this.latest.set(key, this.events.push(event) - 1);
  }

  take(): ChatEvent[] {
    const { events } = this;
    this.events = [];
    this.latest.clear();
    // Last, so that a turn does not end before its text has arrived.
    return events.sort((a, b) => Number(a.type === 'status') - Number(b.type === 'status'));
  }
}

function merge(earlier: ChatEvent | undefined, later: ChatEvent): ChatEvent | undefined {
  if (earlier?.type === 'status' && later.type === 'status') {
    return { type: 'status', change: withChange(earlier.change, later.change) };
  }
  if (earlier?.type === 'append' && later.type === 'append') return { ...earlier, text: earlier.text + later.text };
  if (earlier && 'entry' in earlier && later.type === 'update') return { type: earlier.type, entry: later.entry };
  return undefined;
}
