import type { Features } from '../api/features';
import { isBusy } from '../model/status/status';
import { setContextKey } from './ui/context-key';

/** Keeps the context keys by which the palette and the menus offer a command only when it can act. */
export function followCommandStates({ conversations: chats, review, worktrees }: Features): void {
  const update = (): void => {
    const { active, listed } = chats;
    const states = {
      hasChat: active !== undefined,
      hasBegun: active !== undefined && !active.isBlank,
      isBusy: active !== undefined && isBusy(active.status.conversation),
      hasSeveralChats: listed.length > 1,
      ...(active ? review.historyOf(active) : { hasWritten: false, canRedo: false, canCommit: false }),
    };
    for (const [name, value] of Object.entries(states)) void setContextKey(name, value);
  };
  const updateWorktrees = async (): Promise<void> => {
    const all = await worktrees.list();
    await setContextKey('hasWorktrees', all.length > 0);
    await setContextKey(
      'hasAttempts',
      all.some(({ attempt }) => attempt !== undefined),
    );
  };
  const followWorktrees = (): unknown => updateWorktrees().catch(() => undefined);
  chats.onChange(update);
  chats.onStatus(({ change }) => (change.conversation ?? change.identity ?? change.connection) && update());
  review.onChange(update);
  chats.onChange(followWorktrees);
  worktrees.onChange(followWorktrees);
  update();
  followWorktrees();
}
