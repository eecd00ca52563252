import type { QueuedMessage } from './entries';

/**
 * The queued messages that go with the build of a plan: those sent while it waited, and those sent while an earlier
 * version of it waited, unless the user has paused them since.
 */
export function correctionsFor<Message extends QueuedMessage>(
  planId: string | undefined,
  { next, paused }: { next: readonly Message[]; paused: readonly Message[] },
): Message[] {
  if (planId === undefined) return [];
  return [
    ...next.filter(({ correctsPlan }) => correctsPlan !== undefined),
    ...paused.filter(({ correctsPlan }) => correctsPlan === planId),
  ].filter(({ masked }) => !masked);
}
