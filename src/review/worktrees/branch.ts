import { t } from '@vscode/l10n';
import type { Content } from '../../checkout/version';
import type { Worktree } from '../../checkout/worktrees/records';
import type { TreeFile, Trees } from '../../checkout/worktrees/trees';
import { merge } from '../merge';

export interface BranchRequest {
  name: string;
  message: string;
  /** The files whose carried-over work goes in too. */
  own: readonly string[];
}

export function hasBranch(trees: Trees, name: string): Promise<boolean> {
  return passes(trees, 'show-ref', '--verify', `refs/heads/${name}`);
}

/** Why a name will not do for a new branch, if it will not. */
export async function faultOfName(trees: Trees, name: string): Promise<string | undefined> {
  if (name.startsWith('-') || name === 'HEAD' || !(await passes(trees, 'check-ref-format', `refs/heads/${name}`)))
    return t('Git does not take this as the name of a branch. Avoid spaces and ~ ^ : ? * [');
  return (await hasBranch(trees, name)) ? t('There is a branch of this name already.') : undefined;
}

function passes(trees: Trees, ...args: string[]): Promise<boolean> {
  return trees.bytes(args).then(
    () => true,
    () => false,
  );
}

/** The files in which the chat's work cannot do without what was there before it, and is not committed. */
export async function entangledFiles(trees: Trees, worktree: Worktree, now: string): Promise<string[]> {
  return (await planCommit(trees, worktree, now, [])).entangled;
}

/** By file, what the base commit is to get: the chat's work up to `now`, and of the user's only what is chosen. */
async function planCommit(
  trees: Trees,
  { base, carried, start }: Worktree,
  now: string,
  own: readonly string[],
): Promise<{ files: Map<string, TreeFile | undefined>; entangled: string[] }> {
  const chosen = new Set(own);
  const files = new Map(
    (await trees.changes(base, carried)).flatMap(({ path, after }) =>
      chosen.has(path) ? [[path, after] as const] : [],
    ),
  );
  const inBase = new Map((await trees.changes(base, start)).map(({ path, before }) => [path, before]));
  const load = async (file: TreeFile | undefined): Promise<Content> =>
    file ? { bytes: await trees.blob(file.id), mode: parseInt(file.mode, 8) } : null;
  const entangled = (await trees.movedAway(start, now)).filter((path) => inBase.has(path) && !chosen.has(path));
  for (const { path, before, after } of await trees.changes(start, now)) {
    if (chosen.has(path) || !inBase.has(path)) {
      files.set(path, after);
      continue;
    }
    const merged = await merge(trees.git, await load(before), await load(inBase.get(path)), await load(after));
    if (!merged.isClean) entangled.push(path);
    else if (!merged.content) files.set(path, undefined);
    else {
      const id = await trees.line(['hash-object', '-w', '--no-filters', '--stdin'], { input: merged.content.bytes });
      files.set(path, { mode: merged.content.mode.toString(8), id });
    }
  }
  for (const { path, after } of await trees.submoduleChanges(start, now)) files.set(path, after);
  return { files, entangled: [...new Set(entangled)] };
}

/** One commit on the base, since the agent's own commits may hold the user's work. Nothing is checked out. */
export async function createBranch(
  trees: Trees,
  worktree: Worktree,
  now: string,
  request: BranchRequest,
): Promise<void> {
  const fault = await faultOfName(trees, request.name);
  if (fault) throw new Error(fault);
  const { files, entangled } = await planCommit(trees, worktree, now, request.own);
  if (entangled.length > 0)
    throw new Error(t("The chat's work builds on your uncommitted work in: {0}", entangled.join(', ')));
  const tree = await trees.edited(worktree.base, files);
  const commit = await trees.line(['commit-tree', '-p', worktree.base, tree], { input: `${request.message.trim()}\n` });
  await trees.bytes(['update-ref', `refs/heads/${request.name}`, commit, '']);
}
