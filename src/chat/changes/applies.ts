import { t } from '@vscode/l10n';
import type { Outcome, Refusal } from '../../model/changes';
import { ofTurns } from '../../review/pending/file-views';
import type { Request } from '../../review/undo/planner';
import { undoNote, type Incoming } from '../../review/undo/undoer';
import type { ReviewContext } from './review-context';
import { sumUp } from './turn-reports';

/** The turns of a chat that have brought in a worktree's work. */
export class Applies {
  constructor(private readonly context: ReviewContext) {}

  /** Nothing is written unless `beforeWriting` succeeds. */
  bringIn(turnId: string, incoming: Incoming, beforeWriting: () => Promise<unknown>): Promise<Outcome> {
    return this.context.enqueueWrite(() =>
      this.context
        .undoer()
        .bringIn(turnId, incoming, beforeWriting)
        .finally(() => this.tell()),
    );
  }

  /** Says what became of each that the transcript lacks. It asks the journal, so it is true after a kill too. */
  async tell(): Promise<void> {
    const { journal, timeline } = this.context;
    for (const { id, isApply } of journal.turns.values()) {
      if (!isApply || timeline.state.get(id)) continue;
      if (journal.recordsOfTurn(id).every((record) => journal.isSettled(record, 'undone'))) {
        timeline.notice({ level: 'warning', text: t('Nothing was applied. The work is still in its worktree.') }, id);
      } else {
        timeline.notice({ level: 'info', text: t('From the worktree, to keep or undo:') }, `${id} heading`);
        await sumUp(timeline, journal, this.context.views, id);
      }
    }
  }

  /** The files in which the work of these turns, kept or not, cannot be undone. */
  obstaclesTo(turnIds: string[]): Promise<Refusal[]> {
    const { context } = this;
    return context.preview(async () => {
      const request = this.requestFor(turnIds);
      const paths = new Set(request.files.keys());
      for await (const { path, git } of context.views.of(paths, request.scope))
        if (!git?.earlier.size) paths.delete(path);
      const committed = [...paths].map((path) => ({ path, reason: t('A commit has changed it since.') }));
      return [...committed, ...(await context.undoer().preview(request)).refused];
    });
  }

  undo(turnIds: string[]): Promise<Outcome> {
    return this.context.enqueueWrite(() => this.context.undo(this.requestFor(turnIds), (paths) => paths.map(undoNote)));
  }

  private requestFor(turnIds: string[]): Request {
    const { journal } = this.context;
    const scope = ofTurns(journal, new Set(turnIds));
    const paths = journal.paths.filter((path) => journal.recordsAt(path).some((record) => scope.hasRecord(record)));
    return this.context.requestFor(
      paths.map((path) => ({ path })),
      scope,
    );
  }
}
