// How the table of programs says what each does. In a list of names, spaces stand between them.
import type { Kind, Risk } from '../../../../model/status/rules';

export type Effect = Kind | Risk;

export interface Program {
  /** What it does, unless a verb, an option or an operand makes that worse. */
  does: Effect;
  /** By their names. With these, the options before the verb must be among `values` and `flags`. */
  verbs?: Record<string, Program | Effect>;
  /** What any other word in a verb's place is. Without this, it is not understood. */
  otherVerbs?: Program | Effect;
  /** The options that take a value. */
  values?: string;
  /** The options that take none. With these, no option is understood that is not listed. */
  flags?: string;
  /** The options that make it worse. The start of a long one counts, since many programs take that for it. */
  worse?: Partial<Record<Effect, string>>;
  /** The options, among `values`, whose value is the folder to work in, and those whose value is no path. */
  folder?: string;
  texts?: string;
  /** Its long options have one dash. */
  hasSingleDash?: boolean;
  /**
   * By default they are paths. `pattern` is paths after a first that need not be one, `targets` are the names of a
   * project's scripts, `script` is one such name with arguments, and `file` a file to run. `command` is another
   * program, which does the work, and `tool` one that is run in the project's environment.
   */
  operands?: 'text' | 'pattern' | 'written' | 'targets' | 'script' | 'file' | 'command' | 'tool';
  /** Its options can follow the name of its script. */
  hasOptionsAnywhere?: boolean;
  /** Any of its arguments can name something of the project's that it runs. */
  runsWhatItNames?: boolean;
  /** What it does with more than so many operands. */
  past?: [number, Effect];
  /** Given its operands and options, what the table cannot say. */
  check?: (operands: string[], options: ReadonlyMap<string, string[]>) => Effect | undefined;
}

const splitLists = new Map<string, readonly string[]>();

export function namesIn(list = ''): readonly string[] {
  const names = splitLists.get(list) ?? list.split(/\s+/).filter(Boolean);
  splitLists.set(list, names);
  return names;
}

/** The entry under a key that lists the name. */
export function lookUp(table: Record<string, Program | Effect> | undefined, name: string): Program | undefined {
  return asProgram(Object.entries(table ?? {}).find(([names]) => namesIn(names).includes(name))?.[1]);
}

export function asProgram(entry: Program | Effect | undefined): Program | undefined {
  return typeof entry === 'string' ? { does: entry } : entry;
}
