// What git's commits mean for the records of some files.
import type { Checkout } from '../../checkout/checkouts';
import type { TreeEntry, Wanted } from '../../checkout/git-blobs';
import { hashOf } from '../../checkout/packs/batch';
import { nameUnder } from '../../checkout/repositories';
import { noCopyReasonOf, type Content, type Version } from '../../checkout/version';
import type { Journal } from '../journal/journal';
import type { ChangeRecord } from '../journal/lines';
import { withLf } from '../lines';
import { changesMode } from './history';

const EXECUTABLE = 0o100;
/** For a file that git stores through a filter, so many of its last versions may be the one that was committed. */
const LIKELY_VERSIONS = 3;

export interface RecordedFile {
  path: string;
  /** Oldest first. */
  records: ChangeRecord[];
  live: Content;
}

export interface InGit {
  entry?: TreeEntry;
  /** A commit has changed the file, and git cannot give its text. */
  isUnreadable?: boolean;
  /** As the scope says. */
  restores?: boolean;
  /** The file in HEAD, as it would be in the folder. */
  content: Content;
  /** The file's records, without those that led up to a version which has been committed. */
  open: ChangeRecord[];
  /** For each of those, the file that HEAD had when it was made, if that was another. */
  earlier: Map<ChangeRecord, Content>;
  hasMove(record: ChangeRecord): boolean;
  hasMode(record: ChangeRecord): boolean;
  /** Whether the file is as HEAD has it, given what it would be without the chat's work. */
  isClean(original: Content): boolean;
}

/** A version of a file: the record that led to it, and the id of the last record that had been made by then. */
interface Moment {
  record: ChangeRecord;
  until: number;
}

/** Asks git once for all the files of a repository, and not at all about what it has been asked before. */
export async function filesInGit(
  { repositories, blobs }: Checkout,
  journal: Journal,
  { root, head }: { root: string; head: string },
  files: RecordedFile[],
): Promise<Map<string, InGit>> {
  const repository = repositories.at(root);
  const names = new Map(files.map((file) => [file, journal.namesOf(file.path)]));
  const trees = new Map<string | undefined, Map<string, TreeEntry>>();
  const treeOf = async (commit: string | undefined): Promise<Map<string, TreeEntry>> => {
    const known = trees.get(commit);
    if (known) return known;
    const paths = files.flatMap((file) => [
      ...(commit === head ? (names.get(file) ?? []) : []),
      ...file.records.flatMap((record) => (record.head === commit ? [record.path, record.from ?? record.path] : [])),
    ]);
    const tree = await repository.entriesAt(
      commit,
      [...new Set(paths)].map((path) => nameUnder(root, path)),
    );
    trees.set(commit, tree);
    return tree;
  };
  const now = await treeOf(head);
  const inHead = (path: string): TreeEntry | undefined => now.get(nameUnder(root, path));
  // HEAD has a file under an earlier name until its move is committed.
  const entryOf = (file: RecordedFile): TreeEntry | undefined => names.get(file)?.map(inHead).find(Boolean);
  const thenOf = async (file: RecordedFile, record: ChangeRecord): Promise<TreeEntry | undefined> => {
    if (record.head === head) return entryOf(file);
    const tree = await treeOf(record.head);
    return tree.get(nameUnder(root, record.from ?? record.path));
  };
  const load = (file: RecordedFile, entry: TreeEntry | undefined): Wanted[] => {
    const likely = async (): Promise<Content[]> => {
      const versions = file.records.slice(-LIKELY_VERSIONS).flatMap(({ before, after }) => [before, after]);
      return [file.live, ...(await Promise.all(versions.reverse().map((one) => blobs.load(one).catch(() => null))))];
    };
    const isMovedOn = file.records.some((record) => record.head !== head);
    return entry && !file.records.every(noCopyReasonOf) ? [{ entry, likely: isMovedOn ? likely : undefined }] : [];
  };
  const contents = await repository.blobs.inFolder(files.flatMap((file) => load(file, entryOf(file))));

  const found = new Map<string, InGit>();
  const changed: { file: RecordedFile; record: ChangeRecord; entry?: TreeEntry }[] = [];
  for (const file of files) {
    const entry = entryOf(file);
    const content = (entry && contents.get(entry)) ?? null;
    const hasChanged = async (record: ChangeRecord): Promise<boolean> => (await thenOf(file, record))?.id !== entry?.id;
    const hasMove = ({ head: then, from = '' }: ChangeRecord): boolean =>
      then !== head && (!inHead(from) || !!inHead(file.path));
    const hasMode = ({ head: then, before, after }: ChangeRecord): boolean =>
      then !== head && isExecutable(before) !== isExecutable(after) && isExecutable(after) === isExecutable(entry);
    const last = await lastCommitted(file.records, entry ? hashesOf(content) : [undefined], hasChanged);
    const open: ChangeRecord[] = [];
    for (const record of file.records) {
      const isOfLines = (record.from === undefined || hasMove(record)) && (!changesMode(record) || hasMode(record));
      if (last && isOfLines && leadsUpTo(journal, record, last)) continue;
      const isChanged = await hasChanged(record);
      // There is no copy to compare with the commit.
      if (isChanged && noCopyReasonOf(record)) continue;
      open.push(record);
      if (isChanged) changed.push({ file, record, entry: await thenOf(file, record) });
    }
    const isClean = (original: Content): boolean => {
      const { live } = file;
      if (!live) return !entry && open.every((record) => record.head !== head);
      if (!content || entry !== inHead(file.path)) return false;
      return (
        live.bytes.equals(content.bytes) || (withLf(live) === withLf(content) && withLf(live) !== withLf(original))
      );
    };
    found.set(file.path, { entry, content, open, earlier: new Map(), hasMove, hasMode, isClean });
  }
  const earlier = await repository.blobs.inFolder(changed.flatMap(({ file, entry }) => load(file, entry)));
  for (const { file, record, entry } of changed) {
    const inGit = found.get(file.path) as InGit;
    inGit.earlier.set(record, (entry && earlier.get(entry)) ?? null);
    inGit.isUnreadable ||= (entry && !earlier.has(entry)) || (inGit.entry && !inGit.content);
  }
  return found;
}

