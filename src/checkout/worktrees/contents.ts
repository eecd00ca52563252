// What a worktree holds, for a user who may remove it.
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Git } from '../../files/git';
import { gitDirOf, type Worktree } from './records';
import { Trees } from './trees';

export interface Contents {
  tree: string;
  /** Repositories and filled submodules, whose files the tree lacks. */
  nested: string[];
}

export async function contentsOf(git: Git, worktree: Worktree): Promise<Contents> {
  const trees = Trees.of(git, worktree);
  const { tree, nested } = await trees.capture([worktree.start, ...worktree.applied.map((one) => one.tree)]);
  const filled = (await trees.submodules(tree)).filter((name) => entriesOf(join(worktree.path, name)).length > 0);
  return { tree, nested: [...nested, ...filled] };
}

/** The commits that would go with it, since no branch or tag has them. */
export async function looseCommits(git: Git, worktree: Worktree): Promise<number> {
  const gitDir = gitDirOf(worktree);
  if (!existsSync(gitDir)) return 0;
  const others = ['--not', worktree.base, '--branches', '--tags', '--remotes', '--'];
  return Number(await new Trees(git, { gitDir, scratch: gitDir }).line(['rev-list', '--count', 'HEAD', ...others]));
}

/** In bytes. It follows no link. */
export async function sizeOf({ path }: Worktree, stop: AbortSignal): Promise<number> {
  let size = 0;
  const folders = [path];
  for (let folder; (folder = folders.pop()) !== undefined; await nextTurn(undefined)) {
    stop.throwIfAborted();
    for (const name of entriesOf(folder)) {
      const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
      if (stats?.isDirectory()) folders.push(join(folder, name));
      else size += stats?.size ?? 0;
    }
  }
  return size;
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
