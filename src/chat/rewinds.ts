import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import { oneLine } from '../base/text';
import type { Outcome } from '../model/changes';
import { arranged, keptBy } from '../model/message/attached';
import { isRewound } from '../model/status/status';
import type { Attachment, UserEntry } from '../model/transcript/entries';
import type { Changes } from './changes/changes';
import type { RewindChoice } from './changes/file-rewinds';
import type { AgentLink } from './connection/agent-link';
import type { Conversation } from './conversation/conversation';
import type { Todos } from './conversation/todos';
import type { Draft } from './draft/draft';
import { holdsMask } from './draft/restored';
import type { Slice } from './status-board';
import type { Timeline } from './timeline';

interface Parts {
  timeline: Timeline;
  changes: Changes;
  conversation: Conversation;
  link: AgentLink;
  draft: Draft;
  todos: Todos;
}

export interface Rewind extends RewindChoice {
  /** The agent goes on in a new session, which is told only what came before the message. */
  conversation: boolean;
  /** Is sent in the message's place. Without it, the message goes back to the composer. */
  text?: string;
  /** What the mentions that are new in that text stand for. */
  implied?: Attachment[];
}

/** Takes a chat back to before one of its messages. */
export class Rewinds {
  constructor(
    private readonly slice: Slice<'rewound'>,
    private readonly parts: Parts,
  ) {
    this.publish();
  }

  /** The messages that the agent still knows of, the latest first. */
  get remainingMessages(): UserEntry[] {
    const { state } = this.parts.timeline;
    return state
      .undeferred()
      .flatMap((entry) =>
        entry.kind === 'user' && !isRewound(this.slice.value.runs, state.rowOf(entry.id)) ? entry : [],
      )
      .reverse();
  }

  async rewind(promptId: string, rewind: Rewind, onProgress?: (share: number) => void): Promise<Outcome> {
    const { timeline, changes, conversation, link, draft, todos } = this.parts;
    const message = timeline.original(promptId);
    if (message?.kind !== 'user') return { done: [], refused: [] };
    const outcome = await changes.rewinds.rewind(promptId, rewind, !rewind.conversation, onProgress);
    conversation.dispatch({ type: 'rewound' });
    const [start, count] = [oneLine(timeline.mask.text(message.text), 60), outcome.done.length];
    if (rewind.conversation) {
      const notice = t(
        'The conversation goes on from before "{0}", in a new session. Files restored: {1}.',
        start,
        count,
      );
      timeline.notice({ level: 'info', text: notice, rewoundId: promptId });
      this.publish();
      todos.replace(message.todos ?? []);
      link.giveUpSession();
      // A message that is sent just now makes the list of leftovers fail, and is no reason to lose this one.
      await Promise.all([link.stop(), changes.rewinds.noteLeftovers(promptId).catch(() => undefined)]);
    } else {
      timeline.notice({ level: 'info', text: t('Rewound to before "{0}". Files restored: {1}.', start, count) });
    }
    const { text = message.text, implied = [] } = rewind;
    const again = { id: randomUUID(), text, attachments: arranged(text, keptBy(text, message.attachments), implied) };
    // The message was meant for the files as they were before it.
    if (rewind.text === undefined || holdsMask(again) || outcome.refused.length > 0) draft.takeBack(again);
    else conversation.dispatch({ type: 'send', message: again });
    return outcome;
  }

  private publish(): void {
    const { state } = this.parts.timeline;
    const runs = state
      .undeferred()
      .flatMap((entry) =>
        entry.kind === 'notice' && entry.rewoundId
          ? [[state.rowOf(entry.rewoundId), state.rowOf(entry.id)] as const]
          : [],
      );
    if (runs.length > 0) this.slice.set({ runs: runs.filter(([start]) => start >= 0) });
  }
}
