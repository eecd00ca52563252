import { countsOf } from '../../base/diff/differences';
import { hasWords } from '../../base/text';
import { normalizeEol } from '../lines';
import type { FileView } from '../pending/file-view';
import { Selection, type LineId } from '../weave/selection';
import { canFollow } from '../weave/take-out';
import { hasLines, textOf, type Kind, type Text } from '../weave/text';
import type { Hunk } from '../weave/weave';

/** The index's lines of a file, with what stands of the chat's work and without the rest of it. */
export class StagedLines {
  private readonly index: Selection;
  private readonly head: Selection;
  private readonly staged: Selection;
  /** Oldest first. */
  private readonly standing: Hunk[];
  private readonly own: Set<LineId>;
  /** Lines from this one on are in the index alone. */
  private readonly firstUnknown: LineId;

  /** `hunks` are all of the chat's, standing or not. */
  constructor(
    private readonly view: FileView,
    private readonly hunks: Hunk[],
    private readonly inIndex: Text,
  ) {
    const { weave, live } = view;
    const head = (this.head = view.head ?? new Selection());
    this.firstUnknown = weave.texts.length;
    const base = view.head ?? weave.before(view.history.records[0]);
    this.index = weave.recognize(inIndex, base) ?? weave.align(inIndex, base, true);
    this.standing = view.pieces.flatMap(({ hunk }) => hunk ?? []).reverse();
    this.own = new Set(hunks.flatMap(({ added }) => added).filter((id) => !head.has(id)));
    this.staged = this.index.copy().replace([...this.own], []);
    for (const hunk of hunks) {
      const removed = hunk.removed.filter((id) => !this.own.has(id));
      const isBack = (id: LineId): boolean => head.has(id) && (weave.now.has(id) || !live);
      this.staged.replace([], this.isStaged(hunk) ? removed : removed.filter(isBack));
    }
    for (const { removed, added } of this.standing) this.staged.replace(removed, added);
    this.staged.kind = this.kindAfter();
  }

  /** Whether the index has work that has been undone since. */
  get hasUndone(): boolean {
    const { view, index, staged } = this;
    const standing = new Set(this.standing.flatMap(({ added, removed }) => [...added, ...removed]));
    const isDeleted = !staged.kind && !!index.kind && this.standing.length === 0;
    return (
      isDeleted ||
      this.hasStrays ||
      view.weave.order.some((id) => index.has(id) !== staged.has(id) && !standing.has(id))
    );
  }

  /** The lines that are new to the index. */
  get added(): string[] {
    return this.textsOf(this.view.weave.linesOf(this.staged).filter((id) => !this.index.has(id)));
  }

  /** Somebody else's unstaged lines that the chat has removed, and may have put elsewhere. Common ones say nothing. */
  get displaced(): string[] {
    const removed = this.standing.flatMap((hunk) => (this.isStaged(hunk) ? [] : hunk.removed));
    const common = new Set(this.inIndex.lines.map((line) => line.trim()));
    return this.textsOf(removed.filter((id) => this.isUnstaged(id))).filter((line) => !common.has(line.trim()));
  }

  /** Whether some of the chat's work makes no sense without somebody else's unstaged work. */
  get isTangled(): boolean {
    const removed = new Set(this.standing.flatMap((hunk) => hunk.removed));
    return (
      this.hasStrays || this.standing.some((hunk) => this.buildsOnOthers(hunk) || this.isHalfStaged(hunk, removed))
    );
  }

  /** Undefined if the chat's lines cannot be parted from somebody else's. `asStored` gives a new line the index's form. */
  text(asStored: (line: string) => string): Text | undefined {
    const { view, index, staged } = this;
    const { kind } = staged;
    if (!kind) return { lines: [] };
    const stored = new Map(view.weave.linesOf(index).map((id, nth) => [id, this.inIndex.lines[nth]]));
    const ids = view.weave.linesOf(staged);
    const lines = ids.map((id) => stored.get(id) ?? asStored(view.weave.texts[id] ?? ''));
    const isOfOneKind = kind === index.kind || !ids.some(index.has);
    const isSound = hasLines(kind) ? lines.every((line, nth) => canFollow(line, lines[nth + 1])) : lines.length === 1;
    return isOfOneKind && isSound && !this.isTangled ? { kind, lines } : undefined;
  }

