// The messages that wait for their turn, as plain data for the turn machine.
import { correctionsFor } from '../../model/transcript/corrections';
import type { QueuedMessage } from '../../model/transcript/entries';

export interface Message extends QueuedMessage {
  /** The plan that it asks to be built. */
  planId?: string;
  /** The queued messages that went into such a request. */
  corrections?: readonly Message[];
  /** It has left the queue by itself, so a Stop before it is sent was meant for the turn before. */
  hasWaited?: boolean;
}

export interface Queue {
  /** The request to build a plan, which goes ahead of the others. */
  build?: Message;
  /** These go by themselves, in order. */
  next: readonly Message[];
  /** These wait for Resume: after a turn that failed or was stopped, they may no longer make sense. */
  paused: readonly Message[];
  /** That one keeps its place, and holds up those behind it. */
  editingId?: string;
}

export function findQueued({ next, paused }: Queue, id: string | undefined): Message | undefined {
  return [...next, ...paused].find((message) => message.id === id);
}

export function pause(queue: Queue): Queue {
  return { ...queue, next: [], paused: [...queue.next, ...queue.paused] };
}

export function unpause(queue: Queue): Queue {
  return { ...queue, next: [...queue.next, ...queue.paused], paused: [] };
}

export function without(queue: Queue, gone: readonly Message[]): Queue {
  return inBothLists(queue, (messages) => messages.filter((message) => !gone.includes(message)));
}

export function replace(queue: Queue, old: Message, message: Message): Queue {
  return inBothLists(queue, (messages) => messages.map((other) => (other === old ? message : other)));
}

/** Swaps a message with its neighbour in its own list. */
export function move(queue: Queue, id: string, by: -1 | 1): Queue {
  return inBothLists(queue, (messages) => {
    const index = messages.findIndex((message) => message.id === id);
    const [moved, neighbour] = [messages[index], messages[index + by]];
    return moved && neighbour ? messages.with(index, neighbour).with(index + by, moved) : messages;
  });
}

/** The message that may go now, and the queue without it. */
export function takeDue(queue: Queue): { message: Message; rest: Queue } | undefined {
  const { build, next, editingId } = queue;
  const parts = build ? correctionsFor(build.planId, queue) : next.slice(0, 1);
  if (parts.some(({ id }) => id === editingId)) return undefined;
  const message = build ? withCorrections(build, parts) : parts[0];
  return message && { message, rest: { ...without(queue, parts), build: undefined } };
}

/** Sent ahead of the build, a correction could bring a new plan, and the old one would then be built. */
function withCorrections(build: Message, corrections: Message[]): Message {
  const parts = [build, ...corrections];
  const text = parts.flatMap((part) => part.text || []).join('\n\n');
  return { ...build, text, attachments: parts.flatMap(({ attachments }) => attachments), corrections };
}

function inBothLists(queue: Queue, change: (messages: readonly Message[]) => readonly Message[]): Queue {
  return { ...queue, next: change(queue.next), paused: change(queue.paused) };
}
