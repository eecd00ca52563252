import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Blobs } from '../../checkout/blobs';
import { isSameVersion, noCopyReasonOf, type Content, type Version } from '../../checkout/version';
import type { Journal } from '../journal/journal';
import type { ChangeRecord } from '../journal/lines';
import { normalizeEol, toLines } from '../lines';
import { measure } from '../pending/history';
import type { NewRecord } from './activity';

/** A new file with this share of a deleted one's lines is that file under another name, as it is to git. */
const LIKENESS = 0.5;
/** Comparing every new file with every deleted one is quadratic. */
const MAX_COMPARED = 20;

/** Writes what has been found of a chat's work into its journal. */
export class Recorder {
  /** Of the last turn, the files that have come or gone and are not yet known as one end of a move. */
  private loose: { turnId: string; come: ChangeRecord[]; gone: ChangeRecord[] } = { turnId: '', come: [], gone: [] };

  constructor(
    private readonly journal: Journal,
    private readonly blobs: Blobs,
  ) {}

  async take(newRecords: NewRecord[]): Promise<void> {
    for (const newRecord of newRecords) {
      for (const one of this.untangled(newRecord)) await this.record(one);
      await yieldToEventLoop();
    }
  }

  /** Two files cannot share a list of records, so a move to where the chat has some is two changes that are tied. */
  private untangled(newRecord: NewRecord): NewRecord[] {
    const { journal } = this;
    const { path, from } = newRecord;
    if (from === undefined || journal.recordsAt(path).every((record) => journal.isSettled(record, 'undone')))
      return [newRecord];
    const absent: Version = { is: 'absent' };
    return [
      { ...newRecord, path: from, from: undefined, newFolder: undefined, after: absent, tiedTo: [path] },
      { ...newRecord, from: undefined, before: absent, tiedTo: [from] },
    ];
  }

  private async record({ diffs = [], ...newRecord }: NewRecord): Promise<void> {
    const last = this.journal.recordsAt(newRecord.path).at(-1);
    const change =
      last && this.continues(last, newRecord)
        ? { ...last, after: newRecord.after, toolIds: [...new Set([...last.toolIds, ...newRecord.toolIds])] }
        : { ...newRecord, id: undefined, added: 0, removed: 0 };
    if (change.id === undefined && change.from === undefined && isSameVersion(change.before, change.after)) return;
    const contents = noCopyReasonOf(change) ? undefined : await this.contentsOf(change);
    const sum = (count: 'added' | 'removed'): number =>
      diffs.reduce((total, diff) => total + diff[count], change[count]);
    const size = contents ? measure(change, ...contents) : { added: sum('added'), removed: sum('removed') };
    const tiedTo = change.tiedTo ?? (contents && (await this.otherEndOf(change, ...contents)));
    // It may have been kept while its copies were read.
    if (change.id !== undefined && last && this.journal.hasVerdicts(last)) return this.record({ ...newRecord, diffs });
    const record = {
      ...change,
      hunks: undefined,
      pieces: undefined,
      ...size,
      tiedTo,
      id: change.id ?? this.journal.nextId,
    };
    this.journal.add({ is: 'record', record });
    if (!tiedTo && change.id === undefined && contents && !contents[0] !== !contents[1])
      this.looseIn(record.turnId)[contents[0] ? 'gone' : 'come'].push(record);
  }

  /** What a scan finds while a command is half-way through a file is no version of it, so a command has one record. */
  private continues(last: ChangeRecord, next: NewRecord): boolean {
    const isSameWork =
      last.turnId === next.turnId &&
      last.author === next.author &&
      (next.author === 'edit' ? !!noCopyReasonOf(next) : last.toolIds[0] === next.toolIds[0]);
    const isPlain = [last, next].every(({ from, tiedTo }) => from === undefined && !tiedTo) && last.path === next.path;
    const follows = noCopyReasonOf(last)
      ? noCopyReasonOf(last) === noCopyReasonOf(next)
      : !noCopyReasonOf(next) && isSameVersion(last.after, next.before);
    return isSameWork && isPlain && follows && !last.isRemainder && !this.journal.hasVerdicts(last);
  }

  /** An agent without a tool for moving writes the file anew and deletes the old one. */
  private async otherEndOf(
    { turnId }: { turnId: string },
    before: Content,
    after: Content,
  ): Promise<string[] | undefined> {
    if (!before === !after) return undefined;
    const candidates = this.looseIn(turnId)[before ? 'come' : 'gone'];
    for (const other of candidates.slice(-MAX_COMPARED)) {
      const contents = await this.contentsOf(other);
      if (!contents || !areAlike(before ?? after, contents[0] ?? contents[1])) continue;
      candidates.splice(candidates.indexOf(other), 1);
      return [other.path];
    }
    return undefined;
  }

  private looseIn(turnId: string): Recorder['loose'] {
    if (this.loose.turnId !== turnId) this.loose = { turnId, come: [], gone: [] };
    return this.loose;
  }

  private contentsOf({
    before,
    after,
  }: Pick<ChangeRecord, 'before' | 'after'>): Promise<[Content, Content] | undefined> {
    return Promise.all([this.blobs.load(before), this.blobs.load(after)]).catch(() => undefined);
  }
}

function areAlike(a: Content, b: Content): boolean {
  const [first = [], second = []] = [a, b].map((content) =>
    toLines(content)
      ?.lines.map(normalizeEol)
      .filter((line) => line.trim()),
  );
  const others = new Set(second);
  const shared = first.filter((line) => others.has(line)).length;
  return shared > 0
    ? shared >= LIKENESS * Math.max(first.length, second.length)
    : !!a && !!b && a.bytes.length > 0 && a.bytes.equals(b.bytes);
}
