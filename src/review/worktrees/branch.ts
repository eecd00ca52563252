import { t } from '@vscode/l10n';
import type { TreeChange, Trees } from '../../checkout/worktrees/trees';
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

export async function branchesOf(trees: Trees): Promise<string[]> {
  return (await trees.line(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/'])).split('\n');
}

/** Why a name will not do for a new branch, if it will not. */
export async function faultOfName(trees: Trees, name: string): Promise<string | undefined> {
  const isValid = await trees.bytes(['check-ref-format', `refs/heads/${name}`]).catch(() => false);
  if (name.startsWith('-') || name === 'HEAD' || !isValid)
    return t('This is not a valid branch name. Avoid spaces and ~ ^ : ? * [');
  const branches = await branchesOf(trees);
  if (branches.includes(name)) return t('A branch with this name already exists.');
  const other = branches.find((one) => name.startsWith(`${one}/`) || one.startsWith(`${name}/`));
  return other && t('The branch {0} is in the way: no name can be both a branch and the folder of another.', other);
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
