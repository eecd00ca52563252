// The arguments of `find`, which are an expression.
import type { Argument } from '../shell-line';
import { namesIn, type Effect } from './program';

const FLAGS =
  namesIn(`( ) ! -a -o -and -or -not -empty -depth -prune -print -print0 -ls -quit -readable -writable -executable
  -true -false -xdev -mount -nouser`);
const WITH_VALUE =
  namesIn(`-name -iname -path -ipath -wholename -regex -iregex -regextype -type -maxdepth -mindepth -size -mtime
  -mmin -ctime -cmin -newer -newermt -perm -user -group -links -printf`);

interface Find {
  effect?: Effect;
  paths: Argument[];
  /** Those that it runs on what it finds. */
  commands: Argument[][];
  /** It finds only plain files, and so no link that may lead out of the folder. */
  findsFiles: boolean;
  printsNames: boolean;
}

export function readFind(args: readonly Argument[]): Find {
  const start = args.findIndex(({ value }) => /^[-(!]/.test(value));
  const found: Find = {
    paths: args.slice(0, start < 0 ? undefined : start),
    commands: [],
    findsFiles: findsOnlyFiles(args),
    printsNames: true,
  };
  for (let next = found.paths.length; next < args.length; next++) {
    const { value, isPattern } = args[next] as Argument;
    if (['-printf', '-ls', '-exec'].includes(value)) found.printsNames = false;
    if (value === '-exec') {
      const end = args.findIndex(
        (one, nth) => nth > next && (one.value === ';' || (one.value === '+' && args[nth - 1]?.value === '{}')),
      );
      if (end < 0) return { ...found, effect: 'unreadable' };
      found.commands.push(args.slice(next + 1, end));
      next = end;
    } else if (WITH_VALUE.includes(value)) {
      const given = args[++next];
      // What the shell makes of a pattern is several words.
      if (given && (given.isPattern ?? value === '-newer')) found.paths.push(given);
    } else if (isPattern ?? !FLAGS.includes(value)) {
      return { ...found, effect: args.some((one) => one.value === '-delete') ? 'tree' : 'unreadable' };
    }
  }
  return found;
}

function findsOnlyFiles(args: readonly Argument[]): boolean {
  let depth = 0;
  const outermost = args.flatMap(({ value }) => {
    depth += Number(value === '(') - Number(value === ')');
    return depth === 0 ? value : [];
  });
  const expression = ` ${outermost.join(' ')} `.replace(/ -(exec|print0?) .*/s, ' ');
  return /(?<! !| -not) -type f /.test(expression) && !outermost.some((word) => word === '-o' || word === '-or');
}
