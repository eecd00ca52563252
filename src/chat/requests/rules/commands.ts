import { resolve } from 'node:path';
import { variable, type Machine } from '../../../files/executables';
import { isInside, nameOnDisk, resolveLinks } from '../../../files/paths';
import type { Deed, Rule } from '../../../model/rules';
import { needsExactRule, usualLength } from './programs';
import { distinct, type Reading } from './reading';
import type * as ShellLine from './shell-line';

/** How many words past the usual ones a rule can be narrowed to. */
const NARROWINGS = 3;
const MAX_FOLDER_CHANGES = 4;

// eslint-disable-next-line @typescript-eslint/no-require-imports -- It is a bundle of its own, loaded on demand.
const parser = (): typeof ShellLine => require('./shell-line') as typeof ShellLine;

/** Agents run a line in the user's shell, or else in bash. */
function hasParsedShell(machine: Machine): boolean {
  return machine.platform !== 'win32' && /(^|\/)(ba|z|da)?sh$|^$/.test(variable(machine, 'SHELL') ?? '');
}

export function readCommand(
  { line, folder }: Deed & { kind: 'command' },
  root: string,
  machine: Machine,
): Reading | undefined {
  if (!liesIn(root, folder)) return undefined;
  const exact = { kind: 'exact', line: line.trim(), folder: nameOnDisk(root, folder) } as const;
  const isExact = (rule: Rule): boolean =>
    rule.kind === 'exact' && rule.line === exact.line && rule.folder === exact.folder;
  const parsed = hasParsedShell(machine) ? parser().plainCommands(line) : undefined;
  const commands = parsed && withinProject(parsed, root, folder);
  if (!commands?.length || commands.some(needsExactRule)) return { parts: [isExact], grants: [[exact]], usual: 0 };

  const cutTo = (lengthOf: (words: string[]) => number): Rule[] =>
    distinct(commands.map((words) => ({ kind: 'program', words: words.slice(0, Math.max(1, lengthOf(words))) })));
  const extras = commands.length === 1 ? Array.from({ length: NARROWINGS }, (_, nth) => NARROWINGS - nth) : [];
  const narrower = distinct([[exact], ...[...extras, 0].map((extra) => cutTo((words) => usualLength(words) + extra))]);
  return {
    parts: commands.map(
      (words) => (rule) =>
        isExact(rule) || (rule.kind === 'program' && rule.words.every((word, index) => word === words[index])),
    ),
    grants: distinct([...narrower, cutTo((words) => usualLength(words) - 1), cutTo(() => 1)]),
    usual: narrower.length - 1,
  };
}

/** The commands besides `cd`, unless that could lead out of the project or to another program of the same name. */
function withinProject(commands: string[][], root: string, start: string): string[][] | undefined {
  const changes = commands.filter(([program]) => program === 'cd');
  if (changes.length > MAX_FOLDER_CHANGES) return undefined;
  // Any of them can fail, or be skipped.
  let places = [start];
  for (const [, target = '', ...more] of changes) {
    if (more.length > 0 || /^$|^[-+]|[*?]|(^|\/)\.\.(\/|$)/.test(target)) return undefined;
    places = [...places, ...places.map((place) => resolve(place, target))];
  }
  const rest = commands.filter((words) => !changes.includes(words));
  const isElsewhere = places.some((place) => nameOnDisk(root, place) !== '');
  if (isElsewhere && rest.some(([program]) => /^[^/].*\//.test(program ?? ''))) return undefined;
  return places.every((place) => liesIn(root, place)) ? rest : undefined;
}

function liesIn(root: string, path: string): boolean {
  return isInside(resolveLinks(root), resolveLinks(path));
}
