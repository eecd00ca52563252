import type { Sorted } from './arguments';
import { namesIn } from './program';

/** Whether a command prints only the names of plain files inside the folder, and of no link that may lead out of it. */
export function listsFiles(name: string, { options, operands }: Sorted, isGivenFiles: boolean): boolean {
  const has = (list: string): boolean => namesIn(list).some((option) => options.has(option));
  if (['grep', 'rg'].includes(name) && has('-l --files --files-with-matches')) return true;
  const isFilter = ['sort', 'uniq', 'head', 'tail'].includes(name)
    ? operands.length === 0 && !has('-c')
    : name === 'grep' && operands.length === 1 && [...options.keys()].every((one) => /^-[viEF]$/.test(one));
  return isFilter && isGivenFiles;
}
