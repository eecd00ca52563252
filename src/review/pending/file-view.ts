import type { Content } from '../../checkout/version';
import type { Span } from '../hunks';
import type { ChangeRecord } from '../journal/lines';
import { toBytes, toLines } from '../lines';
import type { GitView } from './heads';
import { MODE, MOVE, peel, type Layer, type Peeled, type Piece } from './peel';

/** Pieces that lie on top of each other, and are kept or undone as one. */
export interface PendingHunk {
  id: string;
  live: Span;
  /** What stood there. */
  removed: Buffer;
  removedLines: number;
  conflict: boolean;
  pieces: Piece[];
}

/** Some of a chat's records of one file, beside the file as it is and as git has it. */
export class FileView {
  private everything?: Peeled;

  constructor(
    readonly path: string,
    readonly live: Content,
    private readonly layers: Layer[],
    private readonly isInPlay: (record: ChangeRecord, key: string) => boolean,
    private readonly git?: GitView,
  ) {}

  /** The file without any of the pieces, even those that could not really be taken out. */
  get original(): Content {
    return this.peeled.content;
  }

  /** Those that are on disk and not committed. */
  get pieces(): Piece[] {
    return this.peeled.pieces;
  }

  /** None for a file that can only be kept or undone whole. */
  get hunks(): PendingHunk[] {
    const [was, is] = [toLines(this.original), toLines(this.live)];
    const ofContent = this.pieces.filter(({ key, gap }) => key !== MODE && key !== MOVE && !gap);
    if (!was || !is || ofContent.some(({ lines }) => !lines)) return [];
    const groups: { live: Span; pieces: Piece[]; was: string[] }[] = [];
    for (const piece of ofContent.toSorted(
      (a, b) => spanOf(a).start - spanOf(b).start || spanOf(a).end - spanOf(b).end,
    )) {
      const [last, live] = [groups.at(-1), spanOf(piece)];
      if (last && belongTogether(last.live, live)) {
        last.live = { start: last.live.start, end: Math.max(last.live.end, live.end) };
        last.pieces.push(piece);
      } else {
        groups.push({ live, pieces: [piece], was: [] });
      }
    }
    let next = 0;
    this.peeled.places.forEach(({ start, end }, line) => {
      while ((groups[next]?.live.end ?? Infinity) < end) next++;
      if ((groups[next]?.live.start ?? Infinity) <= start) groups[next]?.was.push(was.lines[line] ?? '');
    });
    return groups
      .filter(({ live, was: lines }) => lines.join('') !== is.lines.slice(live.start, live.end).join(''))
      .map(({ live, pieces, was: lines }) => ({
        id: pieces.map(({ record, key }) => `${record.id}:${key}`).join(' '),
        live,
        removed: toBytes({ units: was.units, lines }),
        removedLines: lines.length,
        conflict: pieces.some(({ conflict }) => conflict),
        pieces,
      }));
  }

  /** Takes out those of the chosen pieces that can be. Any in conflict are among the result's, and still in its content. */
  without(isChosen: (record: ChangeRecord, key: string) => boolean): Peeled {
    const listed = new Set(this.pieces.map(({ record, key }) => `${record.id}:${key}`));
    return this.peel((record, key) => listed.has(`${record.id}:${key}`) && isChosen(record, key), false);
  }

  isPartlyCommitted(piece: Piece): boolean {
    return this.git?.isPartlyCommitted(piece) ?? false;
  }

  private get peeled(): Peeled {
    return (this.everything ??= this.peel(
      (record, key) => this.isInPlay(record, key) && !this.git?.isCommitted(record, key),
      true,
    ));
  }

  private peel(asksAbout: (record: ChangeRecord, key: string) => boolean, isForShow: boolean): Peeled {
    const hidden = new Set<Piece>();
    const takes = (piece: Piece): boolean => {
      if (piece.gap ?? piece.problem) return false;
      if (isForShow && piece.conflict && this.git?.isPutAway(piece, this.live)) hidden.add(piece);
      piece.conflict ||= this.isPartlyCommitted(piece);
      return !hidden.has(piece) && (isForShow || !piece.conflict);
    };
    const peeled = peel(this.layers, this.live, { asksAbout, takes });
    return { ...peeled, pieces: peeled.pieces.filter((piece) => !hidden.has(piece)) };
  }
}

function spanOf({ lines }: Piece): Span {
  return lines?.live ?? { start: 0, end: 0 };
}

/** Lines that were taken out have no extent, and go with what they touch. */
function belongTogether(first: Span, second: Span): boolean {
  return (
    second.start < first.end ||
    (second.start === first.end && (first.start === first.end || second.start === second.end))
  );
}
