import { dirname, join } from 'node:path';
import pMap from 'p-map';
import { constants, copyFile, mkdir } from '../../base/fs';
import { readExactConfigText } from '../../files/config-file';
import type { Git } from '../../files/git';
import { ignoredAmong } from '../../files/git-ignores';
import { lstatOrUndefined, nameIn, resolveLinks } from '../../files/paths';
import { readIfPresent } from '../../files/private-files';
import type { TextFiles } from '../../files/text-files';
import { writeWhole } from '../../files/whole-file';
import { hasLinkedFolder } from '../disk';
import { gitDirOf, type Worktree } from './records';
import { Trees, type Place } from './trees';

const COPIED_AT_ONCE = 16;

/**
 * What git ignores and a `.worktreeinclude` names: the one at the repository's top, or the one in the open folder.
 * A link to a file counts as that file. Other links and nested repositories are `uncopied`.
 */
export async function includedFiles(
  git: Git,
  place: Place & { top: string },
  projectRoot: string,
  files: TextFiles,
): Promise<{ included: string[]; uncopied: string[] }> {
  const { top, scratch } = place;
  const named = new Set<string>();
  for (const folder of new Set([top, projectRoot])) {
    const patterns = await readExactConfigText(files, join(folder, '.worktreeinclude'));
    if (!patterns.trim()) continue;
    // Git would read it in no encoding but UTF-8, and ends no line at a lone CR.
    const list = join(scratch, 'cursor-acp-include');
    await writeWhole(list, patterns.replace(/\r\n?/g, '\n'), { durable: false });
    // Git anchors such patterns at its top. With an empty index, any folder can stand for that.
    const args = ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${list}`];
    for (const name of await new Trees(git, { ...place, top: folder }).names(args, { index: `${list}.index` }))
      named.add(nameIn(top, join(folder, name)));
  }
  const source = new Trees(git, place);
  const names = await ignoredAmong([...named], (args, options) => source.bytes(args, options));
  const isFile = (name: string): boolean => lstatOrUndefined(resolveLinks(join(top, name)))?.isFile() === true;
  return { included: names.filter(isFile), uncopied: names.filter((name) => !isFile(name)) };
}

/** The files that were copied into a worktree. */
export async function copiesIn(worktree: Worktree): Promise<string[]> {
  return (await readIfPresent(listOf(worktree))).split('\0').filter(Boolean);
}

function listOf(worktree: Worktree): string {
  return join(gitDirOf(worktree), 'cursor-acp-copies');
}

/** It overwrites nothing. */
export async function copyFiles(names: string[], from: string, worktree: Worktree, signal: AbortSignal): Promise<void> {
  if (names.length > 0) await writeWhole(listOf(worktree), names.join('\0'));
  // No copy may still be under way when a failure has the folder removed.
  const failures: unknown[] = [];
  const copy = async (name: string): Promise<void> => {
    const target = join(worktree.path, name);
    if (signal.aborted || failures.length > 0 || lstatOrUndefined(target) || hasLinkedFolder(target)) return;
    await mkdir(dirname(target), { recursive: true });
    await copyFile(join(from, name), target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  };
  await pMap(names, (name) => copy(name).catch((error: unknown) => failures.push(error)), {
    concurrency: COPIED_AT_ONCE,
  });
  if (failures.length > 0) throw failures[0];
}
