import { signal } from '@preact/signals';
import type { PageMessage, Query, Replies, Surroundings } from '../model/page/messages';

declare function acquireVsCodeApi(): {
  postMessage(message: PageMessage): void;
  setState(state: { chatId: string }): void;
};

const api = acquireVsCodeApi();
const awaited = new Map<number, (reply: never) => void>();
let lastQueryId = 0;

export const surroundings = signal<Surroundings>({ chats: [], offer: null, multiRoot: false });

export const pageHeight = signal(innerHeight);
window.addEventListener('resize', () => (pageHeight.value = innerHeight));

/** Lets an editor tab find its chat again after a reload. */
export function rememberChat(chatId: string): void {
  api.setState({ chatId });
}

export function post(message: PageMessage): void {
  api.postMessage(message);
}

export function ask<Q extends Query>(chatId: string, query: Q): Promise<Replies[Q['type']]> {
  const queryId = ++lastQueryId;
  post({ type: 'query', chatId, queryId, query });
  return new Promise((resolve) => awaited.set(queryId, resolve));
}

export function deliverReply(queryId: number, reply: Replies[keyof Replies]): void {
  awaited.get(queryId)?.(reply as never);
  awaited.delete(queryId);
}
