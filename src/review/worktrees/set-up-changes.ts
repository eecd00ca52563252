import { editedAmong, ignoredAtStart, noteIgnored } from '../../checkout/worktrees/ignored';
import type { Worktree } from '../../checkout/worktrees/records';
import type { Git } from '../../files/git';
import { accountOf } from './account';
import { mergeTrees } from './merge-trees';

/**
 * Notes how a worktree in use stands before a set-up. What it returns makes all that has changed since a part of the
 * start, except where the chat has changed the same lines.
 */
export async function beforeSetUp(
  git: Git,
  worktree: Worktree,
): Promise<() => Promise<Pick<Worktree, 'start' | 'applied'>>> {
  const { trees, now: before } = await accountOf(git, worktree);
  const edited = editedAmong(await ignoredAtStart(worktree), worktree);
  return async () => {
    await noteIgnored(git, worktree, edited);
    const { now: after } = await accountOf(git, worktree);
    const withSetUp = async (tree: string): Promise<string> => {
      const result = await trees.edited(
        tree,
        (await mergeTrees(trees, { base: before, ours: tree, theirs: after })).files,
      );
      await trees.hold(worktree, { [`set-up-${result}`]: result });
      return result;
    };
    const applied = [];
    for (const one of worktree.applied) applied.push({ ...one, tree: await withSetUp(one.tree) });
    return { start: await withSetUp(worktree.start), applied };
  };
}
