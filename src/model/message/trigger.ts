import type { Composed } from '../status/status';
import { MAX_MENTION_LENGTH, mentionRanges } from './mentions';

/** The `@name` or `/command` that the caret is at the end of. */
export interface Trigger {
  sign: '@' | '/';
  start: number;
  text: string;
}

export const SYMBOL_PREFIX = '#';
export const CHAT_PREFIX = 'chat:';

/** A chat's title has spaces, so that search goes on until the mention has its chip. */
export function triggerAt(draft: Composed, caret: number): Trigger | undefined {
  const from = Math.max(0, caret - MAX_MENTION_LENGTH);
  const before = draft.text.slice(from, caret);
  if (from === 0 && /^\/[^\s/]*$/.test(before)) return { sign: '/', start: 0, text: before.slice(1) };
  const mention = /(?<![\w.@])@(chat:[^\n@]*|[^\s@]*)$/.exec(before);
  if (!mention) return undefined;
  const [start, text] = [from + mention.index, mention[1] ?? ''];
  const isPast = /\s/.test(text) && mentionRanges(draft).some((range) => range.start === start);
  return isPast ? undefined : { sign: '@', start, text };
}
