// A chat's record of changes, which is stored with it. Its schema is part of the stored format.
import * as z from 'zod';
import { Emitter } from '../base/emitter';
import { parseJson } from '../base/json';
import type { Blobs } from '../checkout/blobs';
import type { Needed } from '../checkout/snapshots';
import { gapOf, hashSchema, isSameVersion, versionSchema, type Version } from '../checkout/version';
import { Comparison, Conflict, countLines, revert } from './hunks';

const MAX_NOTES = 200;

/** `other` is a change that the agent did not report, and `mixed` one that is partly its own. */
const originSchema = z.enum(['agent', 'mixed', 'other']);
export type Origin = z.infer<typeof originSchema>;

const changeSchema = z.object({
  /** Relative to the chat's folder, unless it lies outside. */
  path: z.string(),
  before: versionSchema,
  after: versionSchema,
  origin: originSchema,
  added: z.number(),
  removed: z.number(),
  /** The tool calls that reported it. */
  toolIds: z.array(z.string()),
  /** For an undo or its redo, the first step whose work it may have touched. */
  firstStep: z.int().optional(),
});
export type Change = z.infer<typeof changeSchema>;

/** What is left to review of a file. `before` gains what is kept, and `after` loses what is undone. */
const pendingSchema = changeSchema.extend({
  firstStep: z.int(),
  lastStep: z.int(),
  /** The origin before the last step, whose own can change until its turn ends. */
  earlierOrigin: originSchema.optional(),
});
export type Pending = z.infer<typeof pendingSchema>;

const stepSchema = z.object({
  id: z.string(),
  kind: z.enum(['turn', 'undo', 'redo']),
  changes: z.array(changeSchema),
  promptId: z.string().optional(),
  /** The commit that was checked out when a turn began. */
  head: z.string().optional(),
  /** Set until a turn's changes have all been found, so that this can be done after a crash. */
  running: z.object({ snapshot: hashSchema.optional(), since: z.number() }).optional(),
  redone: z.boolean().optional(),
  /** What the agent is told of an undo. */
  notes: z.array(z.string()).optional(),
});
export type Step = z.infer<typeof stepSchema>;

const ledgerSchema = z.object({
  steps: z.array(stepSchema),
  pending: z.array(pendingSchema),
  notes: z.array(z.string()),
});

export function joinOrigins(a: Origin | undefined, b: Origin): Origin {
  return a === undefined || a === b ? b : 'mixed';
}

export class Ledger {
  readonly steps: Step[];
  readonly pending: Map<string, Pending>;
  /** What the agent has yet to be told. */
  notes: string[];
  readonly changed = new Emitter<void>();

  /** There was a record, and it could not be read. */
  readonly isDamaged: boolean;

  constructor(json = '') {
    const stored = parseJson(ledgerSchema, json);
    this.isDamaged = json !== '' && !stored;
    this.steps = stored?.steps ?? [];
    this.pending = new Map(stored?.pending.map((pending) => [pending.path, pending]));
    this.notes = stored?.notes ?? [];
  }

  toJson(): string {
    return JSON.stringify({ steps: this.steps, pending: [...this.pending.values()], notes: this.notes });
  }

  get needed(): Needed {
    const changes = [...this.steps.flatMap((step) => step.changes), ...this.pending.values()];
    return {
      blobs: changes
        .flatMap(({ before, after }) => [before, after])
        .flatMap((version) => (version.is === 'present' ? [version.hash] : [])),
      snapshots: this.steps.flatMap(({ running }) => running?.snapshot ?? []),
    };
  }

  note(step: Step, sentences: string[]): void {
    step.notes =
      sentences.length > MAX_NOTES ? [...sentences.slice(0, MAX_NOTES), 'More files were affected.'] : sentences;
    this.notes = [...this.notes, ...step.notes];
  }

  /** False if the agent has already been told. */
  retractNotes({ notes = [] }: Step): boolean {
    if (!notes.every((note) => this.notes.includes(note))) return false;
    for (const note of notes) this.notes.splice(this.notes.lastIndexOf(note), 1);
    return true;
  }

  /** Adds a change that `step` made to what is pending for its file. A turn's first has its lines counted. */
  async accumulate(change: Change, step: Step, blobs: Blobs, isFirst = false): Promise<void> {
    const lastStep = this.steps.indexOf(step);
    const known = this.pending.get(change.path);
    if (!known && isFirst) {
      this.pending.set(change.path, { ...change, firstStep: lastStep, lastStep });
      return;
    }
    const earlierOrigin = known?.lastStep === lastStep ? known.earlierOrigin : known?.origin;
    await this.revise(blobs, {
      ...change,
      before: known ? await rebased(known, change.before, blobs).catch(() => change.before) : change.before,
      origin: joinOrigins(earlierOrigin, change.origin),
      toolIds: [...new Set([...(known?.toolIds ?? []), ...change.toolIds])],
      firstStep: known?.firstStep ?? change.firstStep ?? lastStep,
      lastStep,
      earlierOrigin,
    });
  }

  /** Sets what is pending for a file, or drops it if that is nothing. */
  async revise(blobs: Blobs, pending: Pending): Promise<void> {
    if (isSameVersion(pending.before, pending.after)) this.pending.delete(pending.path);
    else this.pending.set(pending.path, await counted(pending, blobs));
  }
}

/** Without copies, the agent's own counts stand. */
export async function counted<T extends Change>(change: T, blobs: Blobs): Promise<T> {
  if (gapOf(change)) return change;
  const contents = await Promise.all([blobs.load(change.before), blobs.load(change.after)]).catch(() => undefined);
  return contents ? { ...change, ...countLines(...contents) } : change;
}

/**
 * The file as it would be without the pending change, now that the user's edits have made it `edited`. Lines of the
 * agent's that the user has rewritten are the user's from here on.
 */
async function rebased(pending: Pending, edited: Version, blobs: Blobs): Promise<Version> {
  if (isSameVersion(pending.after, edited) || pending.before.is === 'uncaptured') return pending.before;
  const [before, after, live] = await Promise.all([
    blobs.load(pending.before),
    blobs.load(pending.after),
    blobs.load(edited),
  ]);
  try {
    return await blobs.store(revert(before, after, live));
  } catch (error) {
    const comparison = error instanceof Conflict ? Comparison.of(before, after, live) : undefined;
    if (!comparison || !live) return edited;
    return blobs.store({
      ...live,
      bytes: comparison.liveWithout(comparison.hunks.filter(({ conflict }) => !conflict)),
    });
  }
}
