import { isAbsolute } from 'node:path';
import { isSameContent, noCopyReasonOf, type NoCopyReason } from '../../checkout/version';
import { EDITS, OTHER, type Author, type Source } from '../../model/changes';
import { MODE, MOVE, type ChangeRecord } from '../journal/lines';
import { encodingNameOf } from '../lines';
import { countLines } from '../weave/text';
import type { FileView, Piece } from './file-view';

export function sourceOf({ author, toolIds }: ChangeRecord): Source {
  return author === 'edit' ? EDITS : author === 'command' ? (toolIds[0] ?? OTHER) : OTHER;
}

interface PendingShare {
  source: Source;
  author: Author;
  added: number;
  removed: number;
  /** Why none of it can be undone. */
  gap?: NoCopyReason;
}

/** A row of the list of changes. */
export interface PendingFile {
  path: string;
  /** Where it was moved from. */
  from?: string;
  kind: 'created' | 'deleted' | 'modified';
  /** What has changed, if it is no line. */
  only?: 'mode' | 'name';
  /** Before and after, if they differ. Null is one that only the editor knows. */
  encodings?: [string | null, string | null];
  /** There is no copy to compare it with. */
  gap?: NoCopyReason;
  added: number;
  removed: number;
  parts: PendingShare[];
  tiedTo: string[];
  toolIds: string[];
}

/** Undefined if the pieces add up to nothing. */
export function summarize(view: FileView): PendingFile | undefined {
  const { path, live, original, hunks } = view;
  const from = view.pieces.findLast(({ key }) => key === MOVE)?.record.from;
  const isMoved = from !== undefined && from !== path;
  const isSame = isSameContent(original, live);
  const shown = new Set(hunks.flatMap((hunk) => hunk.pieces));
  const pieces = view.pieces.filter((piece) => {
    if (piece.gap ?? piece.problem) return true;
    if (piece.key === MOVE) return isMoved;
    return !isSame && (hunks.length === 0 || piece.key === MODE || shown.has(piece));
  });
  if (pieces.length === 0) return undefined;

  const sources = [...new Set(pieces.map(({ record }) => sourceOf(record)))].reverse();
  const gap = pieces.every((piece) => piece.gap) ? pieces[0]?.gap : undefined;
  const counts = isSame ? sumOf(pieces) : countLines(original, live);
  const parts = sources.map((source): PendingShare => {
    const own = pieces.filter(({ record }) => sourceOf(record) === source);
    const author =
      own.find(({ record }) => record.author === 'mixed')?.record.author ?? own[0]?.record.author ?? 'unknown';
    const hasNoCopy = own.every(({ record }) => noCopyReasonOf(record));
    return {
      source,
      author,
      ...(sources.length === 1 ? counts : sumOf(own)),
      gap: hasNoCopy ? own[0]?.gap : undefined,
    };
  });
  const hasSameBytes = original !== null && live !== null && original.bytes.equals(live.bytes);
  // A file without a copy has no original either.
  const isDeleted = !live && (!!original || (!!gap && !isAbsolute(path) && !pieces.some(({ problem }) => problem)));
  const isReadable = !pieces.some((piece) => piece.gap ?? piece.problem);
  return {
    path,
    from: isMoved ? from : undefined,
    kind: !original && live ? 'created' : isDeleted ? 'deleted' : 'modified',
    only: hasSameBytes && isReadable ? (original.mode === live.mode ? 'name' : 'mode') : undefined,
    encodings: encodingsOf(view),
    gap,
    ...counts,
    parts,
    tiedTo: [...new Set(pieces.flatMap(({ record }) => record.tiedTo ?? []))],
    toolIds: [...new Set(pieces.flatMap(({ record }) => record.toolIds))].reverse(),
  };
}

function sumOf(pieces: Piece[]): { added: number; removed: number } {
  const sum = (count: 'added' | 'removed'): number => pieces.reduce((total, piece) => total + piece[count], 0);
  return { added: sum('added'), removed: sum('removed') };
}

function encodingsOf({ original, live }: FileView): PendingFile['encodings'] {
  if (!original || !live) return undefined;
  const [was, is] = [encodingNameOf(original), encodingNameOf(live)];
  // Gaining or losing its only character outside ASCII is no change of encoding.
  const hasMark = (name: string | null | undefined): boolean => !!name && name !== 'UTF-8';
  const differ = was !== is && (hasMark(was) || hasMark(is) || (was !== undefined && is !== undefined));
  return differ ? [was === undefined ? 'UTF-8' : was, is === undefined ? 'UTF-8' : is] : undefined;
}
