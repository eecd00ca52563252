import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import { oneLine } from '../base/text';
import type { Outcome } from '../model/changes';
import { filesLabel } from '../model/labels/labels';
import type { UserEntry } from '../model/transcript/entries';
import { rewoundRuns, standing } from '../model/transcript/rewound';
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
  /** Its edit in the composer is sent in its place. Otherwise the message goes back to the composer. */
  resends?: boolean;
}

/** Takes a chat back to before one of its messages. */
export class Rewinds {
  constructor(
    private readonly slice: Slice<'rewound'>,
    private readonly parts: Parts,
  ) {
    this.publish();
  }

  /** Unmasked, the latest first. */
  get messages(): UserEntry[] {
    const { timeline } = this.parts;
    const all = timeline.state.undeferred().flatMap(({ id, kind }) => (kind === 'user' && timeline.original(id)) || []);
    return all.filter((entry) => entry.kind === 'user').reverse();
  }

  /** Those that the agent still knows of, as they are shown. */
  get remainingMessages(): UserEntry[] {
    return standing(this.parts.timeline.state, this.parts.timeline.state.undeferred())
      .filter((entry) => entry.kind === 'user')
      .reverse();
  }

  /** Lends the composer to an earlier message, for Edit and Resend. */
  beginEdit(promptId: string): void {
    const { timeline, draft } = this.parts;
    const message = timeline.original(promptId);
    if (message?.kind === 'user' && timeline.status.draft.setAside === null) draft.beginEdit(message, promptId);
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
        'The conversation goes on from before "{0}", in a new session. Restored {1}.',
        start,
        filesLabel(count),
      );
      timeline.notice({ level: 'info', text: notice, rewoundId: promptId });
      this.publish();
      todos.replace(message.todos ?? []);
      link.giveUpSession();
      // A message that is sent just now makes the list of leftovers fail, and is no reason to lose this one.
      await Promise.all([link.stop(), changes.rewinds.noteLeftovers(promptId).catch(() => undefined)]);
    } else {
      timeline.notice({ level: 'info', text: t('Rewound to before "{0}". Restored {1}.', start, filesLabel(count)) });
    }
    await draft.settled();
    const isEdited = rewind.resends === true && timeline.status.draft.resendId === promptId;
    const { text, attachments } = isEdited ? draft.endEdit() : message;
    const again = { id: randomUUID(), text, attachments };
    if (rewind.conversation) draft.keepEditAsNew();
    // The message was meant for the files as they were before it.
    if (!isEdited || holdsMask(again) || outcome.refused.length > 0) draft.takeBack(again);
    else conversation.dispatch({ type: 'send', message: again });
    return outcome;
  }

  private publish(): void {
    const runs = rewoundRuns(this.parts.timeline.state);
    if (runs.length > 0) this.slice.set({ runs });
  }
}
