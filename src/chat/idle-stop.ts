import type { Subscription } from '../base/emitter';
import type { Chat } from './chat';

/**
 * Ends the agent of a chat in which nothing has happened for `idleMs`, or never if that is 0. The next message loads
 * the session again.
 */
export function stopWhenIdle(chat: Chat, idleMs: () => number): Subscription {
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    const { phase, connecting, decisions } = chat.status;
    const inUse = phase !== 'idle' || connecting || decisions.length > 0 || chat.signIn.inProgress;
    if (!inUse && chat.link.canResume) void chat.link.stop();
  };
  const events = chat.timeline.onEvent(() => {
    clearTimeout(timer);
    const delay = chat.status.phase === 'idle' ? idleMs() : 0;
    if (delay > 0) timer = setTimeout(stop, delay).unref();
  });
  return {
    dispose: () => {
      clearTimeout(timer);
      events.dispose();
    },
  };
}
