import type { Entry, PlanEntry, QuestionEntry } from '../../model/entries';
import type { Unsent } from '../../model/status';
import { answersAsText } from '../../model/text/markdown-export';
import type { Draft } from '../draft/draft';
import type { Timeline } from '../timeline';

/** What is half entered in the cards of questions and plans. If a card is cancelled, its text goes to the composer. */
export class UnsentInput {
  private readonly handedOver = new Map<string, string>();

  constructor(
    private readonly timeline: Timeline,
    private readonly draft: Draft,
  ) {
    timeline.onEvent((event) => {
      if (event.type === 'update') this.sweep();
    });
  }

  keep(unsent: Unsent): void {
    if (isUndecided(this.timeline.get(unsent.id)))
      this.timeline.patch({ unsent: [...this.without(unsent.id), unsent] });
    else this.handOver(unsent);
  }

  discard(id: string): void {
    this.timeline.patch({ unsent: this.without(id) });
  }

  /** Lets go of what belongs to cards that have closed. */
  sweep(): void {
    for (const unsent of this.timeline.status.unsent) {
      if (isUndecided(this.timeline.get(unsent.id))) continue;
      this.handOver(unsent);
      this.discard(unsent.id);
    }
  }

  /** Again for each key that was typed before the page heard that the card had closed. */
  private handOver(unsent: Unsent): void {
    const text = strandedText(this.timeline.get(unsent.id), unsent);
    if (!text) return;
    const earlier = this.handedOver.get(unsent.id);
    this.handedOver.set(unsent.id, text);
    if (earlier === undefined) this.draft.takeBack({ text, attachments: [] });
    else this.draft.write(this.timeline.status.draft.replace(earlier, () => text));
  }

  private without(id: string): Unsent[] {
    return this.timeline.status.unsent.filter((unsent) => unsent.id !== id);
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
  if (entry?.kind === 'plan' && entry.status === 'cancelled' && rejecting) return feedback;
  if (entry?.kind === 'question' && entry.status === 'cancelled' && answers.some(({ text }) => text))
    return answersAsText({ ...entry, answers });
  return undefined;
}
