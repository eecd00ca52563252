import type { Argument } from '../shell-line';
import type { Place, Places } from './places';
import type { Effect } from './program';
import { isHarmlessVariable } from './variables';

/** What has been found so far of one command. */
export class Tally {
  readonly effects: Effect[] = [];
  readonly verb: string[] = [];

  /** `place` is the folder in which it works. */
  constructor(
    readonly places: Places,
    public place: Place,
    readonly isPiped: boolean,
  ) {}

  add(...effects: (Effect | undefined)[]): void {
    this.effects.push(...effects.filter((effect) => effect !== undefined));
  }

  variable(name: string, value: string): void {
    if (!isHarmlessVariable(name, value)) this.add('unreadable');
    if (name === 'PYTHONPATH') for (const path of value.split(':')) this.path({ value: path }, false);
  }

  path(word: Argument, writes: boolean): void {
    this.add(this.places.riskOf(this.place, word, writes));
  }
}
