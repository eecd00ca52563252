import { abridge, abridgeStatus } from '../../model/page/abridge';
import { EventBatch } from '../../model/page/event-batch';
import type { ChatEvent } from '../../model/transcript/chat-state';

const BATCH_MS = 16;
/** Nobody reads along at this rate, and each batch makes the page build a screen of text that the next one replaces. */
const FLOOD_CHARACTERS = 1000;
const FLOOD_BATCH_MS = 120;
/** More than this in one message would be one long task for the page. */
const BATCH_CHARACTERS = 200_000;
const BATCH_EVENTS = 300;
/** A receipt costs as much as a small batch, so only some of those ask for one. */
const BATCHES_PER_RECEIPT = 8;
const MAX_UNAPPLIED = 2;
const MAX_LAG_MS = 25;

/** Sends a chat's events in batches, only a few ahead of the page. What waits is merged meanwhile. */
export class EventPump {
  private readonly batch = new EventBatch();
  private due: ChatEvent[] = [];
  /** When each receipt that is owed was asked for. */
  private asked: number[] = [];
  private quickestReceiptMs = Infinity;
  /** How much longer than that they have been taking, which shows a machine that cannot keep up. */
  private lagMs = 0;
  private isHeld = false;
  private sent = 0;
  private nextAt = 0;
  private timer?: NodeJS.Timeout;

  constructor(private readonly send: (events: ChatEvent[], wantsReceipt: boolean) => void) {}

  push(event: ChatEvent): void {
    this.batch.push(event);
    this.timer ??= setTimeout(() => this.pump(), Math.max(0, this.nextAt - performance.now()));
  }

  onApplied(): void {
    const askedAt = this.asked.shift();
    if (askedAt !== undefined) {
      const ms = performance.now() - askedAt;
      this.quickestReceiptMs = Math.min(this.quickestReceiptMs, ms);
      this.lagMs = (this.lagMs + Math.min(ms - this.quickestReceiptMs, MAX_LAG_MS)) / 2;
    }
    if (this.isHeld) this.pump();
  }

  /** For a message that must come after all that has happened. */
  flush(): void {
    while (this.sendNext());
  }

  reset(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.batch.take();
    this.due = [];
    this.asked = [];
  }

  private pump(): void {
    // While it is held, the spent timer stays set, and the next receipt is what sends more.
    this.isHeld = this.asked.length >= MAX_UNAPPLIED;
    if (this.isHeld) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    while (this.asked.length < MAX_UNAPPLIED && this.sendNext());
    this.isHeld = this.asked.length >= MAX_UNAPPLIED;
  }

  private sendNext(): boolean {
    if (this.due.length === 0) this.due = this.batch.take().flatMap(inPieces).reverse();
    const events: ChatEvent[] = [];
    let size = 0;
    while (size < BATCH_CHARACTERS && events.length < BATCH_EVENTS) {
      const event = this.due.pop();
      if (!event) break;
      size += event.type === 'append' ? event.text.length : 0;
      events.push(abridged(event));
    }
    if (events.length === 0) return false;
    const wantsReceipt = ++this.sent % BATCHES_PER_RECEIPT === 0 || this.due.length > 0;
    if (wantsReceipt) this.asked.push(performance.now());
    this.nextAt = performance.now() + (size > FLOOD_CHARACTERS ? FLOOD_BATCH_MS : Math.max(BATCH_MS, this.lagMs));
    this.send(events, wantsReceipt);
    return true;
  }
}

function inPieces(event: ChatEvent): ChatEvent[] {
  if (event.type !== 'append' || event.text.length <= BATCH_CHARACTERS) return [event];
  return (event.text.match(new RegExp(`[^]{1,${BATCH_CHARACTERS}}`, 'gu')) ?? []).map((text) => ({ ...event, text }));
}

function abridged(event: ChatEvent): ChatEvent {
  if (event.type === 'status') return { ...event, change: abridgeStatus(event.change) };
  return event.type === 'append' ? event : { ...event, entry: abridge(event.entry) };
}
