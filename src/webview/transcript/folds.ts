import { signal, type Signal } from '@preact/signals';
import { foldsOf, runAround, type Fold } from '../../model/page/folding';
import type { ChatState } from '../../model/transcript/chat-state';
import type { Entry } from '../../model/transcript/entries';

/** What a row shows: its own entry (undefined), a fold, or nothing, since the row with this number has it. */
type Shown = Fold | number | undefined;

/** Which rows are folded into which. Every entry keeps its row, so folding never renumbers the list. */
export class Folds {
  private readonly shown = new Map<number, Signal<Shown>>();

  /** `keptOut` are the steps that the user has had in view or in hand, which folding would take away. */
  constructor(
    private readonly state: ChatState,
    private readonly keptOut: Set<string>,
  ) {}

  at(row: number): Shown {
    return this.signalOf(row).value;
  }

  /** The row in which a row's entry is shown. */
  homeOf(row: number): number {
    const shown = this.shown.get(row)?.peek();
    return typeof shown === 'number' ? shown : row;
  }

  keepOut(row: number): void {
    const id = this.state.rows[row];
    if (id !== undefined && this.shown.get(row)?.peek() === undefined) this.keptOut.add(id);
  }

  /** For rows that have come or changed. Their neighbours' runs may have grown or been cut. */
  refresh(rows: Iterable<number>): void {
    const entryAt = (row: number): Entry | undefined => this.state.get(this.state.rows[row]);
    const done = new Set<number>();
    for (const row of [...rows].flatMap((changed) => [changed - 1, changed, changed + 1])) {
      if (done.has(row) || !entryAt(row)) continue;
      const { start, end } = runAround(row, entryAt);
      const run = Array.from({ length: end - start }, (_, index) => entryAt(start + index) ?? []).flat();
      const folds = foldsOf(run, (id) => this.keptOut.has(id) || this.state.childrenOf(id).length > 0);
      const ids = run.map(({ id }) => id);
      ids.forEach((id, index) => {
        const fold = folds.find((each) => each.ids.includes(id));
        const home = fold && ids.indexOf(fold.ids[0] ?? id);
        this.signalOf(start + index).value = home === undefined || home === index ? fold : start + home;
        done.add(start + index);
      });
    }
  }

  private signalOf(row: number): Signal<Shown> {
    const shown = this.shown.get(row) ?? signal<Shown>(undefined);
    this.shown.set(row, shown);
    return shown;
  }
}
