import { constants } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pMap from 'p-map';
import { readExactConfigText } from '../../files/config-file';
import { GitFailure } from '../../files/git';
import { look } from '../../files/paths';
import { readIfPresent } from '../../files/private-files';
import type { TextFiles } from '../../files/text-files';
import { writeWhole } from '../../files/whole-file';
import { hasLinkedFolder } from '../disk';
import { gitDirOf, type Worktree } from './records';
import type { Trees } from './trees';

const COPIED_AT_ONCE = 16;

/** The files that `.worktreeinclude` names and git ignores. */
export async function includedFiles(source: Trees, top: string, scratch: string, files: TextFiles): Promise<string[]> {
  const patterns = await readExactConfigText(files, join(top, '.worktreeinclude'));
  if (!patterns.trim()) return [];
  // Git would read it in no encoding but UTF-8, and ends no line at a lone CR.
  const list = join(scratch, 'cursor-acp-include');
  await writeWhole(list, patterns.replace(/\r\n?/g, '\n'), { durable: false });
  const named = await source.names(['ls-files', '-z', '--others', '--ignored', `--exclude-from=${list}`]);
  const input = named.flatMap((name) => (look(join(top, name))?.isFile() ? `./${name}\0` : [])).join('');
  const ignored = await source.names(['check-ignore', '-z', '--stdin'], { input }).catch((error: unknown) => {
    if (error instanceof GitFailure && error.exitCode === 1) return [];
    throw error;
  });
  return ignored.map((name) => name.replace(/^\.\//, ''));
}

/** The files that were copied into a worktree. They are never its work, whatever becomes of the ignore rules. */
export async function copiesIn(worktree: Worktree): Promise<Set<string>> {
  return new Set((await readIfPresent(listOf(worktree))).split('\0').filter(Boolean));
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
    if (signal.aborted || failures.length > 0 || look(target) || hasLinkedFolder(target)) return;
    await mkdir(dirname(target), { recursive: true });
    await copyFile(join(from, name), target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  };
  await pMap(names, (name) => copy(name).catch((error: unknown) => failures.push(error)), {
    concurrency: COPIED_AT_ONCE,
  });
  if (failures.length > 0) throw failures[0];
}
