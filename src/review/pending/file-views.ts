import { isAbsolute, resolve } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { UnsavedFiles } from '../../api/ports';
import type { Checkout } from '../../checkout/checkouts';
import { cannotBeRead, isUncaptured, readContent } from '../../checkout/disk';
import type { Content } from '../../checkout/version';
import type { Author } from '../../model/changes';
import type { Journal } from '../journal/journal';
import type { ChangeRecord } from '../journal/lines';
import { explainNoCopy, unreadableInGit } from '../refusals';
import { Weave } from '../weave/weave';
import { filesInGit, type InGit, type RecordedFile } from './commits';
import { FileView, type Choice } from './file-view';
import { historyOf, type History } from './history';

const REGULAR_FILE = 0o100644;
/** So many files are in memory at a time. */
const FILES_AT_ONCE = 500;

/** Which of a chat's records, and which of their pieces, are looked at. */
export interface Scope {
  hasRecord(record: ChangeRecord): boolean;
  hasPiece(record: ChangeRecord, key: string): boolean;
  /** It can bring back uncommitted work that was removed, also to a file that is now as HEAD has it. */
  restores?: boolean;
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
    restores: true,
  };
}

/** The work of some authors, kept or not. What has been undone of anybody's is no piece, but its lines are known. */
export function byAuthors(journal: Journal, authors: Author[]): Scope {
  return {
    hasRecord: (record) =>
      (authors.includes(record.author) || journal.reversalsOf(record).length > 0) && !record.isRemainder,
    hasPiece: ({ id, author }, key) => authors.includes(author) && journal.verdictOn([id, key]) !== 'undone',
  };
}

type File = RecordedFile & { problem?: string };

/** Brings together a file's records, their copies, the disk and HEAD. */
export class FileViews {
  constructor(
    private readonly checkout: Checkout,
    private readonly journal: Journal,
  ) {}

  /** With `unsaved`, the files are as the user sees them. Leaves out a path that has no uncommitted record in the scope. */
  async *of(paths: Iterable<string>, scope: Scope, unsaved?: UnsavedFiles): AsyncGenerator<FileView> {
    const { checkout, journal } = this;
    const all = [...paths].map((path) => ({ path, records: fromFirst(journal, journal.recordsAt(path), scope) }));
    for (const [root, some] of checkout.repositories.sort(all.filter(({ records }) => records.length > 0))) {
      const { head } = (await checkout.repositories.positions([root]))[root] ?? {};
      for (let start = 0; start < some.length; start += FILES_AT_ONCE) {
        const files: File[] = [];
        for (const file of some.slice(start, start + FILES_AT_ONCE))
          files.push({ ...file, ...(await this.read(file.path, unsaved)) });
        const inside = files.filter(({ path }) => !isAbsolute(path));
        const inGit = head === undefined ? undefined : await filesInGit(checkout, journal, { root, head }, inside);
        for (const file of files) {
          const view = await this.viewOf(file, scope, inGit?.get(file.path));
          if (view) yield view;
          await yieldToEventLoop();
        }
      }
    }
  }

  async one(path: string, scope: Scope, unsaved?: UnsavedFiles): Promise<FileView | undefined> {
    for await (const view of this.of([path], scope, unsaved)) return view;
    return undefined;
  }

  /** A file as the last of some records left it, whatever has become of them since. */
  async after(path: string, records: ChangeRecord[]): Promise<FileView> {
    const { blobs } = this.checkout;
    const left = await blobs.load(records.at(-1)?.after ?? { is: 'absent' }).catch(() => null);
    return new FileView(path, left, await historyOf(blobs, records), () => true);
  }

  /** A content that a file had, without the work of some records that led up to it. */
  async without(path: string, content: Content, records: ChangeRecord[]): Promise<Content> {
    if (records.length === 0) return content;
    const history = await historyOf(this.checkout.blobs, this.journal.withReversals(records));
    return new FileView(path, content, history, () => true).without(() => true).content;
  }

  /** Where the file cannot be read, it is taken to be absent, with the problem. */
  async read(path: string, unsaved?: UnsavedFiles): Promise<{ live: Content; problem?: string }> {
    const absolute = resolve(this.checkout.folder, path);
    const found = isAbsolute(path) ? null : readContent(absolute);
    if (isUncaptured(found))
      return { live: null, problem: found.gap === 'unreadable' ? cannotBeRead() : explainNoCopy(found.gap) };
    const bytes = await unsaved?.read(absolute);
    return { live: bytes ? { bytes, mode: found?.mode ?? REGULAR_FILE } : found };
  }

  private async viewOf(file: File, scope: Scope, git?: InGit): Promise<FileView | undefined> {
    const records = fromFirst(this.journal, git?.open ?? file.records, scope);
    const view = await this.viewOfRecords(file, records, scope, git);
    // What commits have settled is left out, so that its lines cannot be taken for those of later work.
    const standing = new Set(view?.pieces.map(({ record }) => record));
    const first = records.findIndex((record) => !git?.earlier.has(record) || standing.has(record));
    return first === 0 ? view : this.viewOfRecords(file, first < 0 ? [] : records.slice(first), scope, git);
  }

  private async viewOfRecords(
    file: File,
    records: ChangeRecord[],
    scope: Scope,
    git?: InGit,
  ): Promise<FileView | undefined> {
    if (records.length === 0) return undefined;
    const problem = file.problem ?? (git?.isUnreadable ? unreadableInGit() : undefined);
    const history: History = problem
      ? { weave: new Weave(), records, problems: new Map(records.map((record) => [record, problem])) }
      : await historyOf(this.checkout.blobs, this.journal.withReversals(records));
    const isInPlay: Choice = (record, key) => scope.hasRecord(record) && scope.hasPiece(record, key);
    const asSeen = git && { ...git, restores: scope.restores ?? !!problem };
    return new FileView(file.path, file.live, history, isInPlay, asSeen);
  }
}

/** The later records say where the lines have gone, and so does the undo of an earlier one, in the scope or not. */
function fromFirst(journal: Journal, all: ChangeRecord[], scope: Scope): ChangeRecord[] {
  const records = all.filter((record) => !record.isRemainder || scope.hasRecord(record));
  let first = records.find((record) => scope.hasRecord(record))?.id ?? Infinity;
  for (const record of records.toReversed())
    if (record.id < first && journal.reversalsOf(record).some(({ afterId }) => afterId >= first)) first = record.id;
  return records.filter(({ id }) => id >= first);
}
