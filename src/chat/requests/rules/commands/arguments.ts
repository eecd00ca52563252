// Sorts a program's arguments into options and operands, by what the table says of it.
import type { Argument } from '../shell-line';
import { namesIn, type Effect, type Program } from './program';

export interface Sorted {
  /** By name, with the values that they were given. */
  options: Map<string, string[]>;
  operands: Argument[];
  /** The values that may be paths. */
  values: Argument[];
  /** What the options make of the program. */
  effects: Effect[];
}

/** With `untilOperand`, all from the first operand on is operands. */
export function sortArguments(program: Program, args: readonly Argument[], untilOperand: boolean): Sorted {
  const sorted: Sorted = { options: new Map(), operands: [], values: [], effects: [] };
  const [values, texts] = [namesIn(program.values), namesIn(program.texts)];
  const note = (name: string, value?: Argument): void => {
    sorted.options.set(name, [...(sorted.options.get(name) ?? []), ...(value ? [value.value] : [])]);
    if (value && (value.isPattern || !texts.includes(name))) sorted.values.push(value);
    const effect = effectOf(program, name);
    if (effect) sorted.effects.push(effect);
  };

  for (let next = 0; next < args.length;) {
    const word = args[next++] as Argument;
    const { value } = word;
    if (value === '--' || !/^-./s.test(value)) {
      const endsOptions = value === '--' || untilOperand;
      if (value !== '--') sorted.operands.push(word);
      else if (program.worse?.discards?.endsWith(' --')) sorted.effects.push('discards');
      if (!endsOptions) continue;
      sorted.operands.push(...args.slice(next));
      break;
    }
    if (value.startsWith('--') || program.hasSingleDash) {
      const [, name = '', attached] = /^([^=]*)(?:=([^]*))?$/.exec(value) ?? [];
      const given = attached === undefined ? undefined : { ...word, value: attached };
      if (/[*?[]/.test(name) && word.isPattern) sorted.effects.push('unreadable');
      note(
        program.hasSingleDash ? name.replace(/^--/, '-') : name,
        given ?? (values.includes(name) ? args[next++] : undefined),
      );
      continue;
    }
    // Letters can be run together, up to one that takes a value or to what is no letter.
    const [, letters = '', rest = ''] = /^-([a-zA-Z]*)([^]*)$/.exec(value) ?? [];
    const last = Array.from(letters).findIndex((letter) => values.includes(`-${letter}`));
    for (const letter of last < 0 ? letters : letters.slice(0, last)) note(`-${letter}`);
    const attached = last < 0 ? rest : letters.slice(last + 1) + rest;
    if (last >= 0) note(`-${letters[last]}`, attached ? { ...word, value: attached } : args[next++]);
    else if (/^\d+[a-zA-Z]/.test(rest)) for (const letter of rest.replace(/[^a-zA-Z]/g, '')) note(`-${letter}`);
    else if (word.isPattern) sorted.effects.push('unreadable');
    else if (rest) sorted.values.push({ value: rest });
    // A word with one dash is a long option to some programs.
    if (namesIn(program.worse?.unreadable).includes(value)) sorted.effects.push('unreadable');
  }
  return sorted;
}

function effectOf({ values, flags, worse = {} }: Program, name: string): Effect | undefined {
  if (namesIn(values).includes(name) || namesIn(flags).includes(name)) return undefined;
  const isMeant = (option: string): boolean =>
    option === name || (name.length > 2 && option.startsWith(name) && name.startsWith('--'));
  const [effect] = Object.entries(worse).find(([, options]) => namesIn(options).some(isMeant)) ?? [];
  return (effect as Effect | undefined) ?? (flags === undefined ? undefined : 'unreadable');
}