/** The newest record after which the file had one of the hashes, and since which a commit has changed it. */
async function lastCommitted(
  records: ChangeRecord[],
  hashes: (string | undefined)[],
  hasChanged: (record: ChangeRecord) => Promise<boolean>,
): Promise<Moment | undefined> {
  const isHeads = (version?: Version): boolean =>
    version?.is === 'present' ? hashes.includes(version.hash) : version?.is === 'absent' && hashes.includes(undefined);
  for (const [index, record] of [...records.entries()].reverse()) {
    const next = records[index + 1];
    const until = isHeads(record.after)
      ? record
      : isHeads(next?.before) && next?.shelf === record.shelf
        ? next
        : undefined;
    if (until && (await hasChanged(record))) return { record, until: until.id };
  }
  return undefined;
}

/** Work that has gone into a stash, stayed on another branch or been redone since is not in a later version. */
function leadsUpTo(journal: Journal, record: ChangeRecord, { record: last, until }: Moment): boolean {
  const reversals = journal.reversalsOf(record);
  const isRedoneSince =
    reversals.some(({ isUndo, afterId }) => isUndo && afterId < until) &&
    reversals.some(({ isUndo, afterId }) => !isUndo && afterId >= until);
  return record.id <= last.id && record.shelf === last.shelf && !isRedoneSince;
}

/** Git may store LF where the folder has CRLF. */
function hashesOf(content: Content): string[] {
  const withCrlf = Buffer.from(withLf(content)?.replaceAll('\n', '\r\n') ?? '', 'latin1');
  return content ? [content.bytes, withCrlf].map(hashOf) : [];
}

/** That is all that git knows of a mode. */
function isExecutable(file: Version | TreeEntry | undefined): boolean {
  return file !== undefined && 'mode' in file && (file.mode & EXECUTABLE) !== 0;
}
