import { Emitter } from '../../base/emitter';
import type { Checkpoint } from '../../checkout/observer';
import type { Version } from '../../checkout/version';
import { ALL, type ChangeRecord, type JournalLine, type PieceId, type Write } from './lines';
import { LossBook } from './loss-book';

export type Verdict = 'kept' | 'undone';

export interface Turn {
  id: string;
  promptId: string;
  head?: string;
  at?: number;
  isApply?: boolean;
  /** The folder of the worktree that it brought in. */
  from?: string;
  /** Until its changes have all been found. `since` has the files that are on record since the checkpoint, as they were left. */
  open?: { checkpoint?: Checkpoint; since: Map<string, Version> };
}

export interface Undo {
  id: string;
  redoes?: string;
  /** Once it is done, those that were made and have not been redone. */
  writes: Write[];
  isDone: boolean;
}

/** The undo or the redo of some pieces of a record. */
export interface Reversal {
  recordId: number;
  keys: string[];
  isUndo: boolean;
  /** The journal's last record at the time, and the place of this among its reversals. */
  afterId: number;
  nth: number;
}

/** What a chat has changed, and what the user has made of that. It is the fold of lines that are only ever added to. */
export class Journal {
  readonly turns = new Map<string, Turn>();
  readonly undos = new Map<string, Undo>();
  /** By undo, what the agent has yet to be told. */
  readonly notes = new Map<string, string[]>();
  readonly losses = new LossBook();
  private readonly added = new Emitter<JournalLine>();
  readonly onLine = this.added.on;
  private readonly byId = new Map<number, ChangeRecord>();
  /** By the path that their file has now, the ids of its records. */
  private readonly recordIdsByPath = new Map<string, Set<number>>();
  /** By record, the names that its file has had since, the newest first. */
  private readonly pathsByRecord = new Map<number, string[]>();
  private readonly verdicts = new Map<number, Map<string, Verdict>>();
  /** By path, a number that changes with anything that is known of it. */
  private readonly revisions = new Map<string, number>();
  private readonly reversals = new Map<number, Reversal[]>();
  private reversalCount = 0;
  private lastId = 0;

  constructor(stored: Iterable<JournalLine> = []) {
    for (const line of stored) this.fold(line);
  }

  get nextId(): number {
    return this.lastId + 1;
  }

  get paths(): string[] {
    return [...this.recordIdsByPath.keys()];
  }

  /** The copies and snapshots that it names. */
  get needed(): { blobs: string[]; snapshots: string[]; ignoredLists: string[] } {
    const changes = [...this.byId.values(), ...[...this.undos.values()].flatMap(({ writes }) => writes)];
    const versions = [...changes.flatMap(({ before, after }) => [before, after]), ...this.losses.versions];
    return {
      blobs: versions.flatMap((version) => (version.is === 'present' ? version.hash : [])),
      snapshots: [...this.turns.values()].flatMap(({ open }) => open?.checkpoint?.snapshot ?? []),
      ignoredLists: [...this.losses.ignoredLists.values()],
    };
  }

  add(line: JournalLine): void {
    this.fold(line);
    this.added.fire(line);
  }

  /** Those of the file that is now at a path, under whichever name they were made, oldest first. */
  recordsAt(path: string): ChangeRecord[] {
    return [...(this.recordIdsByPath.get(path) ?? [])].sort((a, b) => a - b).flatMap((id) => this.byId.get(id) ?? []);
  }

  recordsOfTurn(turnId: string): ChangeRecord[] {
    return [...this.byId.values()].filter((record) => record.turnId === turnId);
  }

  /** The file at a path as the last of its records that stands left it. */
  leftAt(path: string): Version | undefined {
    return this.recordsAt(path).findLast((record) => !this.isSettled(record, 'undone'))?.after;
  }

  /** The names that the file at a path is known to have had, the newest first. */
  namesOf(path: string): string[] {
    const records = this.recordsAt(path).filter((record) => !this.isSettled(record, 'undone'));
    const names = records.reverse().flatMap(({ id, from }) => [this.pathsByRecord.get(id) ?? [], from ?? []].flat());
    return [...new Set([path, ...names])];
  }

  reversalsOf({ id }: ChangeRecord): Reversal[] {
    return this.reversals.get(id) ?? [];
  }

  /** Whether something that stands was written while this commit was checked out. */
  hasWorkOn(head: string | undefined): boolean {
    return [...this.byId.values()].some(
      (record) => record.head === head && record.author !== 'unknown' && !this.isSettled(record, 'undone'),
    );
  }

  get redoable(): Undo[] {
    return [...this.undos.values()].filter(({ isDone, writes }) => isDone && writes.length > 0);
  }

  /** Some records with their undos and redos, in the order in which they happened. */
  withReversals(records: ChangeRecord[]): (ChangeRecord | Reversal)[] {
    const timeOf = (step: ChangeRecord | Reversal): number => ('id' in step ? step.id : step.afterId + 0.5);
    const reversals = records.flatMap((record) => this.reversalsOf(record)).sort((a, b) => a.nth - b.nth);
    return [...records, ...reversals].sort((a, b) => timeOf(a) - timeOf(b));
  }

  revisionOf(path: string): number {
    return this.revisions.get(path) ?? 0;
  }