  /** Nobody else has unstaged work in the file, so that it can be staged as it is. */
  get isAllOwn(): boolean {
    const { inIndex } = this;
    const { weave, live, original } = this.view;
    const without = textOf(original);
    if (!live || (this.view.pieces.length === 0 && !this.hasUndone)) return false;
    // The user may have staged a part of a hunk.
    const [inHead, staged] = [weave.textOf(this.head), inIndex].map(({ lines }) => countsOf(lines.map(normalizeEol)));
    const explains = (side: 'added' | 'removed', more?: Map<string, number>, fewer?: Map<string, number>): boolean => {
      const own = new Set(this.textsOf(this.hunks.flatMap((hunk) => hunk[side])).map(normalizeEol));
      return [...(more ?? [])].every(([line, count]) => count <= (fewer?.get(line) ?? 0) || own.has(line));
    };
    const isPartlyStaged =
      weave.holds(this.head, without) && explains('added', staged, inHead) && explains('removed', inHead, staged);
    return isPartlyStaged || weave.holds(this.index, without);
  }

  /** The index has lines that read like undone ones, but not where those stood. */
  private get hasStrays(): boolean {
    const { weave } = this.view;
    const present = new Set([weave.now, this.head].flatMap((state) => weave.textOf(state).lines));
    const undone = new Set(this.textsOf([...this.own]).filter((line) => hasWords(line) && !present.has(line)));
    return weave.texts.slice(this.firstUnknown).some((line) => undone.has(line));
  }

  private kindAfter(): Kind | undefined {
    const { view, index, staged, head, hunks } = this;
    const last = this.standing.at(-1);
    if (last) return last.to;
    const isUncreated = staged.size === 0 && !head.kind && hunks.some(({ from }) => !from);
    const isAsInIndex = view.weave.order.every((id) => index.has(id) === staged.has(id));
    return isUncreated ? undefined : isAsInIndex ? index.kind : (view.weave.now.kind ?? index.kind);
  }

  private buildsOnOthers(hunk: Hunk): boolean {
    if (this.isStaged(hunk)) return false;
    const isUnstaged = (id: LineId | undefined): boolean => id !== undefined && this.isUnstaged(id);
    const { weave } = this.view;
    // Nothing says which lines took the place of such a line, so the hunk may belong on either side of it.
    const isUnplaced = (id: LineId): boolean =>
      this.index.has(id) && !weave.removedBy[id] && weave.addedBy[id]?.removed.length === 0;
    const isBesideUnplaced =
      hunk.neighbours.some(isUnstaged) &&
      weave.around(hunk.added, (id) => this.index.has(id) && weave.now.has(id)).some(isUnplaced);
    if (hunk.removed.length === 0) return hunk.neighbours.every(isUnstaged) || isBesideUnplaced;
    const others = hunk.removed.filter((id) => !this.own.has(id));
    const leavesSome = weave.linesIn(weave.spanOf(hunk.removed)).some((id) => this.staged.has(id) && !this.own.has(id));
    return leavesSome || (others.some(isUnstaged) && (hunk.added.length > 0 || !others.every(isUnstaged)));
  }

  /** The index has a part of it, or other lines in its place. `removed` are the lines that the chat has removed. */
  private isHalfStaged(hunk: Hunk, removed: Set<LineId>): boolean {
    const { index, view } = this;
    const sides = [hunk.removed.filter((id) => !this.own.has(id)), hunk.added.filter((id) => !removed.has(id))];
    const near = view.weave.around([...hunk.removed, ...hunk.added], (id) => index.has(id) && view.weave.now.has(id));
    return (
      sides.some((ids) => ids.some(index.has) && !ids.every(index.has)) || near.some((id) => id >= this.firstUnknown)
    );
  }

  private isStaged({ added }: Hunk): boolean {
    return this.view.weave.withSuccessors(added, this.index).some((id) => this.own.has(id) && this.index.has(id));
  }

  private isUnstaged(id: LineId): boolean {
    return !this.own.has(id) && !this.index.has(id) && !this.head.has(id);
  }

  private textsOf(ids: LineId[]): string[] {
    return this.view.weave.textOf(this.staged, ids).lines;
  }
}
