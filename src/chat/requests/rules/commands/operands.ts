// The files that a known program is given.
import { basename, isAbsolute } from 'node:path';
import type { Argument } from '../shell-line';
import type { Sorted } from './arguments';
import type { Program } from './program';
import type { Tally } from './tally';

export function checkPaths(
  tally: Tally,
  { operands: role, does }: Program,
  { operands, values, options }: Sorted,
): void {
  if (role === 'text' || role === 'command') {
    for (const word of role === 'text' ? operands : []) if (word.isPattern) tally.path(word, false);
    return;
  }
  const isReader = !tally.effects.some((effect) => effect !== 'reads');
  const givesPattern = (name: string): boolean =>
    ['-e', '-f', '--files'].includes(name) ||
    (name.length > 2 && ['--regexp', '--file'].some((long) => long.startsWith(name)));
  const hasPattern = role === 'pattern' && ![...options.keys()].some(givesPattern);
  // The sed of macOS takes an empty word behind -i.
  const given =
    tally.verb[0] === 'sed' && options.has('-i') && operands[0]?.value === '' ? operands.slice(1) : operands;
  const all = role === 'tool' || role === 'file' ? [] : given;
  const [pattern, paths] = hasPattern ? [all[0], all.slice(1)] : [undefined, all];
  if (pattern?.isPattern) tally.path(pattern, false);
  const writes = does !== 'other' && !isReader && !(tally.verb[0] === 'git' && role !== 'written');
  for (const word of [...paths, ...values]) tally.path(word, writes);
  if (writes && values.some(({ value }) => value === '-')) tally.add('unreadable');
  // A file that is put into a folder is written through a link of its name.
  for (const source of ['cp', 'mv'].includes(tally.verb.at(-1) ?? '') ? paths.slice(0, -1) : [])
    tally.path({ ...source, value: `${paths.at(-1)?.value}/${basename(source.value)}` }, true);
  // What is given no file works in its folder, unless it has its input from a pipe.
  const namesItsFiles =
    (isReader || role === 'written') &&
    tally.verb[0] !== 'git' &&
    (paths.some(({ value }) => isAbsolute(value)) || (tally.isPiped && role !== 'pattern' && tally.verb[0] !== 'ls'));
  if (!namesItsFiles) tally.add(tally.places.riskOfFolder(tally.place));
}

/** Only the disk can tell a file from a branch, and not one that was deleted, so a rule names it. */
export function checkout(tally: Tally, operands: Argument[]): void {
  tally.verb.push(...operands.map(({ value }) => value));
  const isPath = ({ value, isPattern }: Argument): boolean =>
    isPattern ?? (/^:|[*?[]|\.[a-z]{2,}$/.test(value) || tally.places.exists(tally.place, value));
  if (operands.some(isPath)) tally.add('discards');
}
