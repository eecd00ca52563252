import PQueue from 'p-queue';
import type { Snippet } from './snippet';

/** Some grammars take a minute over one long word, so they run in a worker, which is ended after this long. */
const TIME_LIMIT_MS = 4000;
const REMEMBERED = 100;

/** Without `html`, the code stays plain. */
export type Highlighted = Snippet & { html?: string };

const work = new PQueue({ concurrency: 1 });
/** So that a row which scrolls back into view has its colours at once. The newest is first. */
let results: Highlighted[] = [];
let worker: Worker | undefined;
let workerUrl: string | undefined;

export function remembered({ code, language }: Snippet): Highlighted | undefined {
  return results.find((result) => result.code === code && result.language === language);
}

/** Skips a snippet that is no longer wanted when its turn comes. */
export function highlight(snippet: Snippet, unwanted: AbortSignal): Promise<Highlighted | undefined> {
  return work.add(async () => {
    const known = remembered(snippet);
    if (known ?? unwanted.aborted) return known;
    const result = { ...snippet, html: await askWorker(snippet) };
    // The earlier states of growing code would crowd out the rest.
    const others = results.filter(({ code }) => !snippet.code.startsWith(code));
    results = [result, ...others].slice(0, REMEMBERED);
    return result;
  });
}

async function askWorker(snippet: Snippet): Promise<string | undefined> {
  // A webview can start a worker only from a blob.
  workerUrl ??= URL.createObjectURL(
    new Blob([(await import('./highlight-worker?source')).default], { type: 'text/javascript' }),
  );
  const asked = (worker ??= new Worker(workerUrl));
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      asked.terminate();
      worker = undefined;
      resolve(undefined);
    }, TIME_LIMIT_MS);
    asked.onmessage = ({ data }: MessageEvent<string | undefined>) => {
      clearTimeout(timer);
      resolve(data);
    };
    asked.postMessage(snippet);
  });
}
