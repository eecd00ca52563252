// What a worktree holds, for a user who may remove it.
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Git } from '../../files/git';
import { entriesOf } from '../../files/paths';
import { copiesIn } from './included';
import { gitDirOf, type Worktree } from './records';
import { Trees } from './trees';

export interface Contents {
  tree: string;
  /** What cannot be applied: repositories, submodules that are filled or changed, and names that are not UTF-8. */
  nested: string[];
}

export async function contentsOf(git: Git, worktree: Worktree): Promise<Contents> {
  const trees = Trees.of(git, worktree);
  const { tree, nested } = await trees.capture(
    [worktree.start, ...worktree.applied.map((one) => one.tree)],
    await copiesIn(worktree),
  );
  const filled = (await trees.submodules(tree)).filter((name) => entriesOf(join(worktree.path, name)).length > 0);
  const changed = (await trees.submoduleChanges(worktree.start, tree)).map(({ path }) => path);
  return { tree, nested: [...new Set([...nested, ...filled, ...changed])] };
}

/** The commits that would go with it, since no branch or tag has them. */
export async function looseCommits(git: Git, worktree: Worktree): Promise<number> {
  const gitDir = gitDirOf(worktree);
  if (!existsSync(gitDir)) return 0;
  const trees = new Trees(git, { gitDir, scratch: gitDir });
  const log = await trees.names([
    'log',
    '-z',
    '--walk-reflogs',
    '--no-show-signature',
    '--format=%H %gs',
    'HEAD',
    '--',
  ]);
  // Those that were amended or rebased live on in others.
  const left = log.flatMap((entry, nth) => (/^\w+ checkout:/.test(log[nth - 1] ?? '') ? entry.split(' ', 1) : []));
  const others = ['--not', worktree.base, '--branches', '--tags', '--remotes', '--'];
  return Number(await trees.line(['rev-list', '--count', 'HEAD', ...new Set(left), ...others]));
}

/** The agent has checked out a commit that lacks the first one, so what differs from the start is not all its work. */
export async function hasLeftBase(git: Git, worktree: Worktree): Promise<boolean> {
  return (await Trees.of(git, worktree).line(['rev-list', '--max-count=1', worktree.base, '^HEAD', '--'])) !== '';
}

/** In bytes. It follows no link. */
export async function sizeOf({ path }: Worktree, stop: AbortSignal): Promise<number> {
  let size = 0;
  const folders = [path];
  for (const folder of folders) {
    await nextTurn();
    stop.throwIfAborted();
    for (const name of entriesOf(folder)) {
      const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
      if (stats?.isDirectory()) folders.push(join(folder, name));
      else size += stats?.size ?? 0;
    }
  }
  return size;
}
