// Turns format 1's changes.json into the lines of a journal.
import * as z from 'zod';
import { parseJson, salvageJson, whateverParses } from '../../base/json';
import { hashSchema, isSameVersion, versionSchema } from '../../checkout/version';
import { ALL, type ChangeRecord, type JournalLine, type Write } from './lines';

const AUTHORS = { agent: 'edit', mixed: 'mixed', other: 'unknown' } as const;

const changeSchema = z.object({
  path: z.string(),
  before: versionSchema,
  after: versionSchema,
  origin: z.enum(['agent', 'mixed', 'other']),
  added: z.number(),
  removed: z.number(),
  toolIds: z.array(z.string()),
  firstStep: z.int().optional(),
  lastStep: z.int().optional(),
});
type Change = z.infer<typeof changeSchema>;

const stepSchema = z.object({
  id: z.string(),
  kind: z.enum(['turn', 'undo', 'redo']),
  changes: z.array(changeSchema),
  promptId: z.string().optional(),
  head: z.string().optional(),
  running: z.object({ snapshot: hashSchema.optional(), since: z.number() }).optional(),
  redone: z.boolean().optional(),
  notes: z.array(z.string()).optional(),
});
type Step = z.infer<typeof stepSchema>;

const fileSchema = z.object({ steps: z.array(stepSchema), pending: z.array(changeSchema), notes: z.array(z.string()) });
type Stored = z.infer<typeof fileSchema>;

interface Placed {
  step: number;
  record: ChangeRecord;
}

/** Of a damaged file, it takes each step and change that still parses. */
export function linesOfFormat1(json: string): { lines: JournalLine[]; isDamaged: boolean } {
  const whole = parseJson(fileSchema, json);
  return { lines: convert(whole ?? salvage(json)), isDamaged: !whole };
}

/** Each step and pending change is parsed by itself, since one wrong bracket or quote would spoil all that follows. */
function salvage(json: string): Stored {
  const [ofSteps = '', rest = ''] = json.split('"pending":');
  const each = (text: string, start: RegExp): unknown[] => text.split(start).map(salvageJson);
  const lenientStep = stepSchema.extend({ changes: whateverParses(changeSchema) });
  const steps = whateverParses(lenientStep).parse(each(ofSteps, /(?=\{"id":")/));
  const pending = whateverParses(changeSchema).parse(each(rest, /(?=\{"(?:path|before)":)/));
  const notes = whateverParses(z.string()).parse(salvageJson(rest.split('"notes":')[1] ?? ''));
  // Which of the others were kept is lost. Listing them again is harmless, and one that was undone is not on disk.
  const listed = new Set(pending.map(({ path }) => path));
  const unlisted = steps.flatMap(({ kind, changes }, index) =>
    changes.flatMap((change) =>
      kind === 'turn' && !listed.has(change.path) ? { ...change, firstStep: index, lastStep: index } : [],
    ),
  );
  return { steps, pending: [...pending, ...unlisted], notes };
}

function convert({ steps, pending, notes }: Stored): JournalLine[] {
  const lines: JournalLine[] = [];
  const ids = new Set<number>();
  const record = (
    { path, before, after, origin, added, removed, toolIds }: Change,
    turn: Step | undefined,
    isRemainder?: true,
    // Even, which leaves a place after each for a remainder.
    id = 2 * (ids.size + 1),
  ): ChangeRecord => {
    const newFolder = before.is === 'absent' ? before.folder : undefined;
    const fields = { path, before, after, added, removed, toolIds, newFolder, isRemainder };
    const made = { ...fields, id, turnId: turn?.id ?? '', head: turn?.head, author: AUTHORS[origin] };
    lines.push({ is: 'record', record: made });
    ids.add(id);
    return made;
  };

  const byPath = new Map<string, Placed[]>();
  const undos: JournalLine[] = [];
  const undoneIds = new Set<number>();
  const standingAt = (path: string): Placed[] => byPath.get(path)?.filter((one) => !undoneIds.has(one.record.id)) ?? [];
  steps.forEach((step, index) => {
    const { id, kind, changes, promptId = '', head, running } = step;
    if (kind === 'turn') {
      lines.push({ is: 'turn', id, promptId, head });
      const checkpoint = running?.snapshot && {
        snapshot: running.snapshot,
        positions: { '': { head } },
        at: running.since,
      };
      if (checkpoint) lines.push({ is: 'checkpoint', turnId: id, checkpoint });
      for (const change of changes) {
        byPath.set(change.path, [...(byPath.get(change.path) ?? []), { step: index, record: record(change, step) }]);
      }
      if (!running) lines.push({ is: 'turnEnd', turnId: id });
    } else if (kind === 'undo' && !step.redone) {
      const writes = changes.map((change, group): Write => {
        const { path, before, after } = change;
        const run = runOf(standingAt(path), change.firstStep, after, before);
        const undone = run ?? [
          record({ ...change, before: after, after: before }, steps[change.firstStep ?? -1], true),
        ];
        for (const { id: settled } of undone) undoneIds.add(settled);
        return { path, before, after, group, pieces: undone.map((one) => [one.id, ALL]) };
      });
      undos.push({ is: 'intent', id, writes }, { is: 'done', id, skipped: [] });
    }
  });

  const open = new Set<number>();
  for (const change of pending) {
    const standing = standingAt(change.path);
    const run = runOf(standing, change.firstStep, change.before, change.after, change.lastStep);
    const isAsListed = run?.every(({ author }) => author === AUTHORS[change.origin]);
    const turn = steps.slice(0, (change.lastStep ?? 0) + 1).findLast(({ kind }) => kind === 'turn');
    // What has been undone since, and may be redone, comes after it.
    const place = (standing.at(-1)?.record.id ?? 0) + 1;
    const listed = run && isAsListed ? run : [record(change, turn, true, ids.has(place) ? undefined : place)];
    for (const { id } of listed) open.add(id);
  }
  const kept = [...ids].filter((id) => !open.has(id) && !undoneIds.has(id));
  const lastUndo = steps.findLast(({ kind }) => kind === 'undo');
  const undoId = lastUndo?.notes?.join() === notes.join() ? lastUndo.id : '';
  return [...lines, { is: 'kept', pieces: kept.map((id) => [id, ALL]) }, ...undos, { is: 'notes', undoId, notes }];
}

/** The turns' own records of a change, if they add up to exactly that. */
function runOf(
  records: Placed[],
  firstStep = 0,
  before: Change['before'],
  after: Change['after'],
  lastStep = Infinity,
): ChangeRecord[] | undefined {
  const run = records.filter(({ step }) => step >= firstStep && step <= lastStep).map(({ record }) => record);
  const isChain = run.every((record, index) => isSameVersion(record.before, run[index - 1]?.after ?? before));
  const last = run.at(-1);
  return last && isChain && isSameVersion(last.after, after) ? run : undefined;
}
