import { BoundedWorker } from './bounded-worker';
import type { Snippet } from './worker-messages';

const REMEMBERED = 100;

/** Without `html`, the code stays plain. */
export type Highlighted = Snippet & { html?: string };

const worker = new BoundedWorker<Snippet, string>(() => import('./highlight-worker?source'));
/** So that a row which scrolls back into view has its colours at once. The newest is first. */
let results: Highlighted[] = [];

export function remembered({ code, language }: Snippet): Highlighted | undefined {
  return results.find((result) => result.code === code && result.language === language);
}

export async function highlight(snippet: Snippet, unwanted: AbortSignal): Promise<Highlighted | undefined> {
  const known = remembered(snippet);
  if (known) return known;
  const result = { ...snippet, html: await worker.ask(snippet, unwanted) };
  if (result.html === undefined && unwanted.aborted) return undefined;
  // The earlier states of growing code would crowd out the rest.
  const others = results.filter(({ code }) => !snippet.code.startsWith(code));
  results = [result, ...others].slice(0, REMEMBERED);
  return result;
}
