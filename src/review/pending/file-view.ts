import type { Hunk } from '../../api/review';
import { lengthOf, type Span } from '../../base/diff/differences';
import { isLink, noCopyReasonOf, type Content, type NoCopyReason } from '../../checkout/version';
import { ALL, MODE, MOVE, type ChangeRecord } from '../journal/lines';
import type { Selection } from '../weave/selection';
import { hunkStateOf, type Committed, type HunkState } from '../weave/take-out';
import { bytesOf, hasLines, textOf } from '../weave/text';
import { apply, type Weave } from '../weave/weave';
import type { InGit } from './commits';
import { committedLines } from './committed-lines';
import { changesMode, isEdit, modeOf, type History } from './history';

/** The smallest part of a record that can be kept or undone: a hunk, a mode, a move, or else all of it. */
export interface Piece extends Partial<HunkState> {
  record: ChangeRecord;
  key: string;
  gap?: NoCopyReason;
  problem?: string;
  added: number;
  removed: number;
}

/** Pieces that lie on top of each other, and are kept or undone as one. */
export interface PendingHunk extends Hunk {
  pieces: Piece[];
}

export type Choice = (record: ChangeRecord, key: string) => boolean;

interface TakenOut {
  content: Content;
  selection: Selection;
  /** The newest first. */
  pieces: Piece[];
}

/** Some of a chat's records of one file, beside the file as it is and as git has it. Each answer is a selection of lines. */
export class FileView {
  readonly weave: Weave;
  /** HEAD's lines, if there is a commit. */
  readonly head?: Selection;
  private readonly committed?: Map<ChangeRecord, Committed>;
  private everything?: TakenOut;
  private linesAbove?: number[];

  constructor(
    readonly path: string,
    readonly live: Content,
    readonly history: History,
    private readonly isInPlay: Choice,
    readonly git?: InGit,
  ) {
    const weave = (this.weave = history.weave);
    const expected = bytesOf(weave.textOf(weave.now));
    if (!live || !expected?.equals(live.bytes) || isLink(live) !== (weave.now.kind === 'link'))
      weave.stepTo(textOf(live));
    if (!git) return;
    ({ head: this.head, byRecord: this.committed } = committedLines(history, git));
  }

  /** The file without any of the pieces, even those that could not really be taken out. */
  get original(): Content {
    return this.shown.content;
  }

  /** Those that are on disk and not committed, the newest first. */
  get pieces(): Piece[] {
    return this.shown.pieces;
  }

  /** None for a file that can only be kept or undone whole. */
  get hunks(): PendingHunk[] {
    const { weave } = this;
    const { selection: original, pieces } = this.shown;
    if (!hasLines(original.kind) || original.kind !== weave.now.kind || pieces.some(({ problem }) => problem))
      return [];
    const groups: { span: Span; pieces: Piece[] }[] = [];
    const placed = pieces.flatMap((piece) => (piece.extent?.length ? { span: weave.spanOf(piece.extent), piece } : []));
    for (const { span, piece } of placed.sort((a, b) => a.span.start - b.span.start)) {
      const last = groups.at(-1);
      if (last && (span.start < last.span.end || areJoined(this.inLive(last.span), this.inLive(span)))) {
        last.span = { start: last.span.start, end: Math.max(last.span.end, span.end) };
        last.pieces.push(piece);
      } else {
        groups.push({ span, pieces: [piece] });
      }
    }
    return groups.flatMap(({ span, pieces: some }) => {
      const linesOf = (state: Selection): string[] => weave.textOf(state, weave.linesIn(span).filter(state.has)).lines;
      const [was, is] = [linesOf(original), linesOf(weave.now)];
      if (was.join('') === is.join('')) return [];
      return {
        id: some.map(({ record, key }) => `${record.id}:${key}`).join(' '),
        live: this.inLive(span),
        removed: bytesOf({ kind: original.kind, lines: was }) ?? Buffer.alloc(0),
        removedLines: was.length,
        conflict: some.some(({ obstacle }) => obstacle),
        pieces: some,
      };
    });
  }

