import { randomUUID } from 'node:crypto';
import { MASK } from '../../base/mask';
import { oneLine } from '../../base/text';
import { isSameVersion } from '../../checkout/version';
import { EDITS, type LostRow, type Outcome, type Progress, type Refusal, type Selected } from '../../model/changes';
import type { Turn } from '../../review/journal/journal';
import { LostWork } from '../../review/losses/lost-work';
import { Restorer, type Restoration } from '../../review/losses/restorer';
import { ofTurns, type Scope } from '../../review/pending/file-views';
import { summarize, type PendingFile } from '../../review/pending/pending-file';
import type { Request } from '../../review/undo/planner';
import { lossesOf } from './loss-card';
import type { ReviewContext } from './review-context';

export interface RewindPreview {
  files: PendingFile[];
  lost: LostRow[];
  refused: Refusal[];
  /** The files whose edits go back only together with other changes. */
  entangled: Refusal[];
  /** Another commit is checked out than when the message was sent. */
  headMoved: boolean;
}

/** What of a preview is to go back. */
export interface RewindChoice {
  files: Selected[];
  lost?: LostRow[];
}

/** Takes the folder back to before one of the chat's messages. */
export class FileRewinds {
  constructor(private readonly context: ReviewContext) {}

  preview(promptId: string): Promise<RewindPreview> {
    const { context } = this;
    return context.preview(async () => {
      const { journal, attributor, host } = context;
      const turns = this.turnsFrom(promptId);
      const all: PendingFile[] = [];
      for await (const view of context.views.of(journal.paths.sort(), this.scopeOf(turns), host.unsaved))
        all.push(...[summarize(view) ?? []].flat());
      const refused = await this.refusalsOf(turns, { files: all });
      const stuck = new Set(refused.map(({ path }) => path));
      const files = all.filter(({ path }) => !stuck.has(path));
      const mixed = files.filter(({ parts }) => parts.length > 1).map(({ path }) => ({ path, sources: [EDITS] }));
      const entangled = await this.refusalsOf(turns, { files: mixed });

      const restorer = new Restorer(attributor.checkout, journal, host.unsaved);
      const lost: LostRow[] = [];
      for (const restoration of await this.restorationsOf(turns)) {
        const { path, after, isIgnored = false } = restoration.loss;
        const prospect = await restorer.prospectOf(restoration);
        if (typeof prospect === 'object') refused.push(prospect);
        else if (prospect !== 'back')
          lost.push({ path, isIgnored, isDeleted: after.is === 'absent', isNewer: prospect === 'newer' });
      }
      const { head } = await attributor.checkout.repositories.at('').position();
      const whole = new Set(lost.map(({ path }) => path));
      const headMoved = turns.length > 0 && turns[0]?.head !== head;
      return { files, lost, refused: refused.filter(({ path }) => !whole.has(path)), entangled, headMoved };
    });
  }

  /** The files of a choice that a rewind would leave as they are. */
  check(promptId: string, choice: RewindChoice): Promise<Refusal[]> {
    return this.context.preview(() => this.refusalsOf(this.turnsFrom(promptId), choice));
  }

  /** An agent that `remembers` the message is told. */
  rewind(promptId: string, choice: RewindChoice, remembers: boolean, onProgress?: Progress): Promise<Outcome> {
    const { timeline } = this.context;
    return this.context.enqueueWrite(async () => {
      const message = timeline.original(promptId);
      if (message?.kind !== 'user') return { done: [], refused: [] };
      const start = oneLine(timeline.mask.text(message.text), 60);
      // The note is stored, so it quotes only the part before any secret.
      const [quote = ''] = start.split(MASK);
      const note = `I rewound to before my message "${quote === start ? start : `${quote}…`}". Disregard it and all that followed.`;
      const describe = (paths: string[]): string[] =>
        remembers ? [note, ...paths.map((path) => `I restored ${path} to how it was before that message.`)] : [];
      return this.context.undo(await this.requestFor(this.turnsFrom(promptId), choice), describe, onProgress);
    });
  }

  /** For a session that never hears of the turns from a message on: what of their work is still there. */
  async noteLeftovers(promptId: string): Promise<void> {
    const { files, refused } = await this.preview(promptId);
    const notes = [...files, ...refused].map(
      ({ path }) => `${path} has changes from an attempt that you are not shown.`,
    );
    if (notes.length > 0) this.context.journal.add({ is: 'notes', undoId: randomUUID(), notes });
  }

  private async refusalsOf(turns: Turn[], choice: RewindChoice): Promise<Refusal[]> {
    return (await this.context.undoer().preview(await this.requestFor(turns, choice))).refused;
  }

  private async requestFor(turns: Turn[], { files, lost = [] }: RewindChoice): Promise<Request> {
    const rows = new Map(lost.map((row) => [row.path, row]));
    const restorations = (rows.size > 0 ? await this.restorationsOf(turns) : []).flatMap((one) => {
      const row = rows.get(one.loss.path);
      return row ? { ...one, overwrites: row.isNewer } : [];
    });
    return { ...this.context.requestFor(files, this.scopeOf(turns)), restorations };
  }

  /** A file that has lost work several times goes back to before the first. */
  private async restorationsOf(turns: Turn[]): Promise<Restoration[]> {
    const { journal, attributor } = this.context;
    const { checkout } = attributor;
    const scope = this.scopeOf(turns);
    const named = turns.flatMap(({ id }) => lossesOf(journal, checkout.blobs, id));
    const all: Restoration[] = [
      ...named.filter(({ status }) => status === 'restorable'),
      ...(await new LostWork(checkout, journal).beyondRewind(scope)).map((loss) => ({ loss })),
    ];
    const byPath = new Map<string, Restoration>();
    for (const one of all) {
      const { path, before, after } = one.loss;
      const first = byPath.get(path);
      // Otherwise somebody has changed the file in between, which is replaced only if the user says so.
      if (first && isSameVersion(first.loss.after, before)) first.loss = { ...first.loss, after };
      if (!first)
        byPath.set(path, { ...one, records: journal.recordsAt(path).filter((record) => scope.hasRecord(record)) });
    }
    return [...byPath.values()].sort((a, b) => (a.loss.path < b.loss.path ? -1 : 1));
  }

  private scopeOf(turns: Turn[]): Scope {
    return ofTurns(this.context.journal, new Set(turns.map(({ id }) => id)));
  }

  /** A message that never reached the agent has no turn of its own. */
  private turnsFrom(promptId: string): Turn[] {
    const { state } = this.context.timeline;
    const later = new Set(state.rows.slice(Math.max(0, state.rowOf(promptId))));
    return [...this.context.journal.turns.values()].filter((turn) => later.has(turn.promptId));
  }
}
