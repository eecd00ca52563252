import type { Entry } from './entries';

const SNIPPET_LEAD = 30;
const SNIPPET_LENGTH = 120;

export interface Hits {
  entryId: string;
  count: number;
}

/** Matches a text literally, whatever its case. */
export function patternFor(text: string): RegExp {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'giu');
}

export function findIn(entries: readonly Entry[], text: string): Hits[] {
  const pattern = patternFor(text);
  return entries.flatMap((entry) => {
    const count = searchableText(entry).match(pattern)?.length ?? 0;
    return count > 0 ? [{ entryId: entry.id, count }] : [];
  });
}

/** The first match with the words around it. */
export function snippetIn(entries: readonly Entry[], text: string): string | undefined {
  const pattern = patternFor(text);
  for (const entry of entries) {
    const whole = searchableText(entry);
    const index = whole.search(pattern);
    if (index < 0) continue;
    const start = Math.max(0, index - SNIPPET_LEAD);
    return (start > 0 ? '…' : '') + whole.slice(start, start + SNIPPET_LENGTH).replace(/\s+/g, ' ');
  }
  return undefined;
}

function searchableText(entry: Entry): string {
  return partsOf(entry).filter(Boolean).join('\n');
}

/** In the order in which a card shows them. */
function partsOf(entry: Entry): (string | undefined)[] {
  switch (entry.kind) {
    case 'user':
      return [entry.text, ...entry.attachments.map(({ label }) => label)];
    case 'answer':
    case 'thought':
      return [entry.text];
    case 'tool':
      return [entry.command ?? entry.title, entry.input, ...entry.diffs.map(({ patch }) => patch), entry.output];
    case 'plan':
      return [entry.name, entry.overview, entry.edited ?? entry.text, ...entry.todos.map(({ content }) => content)];
    case 'question':
      return [
        entry.title,
        ...entry.questions.flatMap(({ prompt, options }) => [prompt, ...options.map((o) => o.label)]),
      ];
    case 'image':
      return [entry.description];
    case 'changes':
      return [];
    case 'notice':
      return [entry.text, entry.detail];
  }
}
