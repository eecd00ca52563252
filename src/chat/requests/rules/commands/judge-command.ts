// What one command does, going by the table of programs.
import { basename, dirname, isAbsolute, join } from 'node:path';
import { look, nameIn } from '../../../../files/paths';
import { isRisk, KINDS, type Kind } from '../../../../model/rules';
import type { Argument, PlainCommand } from '../shell-line';
import { sortArguments, type Sorted } from './arguments';
import { FILE_PROGRAMS } from './file-programs';
import { readFind } from './find';
import { CHECKOUT, GIT } from './git-program';
import type { Place, Places } from './places';
import { asProgram, lookUp, namesIn, type Effect, type Program } from './program';
import { PROJECT_PROGRAMS } from './project-programs';
import { soundsFarReaching } from './scripts';
import { isHarmlessVariable } from './variables';

const PROGRAMS = { ...FILE_PROGRAMS, ...PROJECT_PROGRAMS, git: GIT };
const SYSTEM_FOLDERS = ['/bin', '/usr/bin', '/usr/local/bin', '/opt/homebrew/bin'];
/** No option of these writes or runs anything, so a file's name cannot be taken for one that does. */
const PLAIN_READERS = namesIn('cat head tail wc ls grep egrep fgrep stat du nl basename dirname echo');
const PLAIN_WORD = /^[a-z][\w:-]*$/i;

export interface Step {
  does: Effect;
  /** The words that say what it does: the program and its verb, without options and wrappers. Empty if no rule can name it. */
  verb: string[];
  /** As they are written, from the program on. */
  words: string[];
  /** Its output is the names of files inside the folder. */
  listsFiles?: boolean;
}

export class CommandJudge {
  private readonly effects: Effect[] = [];
  private verb: string[] = [];
  private words: string[] = [];
  private listsFiles = false;
  /** A shell has run a line of its own, whose steps stand for it. */
  private hasDelegated = false;

  /** `input` is the step whose output it gets. */
  constructor(
    private readonly places: Places,
    private place: Place,
    private readonly input: Step | undefined,
    private readonly runLine: (line: string, place: Place) => void,
  ) {}

  judge({ variables, words }: PlainCommand): Step | undefined {
    for (const { name, value } of variables) this.variable(name, value);
    this.run(words);
    const { effects, verb, listsFiles } = this;
    if (this.hasDelegated && effects.length === 0) return undefined;
    // What it would do says more than that we cannot be sure of it.
    const risk =
      effects.find((one) => isRisk(one) && one !== 'unreadable' && one !== 'outside') ?? effects.find(isRisk);
    const kind = KINDS.findLast((one: Kind) => effects.includes(one)) ?? 'reads';
    return { does: effects.includes('astray') ? 'astray' : (risk ?? kind), verb, words: this.words, listsFiles };
  }

  private add(...effects: (Effect | undefined)[]): void {
    this.effects.push(...effects.filter((effect) => effect !== undefined));
  }

  private variable(name: string, value: string): void {
    if (!isHarmlessVariable(name, value)) this.add('unreadable');
    if (name === 'PYTHONPATH') for (const path of value.split(':')) this.path({ value: path }, false);
  }

  private path(word: Argument, writes: boolean): void {
    this.add(this.places.riskOf(this.place, word, writes));
  }

