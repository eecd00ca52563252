import { asPattern } from '../../base/text';
import type { ChatState } from '../transcript/chat-state';
import type { Entry } from '../transcript/entries';
import { splitAtFences } from './fences';
import { shownText } from './markdown-blocks';

const SNIPPET_LEAD = 30;
const SNIPPET_LENGTH = 120;

const shownTexts = new WeakMap<Entry, string>();

export interface Hits {
  entryId: string;
  count: number;
}

/** Matches a text literally, whatever its case. */
export function patternFor(text: string): RegExp {
  return new RegExp(asPattern(text), 'giu');
}

/** Counts in the text as the page shows it, without the marks and addresses of its Markdown. */
export function findIn(entries: readonly Entry[], text: string): Hits[] {
  const pattern = patternFor(text);
  return entries.flatMap((entry) => {
    const shown = shownTexts.get(entry) ?? partsOf(entry, shownText).filter(Boolean).join('\n');
    if (entry.kind !== 'tool') shownTexts.set(entry, shown);
    const count = shown.match(pattern)?.length ?? 0;
    return count > 0 ? [{ entryId: entry.id, count }] : [];
  });
}

/** The passage around a text, or around its first word if the chat has all of its words somewhere. */
export function snippetIn(state: ChatState, text: string): string | undefined {
  const { identity, draft } = state.status;
  const { entries } = state.range();
  const attached = [draft, ...entries.filter((entry) => entry.kind === 'user')].flatMap(({ attachments }) =>
    attachments.flatMap((one) => (one.kind === 'text' ? one.text : [])),
  );
  const parts = [...entries.flatMap((entry) => partsOf(entry, String)), draft.text, identity.title, ...attached];
  const around = (words: string): string | undefined => {
    const pattern = patternFor(words);
    for (const part of parts) {
      const index = part?.search(pattern) ?? -1;
      if (!part || index < 0) continue;
      const start = Math.max(0, index - SNIPPET_LEAD);
      return (start > 0 ? '…' : '') + part.slice(start, start + SNIPPET_LENGTH).replace(/\s+/g, ' ');
    }
    return undefined;
  };
  const found = text.split(/\s+/).map(around);
  return found.every(Boolean) ? (around(text) ?? found[0]) : undefined;
}

/** In the order in which a card shows them. */
function partsOf(entry: Entry, fromMarkdown: (text: string) => string): (string | undefined)[] {
  switch (entry.kind) {
    case 'user':
      return [
        ...splitAtFences(entry.text).map((part) => (typeof part === 'string' ? part : part.content)),
        ...entry.attachments.map(({ label }) => label),
      ];
    case 'answer':
    case 'thought':
      return [fromMarkdown(entry.text)];
    case 'tool':
      return [entry.command ?? entry.title, entry.input, ...entry.diffs.map(({ patch }) => patch), entry.output];
    case 'plan':
      return [
        entry.name,
        entry.overview,
        fromMarkdown(entry.edited ?? entry.text),
        ...entry.todos.map(({ content }) => content),
      ];
    case 'question':
      return [
        entry.title,
        ...entry.questions.flatMap(({ prompt, options }) => [prompt, ...options.map((o) => o.label)]),
      ];
    case 'image':
      return [entry.description];
    case 'changes':
    case 'losses':
    case 'end':
      return [];
    case 'notice':
      return [entry.text, entry.detail];
  }
}

/** What to look for in a chat that a search of the history has found: the text, or else one of its words. */
export function findableIn(entries: readonly Entry[], text: string): string | undefined {
  return [text, ...text.split(/\s+/)].find((words) => findIn(entries, words).length > 0);
}
