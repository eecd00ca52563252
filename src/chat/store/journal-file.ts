import { join } from 'node:path';
import { inSlices } from '../../base/time-slices';
import { remove } from '../../files/held-files';
import { appendPrivate, readUnlessMissing, writePrivate } from '../../files/private-files';
import { linesOfFormat1 } from '../../review/journal/format-1';
import { Journal } from '../../review/journal/journal';
import { formatLine, parseLine, type JournalLine, type PieceId } from '../../review/journal/lines';
import type { Damage } from './damage';
import { FILES } from './format';

/** A chat's journal on disk. It is appended to, and written anew only to migrate or to mend it. */
export class JournalFile {
  readonly journal: Journal;
  private readonly unsaved: string[];

  /** `length` is that of the file, or undefined if the file is to be replaced by these lines. */
  constructor(
    private readonly folder: string,
    stored: JournalLine[] = [],
    public length?: number,
    readonly damage?: Damage,
  ) {
    this.journal = new Journal(stored);
    this.unsaved = length === undefined ? stored.map(formatLine) : [];
    this.journal.onLine((line) => this.unsaved.push(formatLine(line)));
  }

  /** `leastLength` is how long the file was known to be. */
  static async read(folder: string, leastLength: number): Promise<JournalFile> {
    const damaged = (name: string, bytes: Buffer = Buffer.alloc(0)): Damage => ({ name, bytes, foundAt: Date.now() });
    // In this order, since a migration in another window writes the one before it removes the other.
    const format1 = await readUnlessMissing(join(folder, FILES.changes));
    const bytes = await readUnlessMissing(join(folder, FILES.journal));
    if (!bytes && format1) {
      const { lines, isDamaged } = linesOfFormat1(format1.toString());
      return new JournalFile(folder, lines, undefined, isDamaged ? damaged(FILES.changes, format1) : undefined);
    }
    const texts = (bytes?.toString() ?? '').split('\n');
    // A last line without its end was being written when the window went away.
    const isTorn = texts.pop() !== '';
    const lines: JournalLine[] = [];
    await inSlices(texts, (text) => lines.push(...[parseLine(text) ?? []].flat()));
    const wholeLength = (bytes?.lastIndexOf('\n') ?? -1) + 1;
    const isDamaged = lines.length < texts.length || wholeLength < leastLength;
    if (!isDamaged) return new JournalFile(folder, lines, isTorn || format1 ? undefined : wholeLength);
    return new JournalFile(folder, withoutOrphans(lines), undefined, damaged(FILES.journal, bytes));
  }

  async write(): Promise<void> {
    const count = this.unsaved.length;
    const text = this.unsaved.join('');
    if (this.length !== undefined && count === 0) return;
    if (this.length !== undefined) {
      await appendPrivate(join(this.folder, FILES.journal), text, true);
    } else {
      await writePrivate(join(this.folder, FILES.journal), text);
      await remove(join(this.folder, FILES.changes));
    }
    this.length = (this.length ?? 0) + Buffer.byteLength(text);
    this.unsaved.splice(0, count);
  }
}

/** The id of a lost record can be given out again, and the verdicts on the old one must not pass to the new. */
function withoutOrphans(lines: JournalLine[]): JournalLine[] {
  const ids = new Set(lines.flatMap((line) => (line.is === 'record' ? line.record.id : [])));
  const known = <T extends { pieces: PieceId[] }>(one: T): T => ({
    ...one,
    pieces: one.pieces.filter(([id]) => ids.has(id)),
  });
  return lines.map((line) => {
    if (line.is === 'intent') return { ...line, writes: line.writes.map(known) };
    return line.is === 'kept' ? known(line) : line;
  });
}
