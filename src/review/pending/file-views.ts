import { isAbsolute, resolve } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { errorMessage } from '../../base/text';
import type { Checkout } from '../../checkout/checkouts';
import { cannotBeRead, isUncaptured, readContent } from '../../checkout/disk';
import { hashOf } from '../../checkout/packs/batch';
import { gapOf, isSameContent, isSameVersion, type Content } from '../../checkout/version';
import type { Journal } from '../journal/journal';
import type { Author, ChangeRecord } from '../journal/lines';
import { explainGap } from '../refusals';
import { FileView } from './file-view';
import { filesInGit, gitViewOf, type InGit } from './heads';
import type { Layer } from './peel';

const REGULAR_FILE = 0o100644;
/** So many files are in memory at a time, with all their versions. */
const FILES_AT_ONCE = 250;

/** The editor's side of a file. */
export interface UnsavedFiles {
  /** What saving would write; undefined if there is nothing to save. */
  read(path: string): Promise<Buffer | undefined>;
  /** False if that failed, or would damage the file. */
  save(path: string): Promise<boolean>;
}

/** Which of a chat's records, and which of their pieces, are looked at. */
export interface Scope {
  hasRecord(record: ChangeRecord): boolean;
  hasPiece(record: ChangeRecord, key: string): boolean;
}

export function unreviewed(journal: Journal): Scope {
  return {
    hasRecord: (record) => !journal.isSettled(record),
    hasPiece: ({ id }, key) => journal.verdictOn([id, key]) === undefined,
  };
}

/** The work of some turns, kept or not, as far as it has not been undone. */
export function ofTurns(journal: Journal, turnIds: ReadonlySet<string>): Scope {
  return {
    hasRecord: (record) => turnIds.has(record.turnId) && !record.isRemainder && !journal.isSettled(record, 'undone'),
    hasPiece: ({ id }, key) => journal.verdictOn([id, key]) !== 'undone',
  };
}

/** The work of some authors, kept or not, as far as it has not been undone. */
export function standing(journal: Journal, authors: Author[]): Scope {
  const all = ofTurns(journal, new Set(journal.turns.keys()));
  return { ...all, hasRecord: (record) => authors.includes(record.author) && all.hasRecord(record) };
}

interface File {
  path: string;
  names: string[];
  records: ChangeRecord[];
  live: Content;
  problem?: string;
}

/** Brings together a file's records, their copies, the disk and HEAD. */
export class FileViews {
  constructor(
    private readonly checkout: Checkout,
    private readonly journal: Journal,
  ) {}

  /** With `unsaved`, the files are as the user sees them. Leaves out a path that has no record in the scope. */
  async *of(paths: Iterable<string>, scope: Scope, unsaved?: UnsavedFiles): AsyncGenerator<FileView> {
    const { repositories } = this.checkout;
    const all = [...paths].map((path) => ({
      path,
      names: this.journal.namesOf(path),
      records: this.journal.recordsAt(path).filter((one) => scope.hasRecord(one)),
    }));
    for (const [root, some] of repositories.sort(all.filter(({ records }) => records.length > 0))) {
      const { head } = await repositories
        .at(root)
        .position()
        .catch(() => ({ head: undefined }));
      for (let start = 0; start < some.length; start += FILES_AT_ONCE) {
        const files: File[] = [];
        for (const file of some.slice(start, start + FILES_AT_ONCE))
          files.push({ ...file, ...(await this.read(file.path, unsaved)) });
        const doubtful =
          head === undefined ? [] : files.filter((file) => !isAbsolute(file.path) && !isUndisturbed(file, head));
        const inGit = doubtful.length > 0 ? await filesInGit(repositories, root, head, doubtful) : undefined;
        for (const file of files) {
          yield await this.viewOf(file, scope, inGit?.get(file.path));
          await nextTurn();
        }
      }
    }
  }

  async one(path: string, scope: Scope, unsaved?: UnsavedFiles): Promise<FileView | undefined> {
    for await (const view of this.of([path], scope, unsaved)) return view;
    return undefined;
  }

  /** Where the file cannot be read, it is taken to be absent, with the problem. */
  async read(path: string, unsaved?: UnsavedFiles): Promise<{ live: Content; problem?: string }> {
    const absolute = resolve(this.checkout.folder, path);
    const found = isAbsolute(path) ? null : readContent(absolute);
    if (isUncaptured(found))
      return { live: null, problem: found.gap === 'unreadable' ? cannotBeRead() : explainGap(found.gap) };
    const bytes = await unsaved?.read(absolute);
    return { live: bytes ? { bytes, mode: found?.mode ?? REGULAR_FILE } : found };
  }

  async layerOf(record: ChangeRecord): Promise<Layer> {
    const { blobs } = this.checkout;
    try {
      if (gapOf(record)) return { record, before: null, after: null };
      return { record, before: await blobs.load(record.before), after: await blobs.load(record.after) };
    } catch (error) {
      return { record, before: null, after: null, problem: errorMessage(error) };
    }
  }

  private async viewOf({ path, records, live, problem }: File, scope: Scope, inGit?: InGit): Promise<FileView> {
    const layers: Layer[] = [];
    for (const record of records) {
      const layer = problem ? { record, before: null, after: null, problem } : await this.layerOf(record);
      layers.push({ ...layer, isUndone: (key) => this.journal.verdictOn([record.id, key]) === 'undone' });
    }
    const settled: Layer[] = [];
    for (const record of inGit ? this.journal.recordsAt(path) : [])
      if (record.id > (records[0]?.id ?? 0) && !records.includes(record)) settled.push(await this.layerOf(record));
    const left = layers.at(-1)?.after ?? null;
    return new FileView(
      path,
      // The copy's lines are known already.
      isSameContent(live, left) ? left : live,
      layers,
      (record, key) => scope.hasPiece(record, key),
      inGit && gitViewOf(layers, settled, inGit),
    );
  }
}

/** Nobody has touched the file or moved HEAD since, so git has nothing to add. */
function isUndisturbed({ records, live }: File, head: string): boolean {
  const now = live ? { is: 'present' as const, hash: hashOf(live.bytes), mode: live.mode } : { is: 'absent' as const };
  return records.every(
    (record, index) => record.head === head && isSameVersion(record.after, records[index + 1]?.before ?? now),
  );
}
