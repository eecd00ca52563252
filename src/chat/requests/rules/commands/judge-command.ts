// What one command does, going by the table of programs.
import { basename, dirname, join } from 'node:path';
import { nameIn } from '../../../../files/paths';
import { isRisk, KINDS, type Kind } from '../../../../model/status/rules';
import type { Argument, PlainCommand } from '../shell-line';
import { sortArguments, type Sorted } from './arguments';
import { FILE_PROGRAMS } from './file-programs';
import { readFind } from './find';
import { CHECKOUT, GIT } from './git-program';
import { listsFiles } from './listings';
import { checkout, checkPaths } from './operands';
import { named, namedScript, ownArguments, ownFile, PLAIN_WORD, script, targets } from './own-code';
import type { Place, Places } from './places';
import { asProgram, lookUp, namesIn, type Effect, type Program } from './program';
import { programNamed, PROGRAMS } from './programs';
import { PROJECT_PROGRAMS } from './project-programs';
import { Tally } from './tally';

const SYSTEM_FOLDERS = ['/bin', '/usr/bin', '/usr/local/bin', '/opt/homebrew/bin'];
/** No option of these writes or runs anything, so a file's name cannot be taken for one that does. */
const PLAIN_READERS = namesIn('cat head tail wc ls grep egrep fgrep stat du nl basename dirname echo');

export interface Step {
  does: Effect;
  /** The words that say what it does: the program and its verb, without options and wrappers. Empty if no rule can name it. */
  verb: string[];
  /** As they are written, from the program on. */
  words: string[];
  /** Its output is the names of files inside the folder. */
  listsFiles?: boolean;
}

export class CommandJudge extends Tally {
  private words: string[] = [];
  private listsFiles = false;
  /** A shell has run a line of its own, whose steps stand for it. */
  private hasDelegated = false;

  /** `input` is the step whose output it gets. */
  constructor(
    places: Places,
    place: Place,
    private readonly input: Step | undefined,
    private readonly runLine: (line: string, place: Place) => void,
  ) {
    super(places, place, input !== undefined);
  }

  judge({ variables, words }: PlainCommand): Step | undefined {
    for (const { name, value } of variables) this.variable(name, value);
    this.run(words);
    const { effects, verb } = this;
    if (this.hasDelegated && effects.length === 0) return undefined;
    // What it would do says more than that we cannot be sure of it.
    const risk =
      effects.find((one) => isRisk(one) && one !== 'unreadable' && one !== 'outside') ?? effects.find(isRisk);
    const kind = KINDS.findLast((one: Kind) => effects.includes(one)) ?? 'reads';
    return {
      does: effects.includes('astray') ? 'astray' : (risk ?? kind),
      verb,
      words: this.words,
      listsFiles: this.listsFiles,
    };
  }

  /** `isTool` says that a package manager runs it, and would fetch it if it were not there. */
  private run(words: readonly Argument[], isTool = false): void {
    const [first, ...args] = words;
    if (!first || first.isPattern || first.value.startsWith('-')) {
      this.add('unreadable');
      return;
    }
    const written = SYSTEM_FOLDERS.includes(dirname(first.value)) ? basename(first.value) : first.value;
    const file = written.includes('/') ? this.places.resolve(this.place, dirname(written)) : undefined;
    const name = file ? `./${nameIn(this.places.root, join(file, basename(written)))}` : written;
    if (this.verb.length === 0) this.words = [name, ...args.map(({ value }) => value)];
    if (file === undefined && this.runSpecial(written, args)) return;
    const program = programNamed(written);
    if (program?.operands !== 'command' || file !== undefined) this.verb.push(name);

    if (file !== undefined) {
      // A virtual environment's programs are links to those of the system.
      this.add(
        this.places.riskOfFolder(file),
        program ? undefined : this.places.riskOf(this.place, first, false),
        'works',
      );
      if (program) this.apply(program, args, basename(written));
      else script(this, name, args);
    } else if (program) {
      this.apply(program, args, written);
    } else {
      const isInstalled = ['node_modules/.bin', '.venv/bin'].some((folder) =>
        this.places.exists(this.place, `${folder}/${written}`),
      );
      this.add(isTool && !isInstalled ? 'network' : 'unknown');
      this.unknown(args);
    }
  }

