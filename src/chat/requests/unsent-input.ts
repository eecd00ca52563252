import type { Unsent } from '../../model/page/actions';
import { answersAsText } from '../../model/text/markdown-export';
import type { Entry, PlanEntry, QuestionEntry } from '../../model/transcript/entries';
import type { Draft } from '../draft/draft';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';

/** What is half entered in the cards of requests. If a card is cancelled, its text goes to the composer. */
export class UnsentInput {
  private readonly handedOver = new Map<string, string>();

  constructor(
    private readonly slice: Slice<'unsent'>,
    private readonly timeline: Timeline,
    private readonly draft: Draft,
  ) {
    timeline.onEvent((event) => {
      if (event.type === 'update' || (event.type === 'status' && event.change.decisions)) this.sweep();
    });
  }

  keep(unsent: Unsent): void {
    if (this.isOpen(unsent)) this.slice.set({ cards: [...this.without(unsent.id), unsent] });
    else this.handOver(unsent);
  }

  discard(id: string): void {
    this.slice.set({ cards: this.without(id) });
  }

  /** Lets go of what belongs to cards that have closed. */
  sweep(): void {
    for (const unsent of this.slice.value.cards) {
      if (this.isOpen(unsent)) continue;
      this.handOver(unsent);
      this.discard(unsent.id);
    }
  }

  /** Again for each key that was typed before the page heard that the card had closed. */
  private handOver(unsent: Unsent): void {
    const text = strandedText(this.timeline.original(unsent.id), unsent);
    if (!text) return;
    const earlier = this.handedOver.get(unsent.id);
    this.handedOver.set(unsent.id, text);
    if (earlier === undefined) this.draft.takeBack({ text, attachments: [] });
    else this.draft.revise(earlier, text);
  }

  private isOpen({ id }: Unsent): boolean {
    const isAsked = this.timeline.status.decisions.pending.some(
      ({ kind, entryId }) => kind === 'permission' && entryId === id,
    );
    return isAsked || isUndecided(this.timeline.original(id));
  }

  private without(id: string): Unsent[] {
    return this.slice.value.cards.filter((unsent) => unsent.id !== id);
  }
}

export function isUndecided(
  entry: Entry | undefined,
): entry is (PlanEntry & { status: 'proposed' }) | (QuestionEntry & { status: 'open' }) {
  return (
    (entry?.kind === 'plan' && entry.status === 'proposed') || (entry?.kind === 'question' && entry.status === 'open')
  );
}

function strandedText(entry: Entry | undefined, { rejecting, feedback, answers = [] }: Unsent): string | undefined {
  if (rejecting && (entry?.kind === 'tool' || (entry?.kind === 'plan' && entry.status === 'cancelled')))
    return feedback;
  if (entry?.kind === 'question' && entry.status === 'cancelled' && answers.some(({ text }) => text))
    return answersAsText({ ...entry, answers });
  return undefined;
}
