// What a session that was not there is told of a conversation. It is for an agent, and so is not translated.
import { fairShare } from '../../base/shares';
import { MAX_ATTACHED_CHARACTERS } from '../message/limits';
import type { Entry } from '../transcript/entries';
import { attachmentAsMarkdown, closed, toMarkdown } from './markdown-export';

/** A request with less room than this is left out. */
const MIN_SHARE = 300;
/** What a heading, a note of a cut and the blank lines around a passage can take. */
const OVERHEAD = 100;

interface Passage {
  text: string;
  /** Lower ones get room first. */
  rank: number;
}

/**
 * All requests, and as much of the rest as fits: what was said before what was attached or done, and of each the
 * latest. It has no thoughts and no output, and says where something is missing.
 */
export function recapOf(entries: readonly Entry[], budget = MAX_ATTACHED_CHARACTERS): string {
  const passages = entries.flatMap(passagesOf);
  const requests = passages.filter(({ rank }) => rank === 0);
  const fitted = withinBudget(
    requests.map(({ text }) => text),
    budget * 0.75,
  );
  const kept = new Map(requests.map((request, nth) => [request, fitted[nth]]));
  let left = fitted.reduce((room, text) => room - (text ? text.length + OVERHEAD : 0), budget - OVERHEAD);
  for (const passage of passages
    .filter(({ rank }) => rank > 0)
    .reverse()
    .sort((a, b) => a.rank - b.rank)) {
    // One long passage must not crowd out all others.
    const room = Math.floor(left / 2) - OVERHEAD;
    if (room < Math.min(MIN_SHARE, passage.text.length)) continue;
    const text = cutTo(passage.text, room);
    kept.set(passage, text);
    left -= text.length + OVERHEAD;
  }
  return withGapsNoted(passages.map((passage) => kept.get(passage))).join('\n\n');
}

/** Whole, as far as the budget goes. The longest are cut first, and of too many the first and the latest are kept. */
export function requestsOf(entries: readonly Entry[], budget: number): string[] {
  const texts = entries.flatMap((entry) => (entry.kind === 'user' && entry.text.trim()) || []);
  return withGapsNoted(withinBudget(texts, budget));
}

export function cutTo(text: string, length: number): string {
  if (text.length <= length) return text;
  const start = text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
  return `${closed(start)}\n[${text.length - start.length} more characters are left out here.]`;
}

function withinBudget(texts: string[], budget: number): (string | undefined)[] {
  const isKept = texts.map(() => false);
  let left = budget;
  for (const nth of [0, ...[...texts.keys()].slice(1).reverse()]) {
    left -= Math.min(texts[nth]?.length ?? 0, MIN_SHARE) + OVERHEAD;
    isKept[nth] = left >= 0;
  }
  const lengths = texts.filter((_, nth) => isKept[nth]).map(({ length }) => length);
  const share = fairShare(lengths, budget - lengths.length * OVERHEAD);
  return texts.map((text, nth) => (isKept[nth] ? cutTo(text, share) : undefined));
}

function withGapsNoted(texts: (string | undefined)[]): string[] {
  let missing = 0;
  return texts.flatMap((text, nth) => {
    missing = text === undefined ? missing + 1 : 0;
    const endsGap = nth === texts.length - 1 || texts[nth + 1] !== undefined;
    return text ?? (endsGap ? `[Passages left out here: ${missing}.]` : []);
  });
}

function passagesOf(entry: Entry): Passage[] {
  if (entry.kind === 'thought' || entry.kind === 'end') return [];
  // Only those that say what became of a request, such as that it was never sent.
  if (entry.kind === 'notice')
    return entry.promptId === undefined ? [] : [{ rank: 1, text: toMarkdown([{ ...entry, detail: undefined }]) }];
  if (entry.kind === 'tool') return [{ rank: 2, text: toMarkdown([{ ...entry, output: undefined }]) }];
  if (entry.kind !== 'user') return [{ rank: entry.parentId ? 2 : 1, text: toMarkdown([entry]) }];
  return [
    { rank: 0, text: `## User\n\n${closed(entry.text)}` },
    ...entry.attachments.map((one) => ({ rank: 2, text: attachmentAsMarkdown(one) })),
    { rank: 1, text: '## Agent' },
  ];
}