  /** The programs whose arguments the table cannot describe. */
  private runSpecial(name: string, args: Argument[]): boolean {
    const values = args.map(({ value }) => value);
    if (name === 'env' && args.length > 0) {
      const count = values.findIndex((value) => !/^\w+=/.test(value));
      for (const value of values.slice(0, count)) this.variable(...(value.split(/=(.*)/s, 2) as [string, string]));
      this.run(count < 0 ? [] : args.slice(count));
    } else if (name === 'command') {
      if (values[0] === '-v') this.verb.push('command', '-v');
      else this.run(args);
    } else if (name === 'set' && values.length > 0 && values.every((value) => /^(-[euxo]+|pipefail)$/.test(value))) {
      this.verb.push(name);
    } else if (isActivation(name, values) && args[0]) {
      this.verb.push(name, args[0].value);
      this.add('works', this.places.riskOf(this.place, args[0], false));
    } else if (name === 'find') {
      const { effect, paths, commands, findsFiles, printsNames } = readFind(args);
      this.verb.push(name);
      this.add(effect, paths.length === 0 ? this.places.riskOfFolder(this.place) : undefined);
      for (const path of paths) this.path(path, false);
      for (const command of commands) this.onFiles(command, findsFiles);
      this.listsFiles = findsFiles && printsNames;
    } else if (name === 'xargs') {
      const xargs: Program = { does: 'reads', values: '-n -I -P -L', flags: '-r' };
      const { effects, operands, options } = sortArguments(xargs, args, true);
      this.verb.push(name);
      this.add(...effects, options.get('-I')?.some((mark) => mark !== '{}') ? 'unreadable' : undefined);
      this.onFiles(operands, this.input?.listsFiles === true);
    } else {
      return false;
    }
    return true;
  }

  /** A command that is given files which we do not see. */
  private onFiles(words: Argument[], areInside: boolean): void {
    const isPlain =
      PLAIN_READERS.includes(words[0]?.value ?? '') &&
      words.every(({ value }) => value === '{}' || !value.includes('{}'));
    this.add(areInside && isPlain ? undefined : 'unreadable');
    this.run(words);
    this.listsFiles = false;
  }

  private apply(program: Program, given: readonly Argument[], name: string): void {
    const { verbs, operands: role } = program;
    const args = name === 'cargo' && given[0]?.value.startsWith('+') ? given.slice(1) : given;
    const isVersion =
      args[0]?.value === '--version' ||
      (role === 'file' && /^-[vV]$/.test(args[0]?.value ?? '') && !name.endsWith('sh'));
    if (args.length === 1 && isVersion && programNamed(name) === program) {
      this.verb.push(args[0]?.value ?? '');
      // A project can choose the version of its tools, and so what runs.
      this.add(program === GIT ? 'reads' : lookUp(FILE_PROGRAMS, name) ? program.does : 'works');
      return;
    }
    const stopsEarly =
      verbs !== undefined ||
      role === 'command' ||
      role === 'tool' ||
      role === 'file' ||
      (role === 'script' && !program.hasOptionsAnywhere);
    const sorted = sortArguments(program, args, stopsEarly);
    const { operands, options } = sorted;
    const texts = operands.map(({ value }) => value);
    for (const folder of namesIn(program.folder).flatMap((option) => options.get(option) ?? []))
      this.place = this.places.resolve(this.place, folder);
    this.add(...sorted.effects, program.check?.(texts, options));
    if (program.past && (operands.length > program.past[0] || operands.some(({ isPattern }) => isPattern)))
      this.add(program.past[1]);
    if (program.runsWhatItNames)
      named(
        this,
        args.map(({ value }) => value),
      );
    if (program === GIT && this.places.isInBareRepository(this.place)) this.add('unreadable');
    if (verbs && operands.length > 0) {
      this.applyVerb(program, sorted, name);
      return;
    }

    this.add(program.does);
    checkPaths(this, program, sorted);
    if (role === 'command') this.run(name === 'timeout' ? operands.slice(1) : operands);
    else if (role === 'tool') this.tool(operands, options.has('-m'));
    else if (role === 'file') this.file(sorted, name);
    else if (role === 'script') namedScript(this, operands);
    else if (role === 'targets') targets(this, operands, [...options.values()].flat());
    else if (program === CHECKOUT) checkout(this, operands);
    else if (this.verb[0] === 'diff' && texts.some((path) => this.places.isFolder(this.place, path)))
      this.add('unreadable');
    else if (options.has('-i') && name === 'sed') this.verb.push('-i');
    this.listsFiles = listsFiles(name, sorted, this.input?.listsFiles === true);
  }

