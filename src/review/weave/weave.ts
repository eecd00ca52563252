// A file's history as one list of all the lines that it has ever had. A line that is removed keeps its place.
import { anchoredDifferences, countsOf, sizeOf, type Difference, type Span } from '../../base/diff/differences';
import { hasWords } from '../../base/text';
import { ALL, type ChangeRecord } from '../journal/lines';
import { ENDING, normalizeEol } from '../lines';
import { returningAmong, type Run } from './returning';
import { Selection, type LineId } from './selection';
import { endingOfText, hasLines, type Kind, type Text } from './text';

/** Neighbouring lines that one step removed and added. Without a record, the step is not the chat's. */
export interface Hunk {
  record?: ChangeRecord;
  key: string;
  removed: LineId[];
  added: LineId[];
  /** The lines above and below it at the time. Undefined at an end of the file. */
  neighbours: (LineId | undefined)[];
  /** The file's kind before and after. */
  from?: Kind;
  to?: Kind;
}

const SOMEBODY_ELSES: Hunk = { key: ALL, removed: [], added: [], neighbours: [] };

export class Weave {
  /** As the last step left the file. */
  now = new Selection();
  /** Every line, from top to bottom. */
  order: LineId[] = [];
  /** These three are by line. */
  texts: string[] = [];
  addedBy: (Hunk | undefined)[] = [];
  /** The last to remove it, which says nothing of a line that has come back. */
  removedBy: (Hunk | undefined)[] = [];
  /** The earlier states, oldest first. */
  versions: Selection[] = [];
  /** What the chat has done, and what of it has been undone and redone, in order. */
  private acts: { hunk: Hunk; isUndo: boolean }[] = [];
  private steps = new Map<ChangeRecord, { before: Selection; hunks: Hunk[] }>();
  /** The index of the last version that somebody else made. */
  private lastOfOthers = 0;
  private places?: Int32Array;

  copy(): Weave {
    const { now, order, texts, addedBy, removedBy, versions, acts, steps, places, lastOfOthers } = this;
    return Object.assign(new Weave(), {
      ...{ now, order, places, lastOfOthers },
      texts: [...texts],
      addedBy: [...addedBy],
      removedBy: [...removedBy],
      versions: [...versions],
      acts: [...acts],
      steps: new Map(steps),
    });
  }

  hunksOf(record: ChangeRecord): Hunk[] {
    return this.steps.get(record)?.hunks ?? [];
  }

  linesOf(selection: Selection): LineId[] {
    return this.order.filter(selection.has);
  }

  textOf(selection: Selection, lines = this.linesOf(selection)): Text {
    return { kind: selection.kind, lines: lines.map((id) => this.texts[id] ?? '') };
  }

  /** The part of `order` from the first of some lines to the last. */
  spanOf(lines: readonly LineId[]): Span {
    return lines.reduce(
      ({ start, end }, id) => ({ start: Math.min(start, this.placeOf(id)), end: Math.max(end, this.placeOf(id) + 1) }),
      { start: this.order.length, end: 0 },
    );
  }

  linesIn({ start, end }: Span): LineId[] {
    return this.order.slice(start, end);
  }

  /** Some lines with all around them, up to the nearest ones that pass a test. */
  around(lines: readonly LineId[], isEdge: (id: LineId) => boolean): LineId[] {
    let { start, end } = this.spanOf(lines);
    if (start >= end) return [];
    while (start > 0 && !isEdge(this.order[start - 1] ?? 0)) start--;
    while (end < this.order.length && !isEdge(this.order[end] ?? 0)) end++;
    return this.order.slice(start, end);
  }

  /** Some lines, and for each that a selection lacks, those that have replaced it since. */
  withSuccessors(lines: readonly LineId[], selection: Selection): LineId[] {
    const [all, followed] = [new Set(lines), new Set<Hunk>()];
    for (const id of all) {
      const hunk = selection.has(id) ? undefined : this.removedBy[id];
      if (!hunk || followed.has(hunk)) continue;
      followed.add(hunk);
      for (const next of hunk.added) all.add(next);
    }
    return [...all];
  }

  /** A step by somebody else. Giving the file other line endings, as an editor does when it saves, changes no line. */
  stepTo(text: Text): void {
    const was = this.textOf(this.now);
    if (isSameText(was, text)) return;
    const earlier = [this.now, ...this.versions.toReversed()];
    const known = earlier.find((one) => this.holds(one, text, String)) ?? earlier.find((one) => this.holds(one, text));
    const { selection, hunks } = known ? { selection: known, hunks: [] } : this.weaveIn(text, this.now);
    for (const id of this.linesOf(this.now)) if (!selection.has(id)) this.removedBy[id] = SOMEBODY_ELSES;
    for (const hunk of hunks) for (const id of hunk.removed) this.removedBy[id] = hunk;

    const [old, ending] = [was, text].map(endingOfText);
    if (old && ending && old !== ending) {
      const ofText = this.versions.filter(({ kind }) => kind === was.kind);
      this.texts = this.texts.map((line, id) =>
        ENDING.exec(line)?.[0] === old && ofText.some(({ has }) => has(id)) ? line.replace(ENDING, ending) : line,
      );
    }
    this.linesOf(selection).forEach((id, index) => (this.texts[id] = text.lines[index] ?? ''));
    this.lastOfOthers = this.versions.length;
    this.reach(selection);
  }

