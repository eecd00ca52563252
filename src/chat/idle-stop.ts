import type { Subscription } from '../base/emitter';
import { isBusy } from '../model/status/status';
import { needsAgent } from '../model/status/summary';
import type { Chat } from './chat';

/**
 * Ends the agent of a chat in which nothing has happened for `idleMs`, or never if that is 0. The next message loads
 * the session again.
 */
export function stopWhenIdle(chat: Chat, idleMs: () => number): Subscription {
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    if (!needsAgent(chat.status) && chat.link.canResume) void chat.link.stop();
  };
  const events = chat.timeline.onEvent(() => {
    clearTimeout(timer);
    const delay = isBusy(chat.status.conversation) ? 0 : idleMs();
    if (delay > 0) timer = setTimeout(stop, delay).unref();
  });
  return {
    dispose: () => {
      clearTimeout(timer);
      events.dispose();
    },
  };
}