  private applyVerb(program: Program, { operands, values }: Sorted, name: string): void {
    const [first, ...rest] = operands as [Argument, ...Argument[]];
    const folders = namesIn(program.folder);
    if (folders.length === 0) for (const value of values) this.path(value, false);
    if (first.isPattern) {
      this.add('unreadable');
      return;
    }
    if (name === 'yarn' && first.value === 'workspace') {
      this.apply(program, rest.slice(1), name);
      return;
    }
    const known = lookUp(program.verbs, first.value);
    // A package manager runs the project's tools by their names, too.
    if (!known && asProgram(program.otherVerbs)?.operands === 'script' && lookUp(PROJECT_PROGRAMS, first.value)) {
      this.tool(operands, false);
      return;
    }
    const verb = known ?? asProgram(program.otherVerbs) ?? { does: 'unreadable' };
    const isScript = !known && verb.operands === 'script';
    if (!isScript) this.verb.push(first.value);
    this.apply(verb, isScript ? operands : rest, isScript ? name : first.value);
  }

  private tool(words: readonly Argument[], isModule: boolean): void {
    if (!isModule && /\.py$/.test(words[0]?.value ?? '')) ownFile(this, words);
    else this.run(words, true);
  }

  /** An interpreter. */
  private file({ operands, options }: Sorted, name: string): void {
    const [first, ...args] = operands;
    if (options.has('-c') && /sh$/.test(name)) {
      if (!first || first.isPattern || args.length > 0) {
        this.add('unreadable');
        return;
      }
      this.runLine(first.value, this.place);
      // Only what it was given on the way is left of this command.
      this.effects.splice(0, Infinity, ...this.effects.filter(isRisk));
      this.hasDelegated = true;
    } else if (options.has('-m') && first) {
      this.verb.push('-m');
      const isOwn = [first.value.split('.')[0], `${first.value}.py`].some((path) =>
        this.places.exists(this.place, path ?? ''),
      );
      if (isOwn) ownFile(this, operands);
      else this.run(operands);
    } else if (name === 'java' && !options.has('-jar') && first) {
      this.verb.push(first.value);
      script(this, first.value, args);
    } else if (options.has('--test')) {
      this.verb.push('--test');
      for (const word of operands) this.path(word, false);
    } else {
      ownFile(this, operands);
    }
  }

  /** Its verb is taken to be all the words before its first option or path. One of them may be a program that it runs. */
  private unknown(args: readonly Argument[]): void {
    const values = args.map(({ value }) => value);
    const end = values.findIndex((value) => !PLAIN_WORD.test(value));
    const leading = end < 0 ? values : values.slice(0, end);
    const inner = leading.findIndex(
      (value, nth) => nth < 2 && lookUp(lookUp(PROGRAMS, value)?.verbs, leading[nth + 1] ?? '') !== undefined,
    );
    this.verb.push(...(inner < 0 ? leading : leading.slice(0, inner)));
    if (inner >= 0) {
      this.run(args.slice(inner));
      return;
    }
    ownArguments(this, this.verb.at(-leading.length - 1) ?? '', args);
    if (values.some((value) => /^--(force|hard)\b/.test(value))) this.add('farReaching');
    // Behind an option or in a file, the verb could be anywhere.
    if (leading.length === 0 && args.length > 0) this.verb.push(...values);
    const wrapped = lookUp(FILE_PROGRAMS, leading[0] ?? '');
    if (wrapped && (isRisk(wrapped.does) || wrapped.operands === 'written')) this.add('unreadable');
  }
}

/** Python's virtual environments are entered so, and it leaves the shell where it is. */
export function isActivation(name: string, args: string[]): boolean {
  return (name === 'source' || name === '.') && args.length === 1 && (args[0] ?? '').endsWith('/bin/activate');
}
