// What git's commits mean for a record: that a piece of it is done, or has been put away with a branch or a stash.
import { nameUnder, type Repositories } from '../../checkout/repositories';
import type { TreeEntry } from '../../checkout/repository';
import { isSameContent, type Content } from '../../checkout/version';
import type { ChangeRecord } from '../journal/lines';
import { evenly, toLines } from '../lines';
import { MODE, MOVE, peel, type Layer, type Piece } from './peel';

const EXECUTABLE = 0o100;

/** A file as HEAD has it now, and as it had it when each of its records was made. */
export interface InGit {
  now: Content;
  then: (record: ChangeRecord) => Content;
  /** Whether HEAD has had a file at another path since then. */
  hasLost: (record: ChangeRecord, path: string) => boolean;
}

/** Asks git once for all the files of a repository. */
export async function filesInGit(
  repositories: Repositories,
  root: string,
  head: string | undefined,
  files: { path: string; names: string[]; records: ChangeRecord[] }[],
): Promise<Map<string, InGit>> {
  const repository = repositories.at(root);
  const namesOf = ({ path, from }: { path: string; from?: string }): string[] =>
    [path, from ?? path].map((name) => nameUnder(root, name));
  const wanted = new Map([[head, new Set(files.flatMap(({ names }) => names.map((name) => nameUnder(root, name))))]]);
  for (const record of files.flatMap(({ records }) => records)) {
    const names = wanted.get(record.head) ?? new Set<string>();
    wanted.set(record.head, names);
    for (const name of namesOf(record)) names.add(name);
  }
  const trees = new Map<string | undefined, Map<string, TreeEntry>>();
  for (const [commit, names] of wanted) trees.set(commit, await repository.entriesAt(commit, [...names]));
  const contents = await repository.contentsOf([...trees.values()].flatMap((tree) => [...tree.values()]));
  const contentAt = (commit: string | undefined, path: string): Content => {
    const entry = trees.get(commit)?.get(nameUnder(root, path));
    return entry ? { bytes: contents.get(entry.id) ?? Buffer.from(entry.id), mode: entry.mode } : null;
  };
  const inGit = (names: string[]): InGit => {
    // HEAD has it under an earlier name until a move is committed.
    const now = names.map((name) => contentAt(head, name)).find(Boolean) ?? null;
    return {
      now,
      then: (record) => (record.head === head ? now : contentAt(record.head, record.from ?? record.path)),
      hasLost: (record, other) => record.head !== head && !contentAt(head, other),
    };
  };
  return new Map(files.map(({ path, names }) => [path, inGit(names)]));
}

export interface GitView {
  /** HEAD has come to hold it. */
  isCommitted(record: ChangeRecord, key: string): boolean;
  /** HEAD has come to hold some of its lines. */
  isPartlyCommitted(piece: Piece): boolean;
  /** What is in its place is git's, and no edit by anyone. */
  isPutAway(piece: Piece, live: Content): boolean;
}

/** `settled` are the chat's records of the file that lie on top of some of the layers, and are out of play. */
export function gitViewOf(layers: readonly Layer[], settled: readonly Layer[], { now, then, hasLost }: InGit): GitView {
  const hasChanged = (record: ChangeRecord): boolean => !isSameContent(then(record), now);
  const idOf = ({ record, key }: Pick<Piece, 'record' | 'key'>): string => `${record.id}:${key}`;
  const piecesIn = (content: Content): Piece[] => {
    // Git knows of a mode only whether it is executable.
    const modes = layers.flatMap(({ after }) => after?.mode ?? []);
    const mode =
      content &&
      modes.findLast(
        (one) => (one & ~0o777) === (content.mode & ~0o777) && (one & EXECUTABLE) === (content.mode & EXECUTABLE),
      );
    const choice = { asksAbout: () => true, takes: ({ conflict }: Piece) => !conflict };
    return peel(layers, content && { ...content, mode: mode ?? content.mode }, choice).pieces;
  };
  const inHead = layers.some(({ record }) => hasChanged(record) || record.from !== undefined) ? piecesIn(now) : [];
  const held = inHead.filter(
    ({ conflict, record, key }) =>
      !conflict && (key === MOVE ? hasLost(record, record.from ?? '') : hasChanged(record)),
  );

  // Taking out lines that HEAD never had leaves a file that agrees with HEAD, and yet is no commit.
  const earlier = new Map<string | undefined, Set<string>>();
  const wasHeld = (piece: Piece): boolean => {
    const { head } = piece.record;
    const ids =
      earlier.get(head) ?? new Set(piecesIn(then(piece.record)).flatMap((one) => (one.conflict ? [] : idOf(one))));
    earlier.set(head, ids);
    return piece.key !== MOVE && (piece.added === 0 || piece.key === MODE) && ids.has(idOf(piece));
  };
  const news = new Set(held.filter((piece) => !wasHeld(piece)));
  const touches = ({ lines: a }: Piece, { lines: b }: Piece): boolean =>
    !!a && !!b && a.live.start <= b.live.end && b.live.start <= a.live.end;
  const committed = new Set(
    held.filter((piece) => news.has(piece) || [...news].some((other) => touches(piece, other))).map(idOf),
  );

  const headLines = linesIn(now);
  const isHeads = (line: string): boolean => headLines.has(evenly(line));
  return {
    isCommitted: (record, key) => committed.has(idOf({ record, key })),
    isPartlyCommitted: (piece) => {
      const there = inHead.find((one) => idOf(one) === idOf(piece))?.lines;
      if (!there || !hasChanged(piece.record)) return false;
      const old = linesIn(then(piece.record));
      const found = new Set(there.found.map(evenly));
      return there.added.map(evenly).some((line) => found.has(line) && !old.has(line));
    },
    isPutAway: ({ record, lines }, live) => {
      if (!lines) return live ? !!now && evenBytes(live) === evenBytes(now) : !now && hasChanged(record);
      const own = new Set(lines.added.map(evenly));
      const writtenWhileAway = new Set(
        settled.flatMap((later) => {
          const was = linesIn(later.before);
          const isAway = later.record.id > record.id && ![...own].some((line) => was.has(line));
          return isAway ? [...linesIn(later.after)].filter((line) => !was.has(line)) : [];
        }),
      );
      const uncommitted = lines.found.filter((line) => !isHeads(line) && !writtenWhileAway.has(evenly(line)));
      return hasChanged(record)
        ? !uncommitted.some((line) => own.has(evenly(line)))
        : now !== null && lines.found.length > 0 && uncommitted.length === 0;
    },
  };
}

function linesIn(content: Content): Set<string> {
  return new Set(toLines(content)?.lines.map(evenly));
}

function evenBytes({ bytes }: NonNullable<Content>): string {
  return bytes.toString('latin1').replaceAll('\r\n', '\n');
}