  verdictOn([id, key]: PieceId): Verdict | undefined {
    const verdicts = this.verdicts.get(id);
    return verdicts?.get(key) ?? verdicts?.get(ALL);
  }

  hasVerdicts({ id }: ChangeRecord): boolean {
    return (this.verdicts.get(id)?.size ?? 0) > 0;
  }

  /** Whether every piece of a record has a verdict, or has the given one. */
  isSettled({ id, pieces = Infinity }: ChangeRecord, as?: Verdict): boolean {
    const verdicts = [...(this.verdicts.get(id) ?? [])].filter(([, verdict]) => verdict === (as ?? verdict));
    return verdicts.length >= pieces || verdicts.some(([key]) => key === ALL);
  }

  private fold(line: JournalLine): void {
    switch (line.is) {
      case 'turn': {
        const { id, promptId, head, at, isApply, from } = line;
        this.turns.set(id, { id, promptId, head, at, isApply, from, open: { since: new Map() } });
        return;
      }
      case 'checkpoint':
      case 'turnEnd': {
        const turn = this.turns.get(line.turnId);
        if (turn) turn.open = line.is === 'checkpoint' ? { checkpoint: line.checkpoint, since: new Map() } : undefined;
        return;
      }
      case 'record': {
        const { record } = line;
        if (record.from !== undefined) this.follow([{ path: record.from, to: record.path }]);
        const since = this.turns.get(record.turnId)?.open?.since.set(record.path, record.after);
        if (record.from !== undefined) since?.set(record.from, { is: 'absent' });
        this.byId.set(record.id, record);
        this.lastId = Math.max(this.lastId, record.id);
        this.fileUnder(record.id, record.path);
        return;
      }
      case 'moved':
        this.follow([{ path: line.from, to: line.to }]);
        return;
      case 'kept':
        for (const piece of line.pieces) this.judge(piece, 'kept');
        return;
      case 'intent':
        this.undos.set(line.id, { id: line.id, redoes: line.redoes, writes: line.writes, isDone: false });
        return;
      case 'done':
        this.finish(this.undos.get(line.id), new Set(line.skipped));
        return;
      case 'notes':
        if (line.notes.length > 0) this.notes.set(line.undoId, line.notes);
        else this.notes.delete(line.undoId);
        return;
      case 'told':
        this.notes.clear();
        return;
      default:
        this.losses.fold(line);
    }
  }

  private finish(undo: Undo | undefined, skipped: Set<number>): void {
    if (!undo) return;
    undo.isDone = true;
    undo.writes = undo.writes.filter((_, index) => !skipped.has(index));
    const isRedo = undo.redoes !== undefined;
    for (const { pieces } of undo.writes) this.noteReversal(pieces, !isRedo);
    if (!isRedo) for (const piece of undo.writes.flatMap(({ pieces }) => pieces)) this.judge(piece, 'undone');
    this.follow(undo.writes);
    if (!isRedo) return;
    for (const { path, to = path, pieces } of undo.writes) {
      for (const piece of pieces) {
        this.judge(piece, undefined);
        this.fileUnder(piece[0], to);
      }
    }
    const redone = new Set(undo.writes.map(({ path, to = path }) => to));
    const original = this.undos.get(undo.redoes ?? '');
    if (original) original.writes = original.writes.filter(({ path }) => !redone.has(path));
    this.undos.delete(undo.id);
  }

  /** An undo takes the newest record first, and a redo the oldest. */
  private noteReversal(pieces: PieceId[], isUndo: boolean): void {
    const ids = [...new Set(pieces.map(([id]) => id))].sort((a, b) => (isUndo ? b - a : a - b));
    for (const recordId of ids) {
      const keys = pieces.flatMap(([id, key]) => (id === recordId ? key : []));
      const reversal = { recordId, keys, isUndo, afterId: this.lastId, nth: this.reversalCount++ };
      this.reversals.set(recordId, [...(this.reversals.get(recordId) ?? []), reversal]);
    }
  }

  /** All at once, since one file can take the place of another. What is undone is no part of the file, and stays. */
  private follow(moves: { path: string; to?: string }[]): void {
    const moving = moves.flatMap(({ path, to }) =>
      to === undefined
        ? []
        : this.recordsAt(path).flatMap((record) => (this.isSettled(record, 'undone') ? [] : { id: record.id, to })),
    );
    for (const { id, to } of moving) this.fileUnder(id, to);
  }

  private fileUnder(id: number, path: string): void {
    const homes = this.pathsByRecord.get(id) ?? [];
    const [home] = homes;
    if (home !== undefined) this.recordIdsByPath.get(home)?.delete(id);
    this.touch(id);
    this.recordIdsByPath.set(path, (this.recordIdsByPath.get(path) ?? new Set<number>()).add(id));
    this.pathsByRecord.set(id, [...new Set([path, ...homes])]);
    this.touch(id);
  }

  private judge([id, key]: PieceId, verdict: Verdict | undefined): void {
    const verdicts = this.verdicts.get(id) ?? new Map<string, Verdict>();
    this.verdicts.set(id, verdicts);
    if (verdict) verdicts.set(key, verdict);
    else verdicts.delete(key);
    this.touch(id);
  }

  private touch(id: number): void {
    const home = this.pathsByRecord.get(id)?.[0];
    if (home !== undefined) this.revisions.set(home, this.revisionOf(home) + 1);
  }
}
