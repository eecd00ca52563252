// What a whole command line does, and where it leaves its shell.

import { resolveLinks } from '../../../../files/paths';
import type * as ShellLine from '../shell-line';
import type { Flow, PlainCommand } from '../shell-line';
import { CommandJudge, isActivation, type Step } from './judge-command';
import { Places, type Place } from './places';

/** Past this many, it is simply not known where the shell is. */
const MAX_PLACES = 8;
const MAX_DEPTH = 4;

/** What a line may use to change its shell's folder. */
export const MAY_MOVE = /\b(cd|pushd|popd|chdir|source|eval)\b|(^|[;&|\n])\s*\.\s/;

const PLAIN_CD = /\bcd (["']?)((?!-)(?![^\s;&|)]*\.\.)[\p{L}\p{N}_./-]+)\1(?=\s*(?:[;&|)\n]|$))/gu;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- It is a bundle of its own, loaded on demand.
const parser = (): typeof ShellLine => require('../shell-line') as typeof ShellLine;

export interface Judgement {
  /** One for each command, and for each redirection that writes. */
  steps: Step[];
  /** Where the shell may be afterwards. Null stands for any place outside the chat's folder too. */
  ends: Place[];
}

/** The folders in which the shell can be after something has succeeded, and after it has failed. */
interface Ends {
  passed: Place[];
  failed: Place[];
}

/** `starts` are the folders in which the shell may be. */
export function judgeLine(line: string, root: string, starts: Place[]): Judgement {
  const places = new Places(root);
  const judge = new LineJudge(places);
  const { passed, failed } = judge.line(line, union(starts.map((start) => start && resolveLinks(start))), 0);
  const ends = [...passed, ...failed].map((place) => (places.isInside(place) ? place : null));
  return { steps: judge.steps, ends: union(ends) };
}

class LineJudge {
  readonly steps: Step[] = [];

  constructor(private readonly places: Places) {}

  line(line: string, from: Place[], depth: number): Ends {
    const flow = depth < MAX_DEPTH ? parser().flowOf(line) : undefined;
    if (flow) return this.flow(flow, from, depth, undefined);
    const isAstray = from.includes(null) && !/^\s*cd ["']?\//.test(line);
    this.steps.push({ does: isAstray ? 'astray' : 'unreadable', verb: [], words: [] });
    if (MAY_MOVE.test(line.replace(PLAIN_CD, ' '))) return endingIn([null]);
    const targets = [...line.matchAll(PLAIN_CD)].map(([, , target = '']) => target);
    return endingIn(targets.reduce((all, target) => union(all, this.placesAfter(all, target)), from));
  }

  /** A folder that is there from only some of the places is entered from those. */
  private placesAfter(from: Place[], target: string): Place[] {
    const sure = from.filter((place) => place === null || this.places.isFolder(place, target));
    return union((sure.some(Boolean) ? sure : from).map((place) => this.places.resolve(place, target)));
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
      const passed = isPlain ? this.placesAfter(from, target) : [null];
      const risk = isPlain ? passed.map((place) => places.riskOfFolder(place)).find(Boolean) : 'unreadable';
      if (risk) steps.push({ does: risk, verb: [], words: [] });
      const isSure = isPlain && from.every((place) => places.isFolder(place, target));
      return { passed, failed: isSure ? [] : from };
    }
    for (const place of from) {
      const runLine = (line: string, there: Place): void => void this.line(line, [there], depth + 1);
      const step = new CommandJudge(places, place, reads.length > 0 ? undefined : input, runLine).judge(command);
      if (step) steps.push(step);
    }
    const runs = ['builtin', 'command'].includes(name) ? target : name;
    return endingIn(MAY_MOVE.test(`${runs} `) && !isActivation(name, [target, ...more]) ? [null] : from);
  }
}

function endingIn(places: Place[]): Ends {
  return { passed: places, failed: places };
}

function union(...lists: Place[][]): Place[] {
  const all = [...new Set(lists.flat())];
  return all.length > MAX_PLACES ? [null] : all;
}
