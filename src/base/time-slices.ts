import { setImmediate as pause } from 'node:timers/promises';

const SLICE_MS = 8;

/** Does synchronous work for each item, and lets the extension host breathe in between. */
export async function inSlices<T>(items: Iterable<T>, work: (item: T) => void): Promise<void> {
  let deadline = performance.now() + SLICE_MS;
  for (const item of items) {
    work(item);
    if (performance.now() < deadline) continue;
    await pause();
    deadline = performance.now() + SLICE_MS;
  }
}

/** Does asynchronous work for each item, a few at a time. The first failure ends it. */
export async function inParallel<T>(
  items: readonly T[],
  width: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const remaining = items.toReversed();
  const worker = async (): Promise<void> => {
    for (let item = remaining.pop(); item !== undefined; item = remaining.pop()) await work(item);
  };
  await Promise.all(Array.from({ length: width }, worker)).finally(() => (remaining.length = 0));
}
