// What a whole command line does, and where it leaves its shell.
import { look, nameIn } from '../../../../files/paths';
import { isGuardedPath } from '../edits';
import type * as ShellLine from '../shell-line';
import type { Flow, PlainCommand } from '../shell-line';
import { CommandJudge, type Step } from './judge-command';
import { Places, type Place } from './places';

/** Past this many, it is simply not known where the shell is. */
const MAX_PLACES = 8;
const MAX_DEPTH = 4;

/** What a line that we cannot read may use to change its shell's folder. */
const MAY_MOVE = /\b(cd|pushd|popd|chdir|source|eval)\b|(^|[;&|\n])\s*\.\s/;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- It is a bundle of its own, loaded on demand.
const parser = (): typeof ShellLine => require('../shell-line') as typeof ShellLine;

export interface Judgement {
  /** One for each command, and for each redirection that writes. */
  steps: Step[];
  /** Afterwards the shell is sure to be in the chat's folder, or in an ordinary one inside it. */
  endsInside: boolean;
}

/** The folders in which the shell can be after something has succeeded, and after it has failed. */
interface Ends {
  passed: Place[];
  failed: Place[];
}

/** `start` is null if the shell may have left the chat's folder. */
export function judgeLine(line: string, root: string, start: Place): Judgement {
  const places = new Places(root);
  const judge = new LineJudge(places);
  const { passed, failed } = judge.line(line, [start && places.resolve('/', start)], 0);
  const isOrdinary = (place: Place): boolean => places.isInside(place) && !isGuardedPath(nameIn(places.root, place));
  return { steps: judge.steps, endsInside: [...passed, ...failed].every(isOrdinary) };
}

class LineJudge {
  readonly steps: Step[] = [];

  constructor(private readonly places: Places) {}

  line(line: string, from: Place[], depth: number): Ends {
    const flow = depth < MAX_DEPTH ? parser().flowOf(line) : undefined;
    if (flow) return this.flow(flow, from, depth, undefined);
    this.steps.push({ does: 'unreadable', verb: [], words: [] });
    return endingIn(MAY_MOVE.test(line) ? [null] : from);
  }

  /** `input` is the step whose output it gets. */
  private flow(flow: Flow, from: Place[], depth: number, input: Step | undefined): Ends {
    if (flow.is === 'command') return this.command(flow, from, depth, input);
    let ends = endingIn(from);
    for (const [nth, part] of flow.parts.entries()) {
      const [{ passed, failed }, anywhere] = [ends, union(ends.passed, ends.failed)];
      if (flow.is === 'pipe') {
        // zsh runs the last of a pipe in the shell itself.
        const own = this.flow(part, from, depth, nth > 0 ? this.steps.at(-1) : input);
        ends = flow.parts.length === 1 ? own : endingIn(union(from, own.passed, own.failed));
      } else if (nth > 0 && flow.is === 'and') {
        const own = this.flow(part, passed.length > 0 ? passed : anywhere, depth, undefined);
        ends = { passed: own.passed, failed: union(failed, own.failed) };
      } else if (nth > 0 && flow.is === 'or') {
        const own = this.flow(part, failed.length > 0 ? failed : anywhere, depth, undefined);
        ends = { passed: union(passed, own.passed), failed: own.failed };
      } else {
        ends = this.flow(part, anywhere, depth, undefined);
      }
    }
    return flow.is === 'subshell' ? endingIn(from) : ends;
  }

  private command(command: PlainCommand, from: Place[], depth: number, input: Step | undefined): Ends {
    const { places, steps } = this;
    const { words, reads, writes, variables } = command;
    for (const place of from) {
      for (const file of [...reads, ...writes]) {
        const risk = places.riskOf(place, file, writes.includes(file));
        if (risk ?? writes.includes(file)) steps.push({ does: risk ?? 'works', verb: [], words: [] });
      }
    }
    const [name = '', target = '', ...more] = words.map(({ value }) => value);
    if (name === 'cd') {
      // Behind a link, a shell takes ".." for the folder that it came from, and the system for another.
      const isPlain =
        variables.length + more.length === 0 && !words[1]?.isPattern && !/^$|^[-+]|[^./][^/]*\/\.\./.test(target);
      const passed = union(from.map((place) => (isPlain ? places.resolve(place, target) : null)));
      const risk = isPlain ? passed.map((place) => places.riskOfFolder(place)).find(Boolean) : 'unreadable';
      if (risk) steps.push({ does: risk, verb: [], words: [] });
      const isSure = passed.every((place) => place !== null && look(place)?.isDirectory());
      return { passed, failed: isSure ? [] : from };
    }
    for (const place of from) {
      const runLine = (line: string, there: Place): void => void this.line(line, [there], depth + 1);
      const step = new CommandJudge(places, place, input, runLine).judge(command);
      if (step) steps.push(step);
    }
    return endingIn(
      MAY_MOVE.test(`${name} `) || (['builtin', 'command'].includes(name) && MAY_MOVE.test(`${target} `))
        ? [null]
        : from,
    );
  }
}

function endingIn(places: Place[]): Ends {
  return { passed: places, failed: places };
}

function union(...lists: Place[][]): Place[] {
  const all = [...new Set(lists.flat())];
  return all.length > MAX_PLACES ? [null] : all;
}
