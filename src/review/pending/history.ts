// Builds the weave of a file from a chat's records of it, and remembers it for the next question.
import { LRUCache } from 'lru-cache';
import { lengthOf, sizeOf } from '../../base/diff/differences';
import { errorMessage } from '../../base/text';
import type { Blobs } from '../../checkout/blobs';
import {
  isLink,
  isSameContent,
  isSameVersion,
  noCopyReasonOf,
  type Content,
  type Version,
} from '../../checkout/version';
import { hunksOfFormat2 } from '../journal/format-2';
import type { Reversal } from '../journal/journal';
import { ALL, type ChangeRecord, type Write } from '../journal/lines';
import { countLines, hasLines, hunksBetween, textOf } from '../weave/text';
import { Weave } from '../weave/weave';

export type Step = ChangeRecord | Reversal;

export interface History {
  weave: Weave;
  records: ChangeRecord[];
  /** Why the copies of a record cannot be read. Such a record is not in the weave, nor is one without copies. */
  problems: Map<ChangeRecord, string>;
}

const BYTES_PER_LINE = 100;

/** By its first step. A weave that is in here is never changed. */
const known = new LRUCache<Step, { steps: Step[]; weave: Weave }>({
  maxSize: 32 * 2 ** 20,
  sizeCalculation: ({ weave: { texts, versions } }) =>
    texts.reduce((sum, line) => sum + line.length + versions.length + BYTES_PER_LINE, 1000),
});

/** The weave is the caller's own. */
export async function historyOf(blobs: Blobs, steps: Step[]): Promise<History> {
  const [first] = steps;
  const earlier = first && known.get(first);
  const start = earlier?.steps.every((step, index) => step === steps[index]) ? earlier : undefined;
  const weave = start?.weave.copy() ?? new Weave();
  const records = steps.filter((step) => 'id' in step);
  const problems = new Map<ChangeRecord, string>();
  const rest = steps.slice(start?.steps.length);
  let last: ChangeRecord | undefined;
  for (const step of rest) {
    if (!('id' in step)) {
      const isNamed = (key: string): boolean => step.keys.includes(key) || step.keys.includes(ALL);
      const hunks = records.filter(({ id }) => id === step.recordId).flatMap((record) => weave.hunksOf(record));
      weave.act(
        hunks.filter(({ key }) => isNamed(key)),
        step.isUndo,
      );
      last = undefined;
    } else if (!noCopyReasonOf(step)) {
      try {
        const before = last && isSameVersion(last.after, step.before) ? undefined : await blobs.load(step.before);
        addRecord(weave, step, before, await blobs.load(step.after));
        last = step;
      } catch (error) {
        problems.set(step, errorMessage(error));
      }
    }
  }
  if (first && rest.length > 0 && problems.size === 0) known.set(first, { steps, weave: weave.copy() });
  return { weave, records, problems };
}

/** The write of an undo, as the only record of a file. */
export async function historyOfWrite(blobs: Blobs, write: Write): Promise<History> {
  const [before, after] = [await blobs.load(write.before), await blobs.load(write.after)];
  const record: ChangeRecord = {
    path: write.path,
    before: write.before,
    after: write.after,
    ...measure(write, before, after),
    id: 0,
    turnId: '',
    author: 'edit',
    toolIds: [],
  };
  const weave = new Weave();
  addRecord(weave, record, before, after);
  return { weave, records: [record], problems: new Map() };
}

/** Without `before`, the weave stands at that version. */
function addRecord(weave: Weave, record: ChangeRecord, before: Content | undefined, after: Content): void {
  if (before !== undefined) weave.stepTo(textOf(before));
  const text = textOf(after);
  const stored = record.hunks?.map(([start, removed, at, added]) => ({
    from: { start, end: start + removed },
    to: { start: at, end: at + added },
  }));
  const isEdit = hasLines(text.kind) && text.kind === weave.now.kind;
  weave.record(
    record,
    text,
    isEdit ? (stored ?? hunksOfFormat2(weave.textOf(weave.now).lines, text.lines)) : undefined,
  );
}

/** The one diff of a record's step, which is stored with it. */
export function measure(
  record: Pick<ChangeRecord, 'from' | 'before' | 'after'>,
  before: Content,
  after: Content,
): Pick<ChangeRecord, 'hunks' | 'pieces' | 'added' | 'removed'> {
  const found = hunksBetween(textOf(before), textOf(after));
  const isSame = isSameContent(before, after && before && isEdit(record) ? { ...after, mode: before.mode } : after);
  const others = Number(record.from !== undefined) + Number(changesMode(record));
  return {
    ...(found ? sizeOf(found) : countLines(before, after)),
    hunks: found?.map(({ from, to }) => [from.start, lengthOf(from), to.start, lengthOf(to)]),
    pieces: (found?.length ?? Number(!isSame)) + others,
  };
}

/** A plain file before and after, so that its mode is a piece of its own. */
export function isEdit({ before, after }: Pick<ChangeRecord, 'before' | 'after'>): boolean {
  return [before, after].every((version) => version.is === 'present' && !isLink(version));
}

export function changesMode(record: Pick<ChangeRecord, 'before' | 'after'>): boolean {
  return isEdit(record) && modeOf(record.before) !== modeOf(record.after);
}

export function modeOf(version: Version): number | undefined {
  return version.is === 'present' ? version.mode : undefined;
}