  /** A step of the chat's, from the present state. Without `found`, it replaces the whole file. */
  record(record: ChangeRecord, after: Text, found: Difference[] | undefined): void {
    const lines = this.linesOf(this.now);
    const isSame = found === undefined && this.holds(this.now, after, String);
    const whole = { from: { start: 0, end: lines.length }, to: { start: 0, end: after.lines.length } };
    const fresh = new Map<number, LineId[]>();
    const hunks = (found ?? (isSame ? [] : [whole])).map(({ from, to }): Hunk => {
      const added = after.lines.slice(to.start, to.end).map((line) => this.texts.push(line) - 1);
      fresh.set(this.placeAfter(lines[from.end - 1]), added);
      return {
        record,
        key: found ? `${from.start},${to.start}` : ALL,
        removed: lines.slice(from.start, from.end),
        added,
        neighbours: [lines[from.start - 1], lines[from.end]],
        from: this.now.kind,
        to: after.kind,
      };
    });
    for (const hunk of hunks) for (const id of hunk.added) this.addedBy[id] = hunk;
    this.insert(fresh);
    this.steps.set(record, { before: this.now, hunks });
    this.act(hunks, false);
  }

  /** The step of an undo or a redo. A hunk that the file no longer has in one piece is left for the next step to explain. */
  act(hunks: readonly Hunk[], isUndo: boolean): void {
    const next = this.now.copy();
    for (const hunk of hunks) {
      if (!(isUndo ? hunk.added : hunk.removed).every(next.has)) continue;
      apply(next, hunk, isUndo);
      if (!isUndo) for (const id of hunk.removed) this.removedBy[id] = hunk;
      this.acts.push({ hunk, isUndo });
    }
    this.reach(next);
  }

  /** The file as a record found it. */
  before(record: ChangeRecord | undefined): Selection {
    return (record && this.steps.get(record)?.before) ?? this.versions[0] ?? this.now;
  }

  /** The state that has a text, if it is `base`, a version, or `base` with the chat's work up to some point. */
  recognize(text: Text, base: Selection): Selection | undefined {
    const states = [base, ...this.versions.toReversed()];
    const known = states.find((one) => this.holds(one, text, String)) ?? states.find((one) => this.holds(one, text));
    if (known) return known;
    for (const authors of [['edit'], ['edit', 'command']]) {
      const staged = base.copy();
      for (const { hunk, isUndo } of this.acts)
        if (authors.includes(hunk.record?.author ?? '') && this.holds(apply(staged, hunk, isUndo), text)) return staged;
    }
    return undefined;
  }

  /** The lines of a text that is no step and has come from `base` in some way, such as HEAD's. New ones are added to the weave. */
  align(text: Text, base: Selection, isLater: boolean): Selection {
    const ending = text.kind === this.now.kind && endingOfText(this.textOf(this.now));
    const lines = ending ? text.lines.map((line) => line.replace(ENDING, ending)) : text.lines;
    return this.weaveIn({ ...text, lines }, isLater ? this.likeliest(text, base) : base).selection;
  }

  /** `base` with the later changes that a text shows, going by the lines that the file has had only once. */
  private likeliest(text: Text, base: Selection): Selection {
    const [inText, counts] = [new Set(keysOf(text)), countsOf(keysOf({ kind: text.kind, lines: this.texts }))];
    const runs = this.runsOf(this.order, text.kind, base, this.now).map(({ ids, texts }) => {
      const telling = texts.filter((line) => counts.get(line) === 1 && hasWords(line));
      return { ids, isThere: telling.length > 0 ? telling.some((line) => inText.has(line)) : undefined };
    });
    const states = [base, this.now].map((state) =>
      runs.reduce(
        (all, { ids, isThere }) => (isThere === undefined ? all : all.replace(ids, isThere ? ids : [])),
        state.copy(),
      ),
    );
    const [first = 0, second = 0] = states.map((state) => {
      const { added, removed } = sizeOf(anchoredDifferences(keysOf(this.textOf(state)), keysOf(text)));
      return added + removed;
    });
    return states[first < second ? 0 : 1] ?? base;
  }

  /** Whether only the chat has changed the file since a record. */
  isUndisturbedSince(record: ChangeRecord | undefined): boolean {
    return this.versions.lastIndexOf(this.before(record)) >= this.lastOfOthers;
  }

