import { t } from '@vscode/l10n';
import type { TreeChange } from '../../checkout/worktrees/trees';
import { faultOfName } from '../../files/git-branches';
import type { Account } from './account';
import { mergeTrees, type TreeFiles } from './merge-trees';

export interface BranchRequest {
  name: string;
  message: string;
  /** The files whose carried-over work goes in too. */
  own: readonly string[];
}

/** What a branch's commit would change. */
export interface BranchPlan {
  tree: string;
  files: TreeChange[];
  /** Those in which the chat's work cannot do without the set-up's, which goes along. */
  withSetUp: string[];
  /** Those in which it cannot do without the user's uncommitted work, which has not been chosen. */
  entangled: string[];
}

/** The files with uncommitted work of the user's. */
export async function carriedFiles({ trees, commit, carried }: Account): Promise<TreeFiles> {
  return new Map((await trees.changes(commit, carried)).map(({ path, after }) => [path, after]));
}

/** The chat's work, and of the user's only what is chosen. */
export async function planBranch(account: Account, own: readonly string[]): Promise<BranchPlan> {
  const { trees, commit, carried, start, now, clashes } = account;
  const mine = await carriedFiles(account);
  const chosen = new Set(own);
  const ours = await trees.edited(commit, new Map([...mine].filter(([path]) => chosen.has(path))));
  const work = await mergeTrees(trees, { base: start, ours, theirs: now });
  const withSetUp = await mergeTrees(trees, { base: carried, ours, theirs: now }, work.conflicts);
  const tree = await trees.edited(ours, new Map([...work.files, ...withSetUp.files]));
  const doubtful = [
    ...(mine.size > 0 ? await trees.movedAway(start, now) : []).filter((path) => mine.has(path)),
    ...clashes.filter((path) => work.files.has(path)),
  ];
  const changes = [...(await trees.changes(commit, tree)), ...(await trees.submoduleChanges(commit, tree))];
  return {
    tree,
    files: changes,
    withSetUp: [...withSetUp.files.keys()],
    entangled: [...new Set([...doubtful.filter((path) => !chosen.has(path)), ...withSetUp.conflicts.keys()])],
  };
}

/** One commit, since the agent's own may hold the user's work. Nothing is checked out. */
export async function createBranch(account: Account, { name, message, own }: BranchRequest): Promise<void> {
  const { trees, parents } = account;
  const fault = await faultOfName(trees, name);
  if (fault) throw new Error(fault);
  const { tree, entangled } = await planBranch(account, own);
  if (entangled.length > 0)
    throw new Error(t("The chat's work builds on your uncommitted work in: {0}", entangled.join(', ')));
  const commit = await trees.line(['commit-tree', ...parents.flatMap((parent) => ['-p', parent]), tree], {
    input: `${message.trim()}\n`,
  });
  await trees.bytes(['update-ref', `refs/heads/${name}`, commit, '']);
}
