import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

const SLICE_MS = 8;

/** Does synchronous work for each item, and lets the extension host breathe in between. */
export async function inSlices<T>(
  items: Iterable<T>,
  work: (item: T) => unknown,
  pause?: () => Promise<void>,
): Promise<void> {
  let deadline = performance.now() + SLICE_MS;
  for (const item of items) {
    work(item);
    if (performance.now() < deadline) continue;
    await yieldToEventLoop();
    await pause?.();
    deadline = performance.now() + SLICE_MS;
  }
}
