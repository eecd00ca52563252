import { isRewound, type ChatStatus } from '../status/status';
import type { ChatState } from './chat-state';
import type { Entry } from './entries';

/** The rows that rewinds of the conversation have set aside. */
export function rewoundRuns(state: ChatState): ChatStatus['rewound']['runs'] {
  return state
    .undeferred()
    .flatMap((entry) =>
      entry.kind === 'notice' && entry.rewoundId
        ? [[state.rowOf(entry.rewoundId), state.rowOf(entry.id)] as const]
        : [],
    )
    .filter(([start]) => start >= 0);
}

/** Those of a chat's entries that no rewind has set aside. */
export function standing(state: ChatState, entries: readonly Entry[]): Entry[] {
  const runs = rewoundRuns(state);
  const setAside = new Set(state.rows.filter((_, row) => isRewound(runs, row)));
  return entries.filter(({ id }) => !setAside.has(state.lineageOf(id).at(-1)));
}