  /** Where a piece is in the file as it is, if it has lines. */
  placeOf({ extent }: Piece): Span | undefined {
    return extent?.length && hasLines(this.weave.now.kind) ? this.inLive(this.weave.spanOf(extent)) : undefined;
  }

  /** Takes out those of the chosen pieces that can be. Any with an obstacle are among the result's, and still in its content. */
  without(isChosen: Choice): TakenOut {
    const listed = new Set(this.pieces.map(({ record, key }) => `${record.id}:${key}`));
    return this.takeOut((record, key) => listed.has(`${record.id}:${key}`) && isChosen(record, key), false);
  }

  private get shown(): TakenOut {
    if (this.everything) return this.everything;
    const all = this.takeOut(this.isInPlay, true);
    const isOfLines = !this.git?.restores && this.git?.isClean(all.content);
    const isLeft: Choice = (record, key) => (key === MODE || !!noCopyReasonOf(record)) && this.isInPlay(record, key);
    return (this.everything = isOfLines ? this.takeOut(isLeft, true) : all);
  }

  /** The newest first. `isForShow` takes out what stands in a piece's place too. */
  private takeOut(isChosen: Choice, isForShow: boolean): TakenOut {
    const { weave, git, history } = this;
    const selection = weave.now.copy();
    const pieces: Piece[] = [];
    let mode = this.live?.mode;
    for (const record of history.records.toReversed()) {
      const [before, after] = [modeOf(record.before), modeOf(record.after)];
      const add = (key: string, rest?: Partial<Piece>): unknown =>
        pieces.push({ record, key, added: 0, removed: 0, ...rest });
      const [gap, problem] = [noCopyReasonOf(record), history.problems.get(record)];
      if (gap ?? problem) {
        if (isChosen(record, ALL))
          add(ALL, { gap, problem, obstacle: 'edit', added: record.added, removed: record.removed });
        continue;
      }
      if (record.from !== undefined && isChosen(record, MOVE) && !git?.hasMove(record))
        add(MOVE, { obstacle: selection.kind ? undefined : 'edit' });
      for (const given of weave.hunksOf(record)) {
        const standing =
          isChosen(record, given.key) && hunkStateOf(weave, selection, given, this.committed?.get(record));
        if (!standing) continue;
        const { hunk, extent, obstacle } = standing;
        const count = (lines: number[], kind = hunk.to): number => (hasLines(kind) ? lines.length : 0);
        add(given.key, { ...standing, added: count(hunk.added), removed: count(hunk.removed, hunk.from) });
        if (obstacle && !isForShow) continue;
        const isWhole = hunk.from !== undefined && hunk.from !== selection.kind;
        if (obstacle) selection.replace(isWhole ? weave.order : weave.linesIn(weave.spanOf(extent)), []);
        if (hunk.from !== hunk.to || hunk.from === 'link' || mode === undefined)
          mode = (isEdit(record) ? mode : before) ?? mode ?? before;
        apply(selection, hunk, true);
      }
      const isOfMode = changesMode(record) && mode === after;
      if (isOfMode && isChosen(record, MODE) && !git?.hasMode(record)) {
        add(MODE);
        mode = before;
      }
    }
    const bytes = bytesOf(weave.textOf(selection));
    return { content: bytes ? { bytes, mode: mode ?? git?.content?.mode ?? 0 } : null, selection, pieces };
  }

  private inLive({ start, end }: Span): Span {
    const { order, now } = this.weave;
    let count = 0;
    // Lines that are found later, such as the index's, move the others.
    if (this.linesAbove?.length !== order.length) this.linesAbove = order.map((id) => (now.has(id) ? count++ : count));
    return { start: this.linesAbove[start] ?? now.size, end: this.linesAbove[end] ?? now.size };
  }
}

/** Lines that were taken out have no extent, and go with what they touch. */
function areJoined(first: Span, second: Span): boolean {
  return second.start === first.end && (lengthOf(first) === 0 || lengthOf(second) === 0);
}