  /** Whether a state has a text, by default whatever its line endings. */
  holds(selection: Selection, { kind, lines }: Text, compared = hasLines(kind) ? normalizeEol : String): boolean {
    if (selection.kind !== kind || selection.size !== lines.length) return false;
    let index = 0;
    return this.order.every(
      (id) => !selection.has(id) || compared(this.texts[id] ?? '') === compared(lines[index++] ?? ''),
    );
  }

  /** Diffs a text against a selection. A line that comes back where it once stood is that same line. */
  private weaveIn(text: Text, base: Selection): { selection: Selection; hunks: Hunk[] } {
    const [lines, keys] = [this.linesOf(base), keysOf(text)];
    let counts: Map<string, number> | undefined;
    const isUnique = (line: string): boolean => {
      return (counts ??= countsOf(keys)).get(line) === 1 && hasWords(line);
    };
    const selection = Object.assign(base.copy(), { kind: text.kind });
    const fresh = new Map<number, LineId[]>();
    const hunks = anchoredDifferences(keysOf(this.textOf(base, lines)), keys).map(({ from, to }): Hunk => {
      const neighbours = [lines[from.start - 1], lines[from.end]];
      const [above, below] = neighbours.map((id) => (id === undefined ? undefined : this.placeOf(id)));
      const gone = this.order.slice((above ?? -1) + 1, below).filter((id) => !base.has(id));
      const back = returningAmong(keys.slice(to.start, to.end), this.runsOf(gone, text.kind), isUnique);
      const hunk: Hunk = { key: ALL, removed: lines.slice(from.start, from.end), added: [], neighbours };
      const firstBack = [...back.values()].map((id) => this.placeOf(id))[0] ?? Infinity;
      let place = Math.min(this.placeAfter(lines[from.end - 1]), firstBack);
      text.lines.slice(to.start, to.end).forEach((line, index) => {
        const old = back.get(index);
        if (old !== undefined) return void (place = this.placeOf(old) + 1);
        const id = this.texts.push(line) - 1;
        hunk.added.push(id);
        this.addedBy[id] = hunk;
        fresh
          .set(place, fresh.get(place) ?? [])
          .get(place)
          ?.push(id);
      });
      selection.replace(hunk.removed, [...hunk.added, ...back.values()]);
      return hunk;
    });
    this.insert(fresh);
    return { selection, hunks };
  }

  /** `states` cut the runs too. */
  private runsOf(lines: LineId[], kind?: Kind, ...states: Selection[]): Run[] {
    const keys = keysOf({ kind, lines: lines.map((id) => this.texts[id] ?? '') });
    const runs: Run[] = [];
    lines.forEach((id, index) => {
      const previous = lines[index - 1] ?? -1;
      const isNew =
        [this.addedBy, this.removedBy].some((by) => by[id] !== by[previous]) ||
        states.some(({ has }) => has(id) !== has(previous));
      if (index === 0 || isNew) runs.push({ ids: [], texts: [] });
      runs.at(-1)?.ids.push(id);
      runs.at(-1)?.texts.push(keys[index] ?? '');
    });
    return runs;
  }

  /** Where in `order` new lines below a line go: not between it and what once replaced it. */
  private placeAfter(line: LineId | undefined): number {
    let place = line === undefined ? 0 : this.placeOf(line) + 1;
    for (let id; (id = this.order[place]) !== undefined && !this.now.has(id); place++)
      if (!this.addedBy[id]?.removed.slice(0, 1).some((first) => this.placeOf(first) < place)) break;
    return place;
  }

  private placeOf(id: LineId): number {
    if (!this.places) {
      const places = (this.places = new Int32Array(this.order.length));
      this.order.forEach((line, place) => (places[line] = place));
    }
    return this.places[id] ?? 0;
  }

  private insert(fresh: Map<number, LineId[]>): void {
    const order: LineId[] = [];
    for (let place = 0; place <= this.order.length; place++) {
      for (const id of fresh.get(place) ?? []) order.push(id);
      if (place < this.order.length) order.push(this.order[place] ?? 0);
    }
    [this.order, this.places] = [order, undefined];
  }

  private reach(selection: Selection): void {
    this.versions.push((this.now = selection));
  }
}

/** Makes a hunk's change in a selection, or takes it back. A file stays for as long as it has lines. */
export function apply(selection: Selection, { added, removed, from, to }: Hunk, isUndo: boolean): Selection {
  const kind = isUndo ? from : to;
  selection.replace(isUndo ? added : removed, isUndo ? removed : added);
  if (kind ?? selection.size === 0) selection.kind = kind;
  return selection;
}

function keysOf({ kind, lines }: Text): string[] {
  return hasLines(kind) ? lines.map(normalizeEol) : lines;
}

function isSameText(a: Text, b: Text): boolean {
  return (
    a.kind === b.kind && a.lines.length === b.lines.length && a.lines.every((line, index) => line === b.lines[index])
  );
}