  /** `isTool` says that a package manager runs it, and would fetch it if it were not there. */
  private run(words: readonly Argument[], isTool = false): void {
    const [first, ...args] = words;
    if (!first || first.isPattern) return this.add('unreadable');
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
      else this.script(basename(written), args);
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
    } else if (name === 'find') {
      const { effect, paths, commands, listsFiles } = readFind(args);
      this.verb.push(name);
      this.add(effect, paths.length === 0 ? this.places.riskOfFolder(this.place) : undefined);
      for (const path of paths) this.path(path, false);
      for (const command of commands) this.onFiles(command);
      this.listsFiles = listsFiles;
    } else if (name === 'xargs') {
      const xargs: Program = { does: 'reads', values: '-n -I -P -L', flags: '-r' };
      const { effects, operands } = sortArguments(xargs, args, true);
      this.verb.push(name);
      this.add(...effects, this.input?.listsFiles ? undefined : 'unreadable');
      this.onFiles(operands);
    } else {
      return false;
    }
    return true;
  }

  /** A command that is given files which we do not see. */
  private onFiles(words: Argument[]): void {
    this.add(PLAIN_READERS.includes(words[0]?.value ?? '') ? undefined : 'unreadable');
    this.run(words);
    this.listsFiles = false;
  }

  private apply(program: Program, given: readonly Argument[], name: string): void {
    const { verbs, operands: role } = program;
    const args = name === 'cargo' && given[0]?.value.startsWith('+') ? given.slice(1) : given;
    if (args.length === 1 && args[0]?.value === '--version' && programNamed(name) === program) {
      this.verb.push('--version');
      // A project can choose the version of its tools, and so what runs.
      return this.add(program.does === 'unreadable' ? program.does : program === GIT ? 'reads' : 'works');
    }
    const stopsEarly = verbs !== undefined || role === 'command' || role === 'tool' || role === 'file';
    const sorted = sortArguments(program, args, stopsEarly);
    const { operands, options } = sorted;
    const texts = operands.map(({ value }) => value);
    for (const folder of namesIn(program.folder).flatMap((option) => options.get(option) ?? []))
      this.place = this.places.resolve(this.place, folder);
    this.add(...sorted.effects, program.check?.(texts, options));
    if (program.past && operands.length > program.past[0]) this.add(program.past[1]);
    if (program === GIT && this.isInBareRepository()) this.add('unreadable');
    if (verbs && operands.length > 0) return this.applyVerb(program, sorted, name);

    this.add(program.does);
    this.checkPaths(program, sorted);
    if (role === 'command') this.run(name === 'timeout' ? operands.slice(1) : operands);
    else if (role === 'tool') this.tool(operands, options.has('-m'));
    else if (role === 'file') this.file(sorted, name);
    else if (role === 'script' || role === 'targets')
      this.scripts(role === 'script' ? operands.slice(0, 1) : operands, texts);
    else if (program === CHECKOUT && operands.some((one) => one.isPattern ?? this.isPathspec(one.value)))
      this.add('discards');
    else if (options.has('-i') && name === 'sed') this.verb.push('-i');
    this.listsFiles = this.doesListFiles(name, sorted);
  }

  private applyVerb(program: Program, { operands, values }: Sorted, name: string): void {
    const [first, ...rest] = operands as [Argument, ...Argument[]];
    const folders = namesIn(program.folder);
    if (folders.length === 0) for (const value of values) this.path(value, false);
    if (first.isPattern) return this.add('unreadable');
    if (name === 'yarn' && first.value === 'workspace') return this.apply(program, rest.slice(1), name);
    const known = lookUp(program.verbs, first.value);
    // A package manager runs the project's tools by their names, too.
    if (
      !known &&
      asProgram(program.otherVerbs)?.operands === 'script' &&
      programNamed(first.value) &&
      first.value !== 'test'
    )
      return this.tool(operands, false);
    const verb = known ?? asProgram(program.otherVerbs) ?? { does: 'unreadable' };
    const isScript = !known && verb.operands === 'script';
    if (!isScript) this.verb.push(first.value);
    this.apply(verb, isScript ? operands : rest, isScript ? name : first.value);
  }

  private checkPaths({ operands: role, does }: Program, { operands, values, options }: Sorted): void {
    if (role === 'text' || role === 'command') return;
    const isReader = !this.effects.some((effect) => effect !== 'reads');
    const hasPattern =
      role === 'pattern' && !['-e', '--regexp', '-f', '--file', '--files'].some((one) => options.has(one));
    const all = role === 'tool' || role === 'file' ? [] : operands.filter(({ value }) => value !== '');
    const [pattern, paths] = hasPattern ? [all[0], all.slice(1)] : [undefined, all];
    if (pattern?.isPattern) this.path(pattern, false);
    const writes = does !== 'other' && !isReader && !(this.verb[0] === 'git' && role !== 'written');
    for (const word of [...paths, ...values]) this.path(word, writes);
    // What is given no file works in its folder, unless it has its input from a pipe.
    const namesItsFiles =
      (isReader || role === 'written') &&
      this.verb[0] !== 'git' &&
      (paths.some(({ value }) => isAbsolute(value)) || (this.input && role !== 'pattern' && this.verb[0] !== 'ls'));
    if (!namesItsFiles) this.add(this.places.riskOfFolder(this.place));
  }

  private tool(words: readonly Argument[], isModule: boolean): void {
    if (!isModule && /\.py$/.test(words[0]?.value ?? '')) this.ownFile(words);
    else this.run(words, true);
  }

  /** An interpreter. */
  private file({ operands, options }: Sorted, name: string): void {
    const [first, ...args] = operands;
    if (options.has('-c') && /sh$/.test(name)) {
      if (!first || first.isPattern || args.length > 0) return this.add('unreadable');
      this.runLine(first.value, this.place);
      // Only what it was given on the way is left of this command.
      this.effects.splice(0, Infinity, ...this.effects.filter(isRisk));
      this.hasDelegated = true;
    } else if (options.has('-m') && first) {
      this.verb.push('-m');
      const isOwn = [first.value.split('.')[0], `${first.value}.py`].some((path) =>
        this.places.exists(this.place, path ?? ''),
      );
      if (isOwn) this.ownFile(operands);
      else this.run(operands);
    } else if (options.has('--test')) {
      this.verb.push('--test');
      for (const word of operands) this.path(word, false);
    } else {
      this.ownFile(operands);
    }
  }

  /** Without a file, an interpreter runs its input. */
  private ownFile([first, ...args]: readonly Argument[]): void {
    if (!first || first.isPattern || first.value === '-') return this.add('unreadable');
    this.verb.push(first.value);
    this.path(first, false);
    this.script(basename(first.value), args);
  }

  /** One of the project's own, of which we know only the names. */
  private script(name: string, args: readonly Argument[]): void {
    this.add(this.places.riskOfFolder(this.place));
    const words = args.map(({ value }) => value).filter((value) => PLAIN_WORD.test(value));
    if ([name, ...words].some(soundsFarReaching)) this.add('farReaching');
    const { operands, values } = sortArguments({ does: 'works' }, args, false);
    for (const word of [...operands, ...values]) this.path(word, true);
  }

  private scripts(names: Argument[], all: string[]): void {
    for (const { value, isPattern } of names) {
      // A variable of make's can choose any program.
      this.add((isPattern ?? /[=\s]/.test(value)) ? 'unreadable' : undefined);
      this.verb.push(value);
    }
    const words = all.filter((value, nth) => nth < names.length || PLAIN_WORD.test(value));
    if (words.some(soundsFarReaching)) this.add('farReaching');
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
    if (inner >= 0) return this.run(args.slice(inner));
    this.script(this.verb.at(-leading.length - 1) ?? '', args);
    if (values.some((value) => value.startsWith('--') && soundsFarReaching(value.split('=')[0] ?? '')))
      this.add('farReaching');
    // Behind an option or in a file, the verb could be anywhere.
    if (leading.length === 0 && args.length > 0) this.verb.push(...values);
    const wrapped = lookUp(FILE_PROGRAMS, leading[0] ?? '');
    if (wrapped && (isRisk(wrapped.does) || wrapped.operands === 'written')) this.add('unreadable');
  }

  private isPathspec(value: string): boolean {
    return /^:|[*?[]|\.\w{1,4}$(?<!\.\d+)/.test(value) || this.places.exists(this.place, value);
  }

  /** A repository can hold a folder that git takes for another repository, whose settings then choose what runs. */
  private isInBareRepository(): boolean {
    for (
      let folder = this.place;
      this.places.isInside(folder) && !look(join(folder, '.git'));
      folder = dirname(folder)
    ) {
      if (look(join(folder, 'HEAD')) && !folder.includes('/.git')) return true;
      if (folder === this.places.root) break;
    }
    return false;
  }

  private doesListFiles(name: string, { options, operands }: Sorted): boolean {
    const has = (list: string): boolean => namesIn(list).some((option) => options.has(option));
    if (['grep', 'rg'].includes(name) && has('-l --files --files-with-matches')) return true;
    if (name === 'ls-files' || name === 'ls') return [...options.keys()].every((option) => option === '-z');
    const isFilter = ['sort', 'uniq', 'head', 'tail'].includes(name)
      ? operands.length === 0 && !has('-c')
      : name === 'grep' && operands.length === 1 && [...options.keys()].every((one) => /^-[viEF]$/.test(one));
    return isFilter && this.input?.listsFiles === true;
  }
}

/** Without its folder and its version. */
function programNamed(written: string): Program | undefined {
  const name = basename(written);
  return (
    lookUp(PROGRAMS, name) ?? lookUp(PROGRAMS, name.replace(/(?<=^(python|pip|pypy|php|ruby|lua|node))[\d.]+$/, ''))
  );
}
