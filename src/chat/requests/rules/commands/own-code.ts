// A project's own scripts, of which a command line tells only the names.
import { isRisk } from '../../../../model/status/rules';
import type { Argument } from '../shell-line';
import { sortArguments } from './arguments';
import { programNamed } from './programs';
import { soundsFarReaching } from './scripts';
import type { Tally } from './tally';

export const PLAIN_WORD = /^[a-z][\w:-]*$/i;

/** Without a file, an interpreter runs its input. */
export function ownFile(tally: Tally, [first, ...args]: readonly Argument[]): void {
  if (!first || first.isPattern || first.value === '-') {
    tally.add('unreadable');
    return;
  }
  tally.verb.push(first.value);
  tally.path(first, false);
  script(tally, first.value, args);
}

/** One of the project's own, of which we know only the names. Its first word is taken for its verb. */
export function script(tally: Tally, path: string, args: readonly Argument[]): void {
  const values = args.map(({ value }) => value);
  if (PLAIN_WORD.test(values[0] ?? '')) tally.verb.push(...values.slice(0, 1));
  ownArguments(tally, path, args);
}

export function ownArguments(tally: Tally, name: string, args: readonly Argument[]): void {
  tally.add(tally.places.riskOfFolder(tally.place));
  named(tally, [name, ...args.map(({ value }) => value)]);
  const { operands, values } = sortArguments({ does: 'works' }, args, false);
  for (const word of [...operands, ...values]) tally.path(word, true);
}

/** The name of a script, with its arguments. */
export function namedScript(tally: Tally, [first, ...args]: Argument[]): void {
  if (!first) return;
  tally.verb.push(first.value);
  tally.add((first.isPattern ?? /^-|\s/.test(first.value)) ? 'unreadable' : undefined);
  ownArguments(tally, first.value, args);
}

export function targets(tally: Tally, targets: Argument[], values: string[]): void {
  for (const { value, isPattern } of targets) {
    const [, name, given = ''] = /^([^=]*)=(.*)$/s.exec(value) ?? [];
    // A variable of make's can choose any program.
    if (name !== undefined) tally.variable(name, given);
    else if (isPattern) tally.add('unreadable');
    else if (!/[/\s]|\.\w+$/.test(value)) tally.verb.push(value);
  }
  for (const word of [...targets.map(({ value }) => value), ...values]) named(tally, [word.replace(/^\w+=/, '')]);
}

/** For words of which the first says what is run. */
export function named(tally: Tally, words: string[]): void {
  const program = programNamed(words[0] ?? '');
  if (program && !program.verbs && isRisk(program.does) && program.does !== 'unreadable') tally.add(program.does);
  if (soundsFarReaching(words)) tally.add('farReaching');
}
