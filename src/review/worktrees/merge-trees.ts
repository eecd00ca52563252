import type { Content } from '../../checkout/version';
import type { TreeFile, Trees } from '../../checkout/worktrees/trees';
import { merge } from '../merge';

export type TreeFiles = Map<string, TreeFile | undefined>;

export interface TreeMerge {
  /** What `ours` is to get. */
  files: TreeFiles;
  /** Their versions of the files that could not be merged. */
  conflicts: TreeFiles;
}

/** Brings the changes from `base` to `theirs` into `ours`, file by file. With `only`, those of some files. */
export async function mergeTrees(
  trees: Trees,
  { base, ours, theirs }: Record<'base' | 'ours' | 'theirs', string>,
  only?: TreeFiles,
): Promise<TreeMerge> {
  const result: TreeMerge = { files: new Map(), conflicts: new Map() };
  const changes = (await trees.changes(base, theirs)).filter(({ path }) => only?.has(path) ?? true);
  const own: TreeFiles = new Map((await trees.changes(base, ours)).map(({ path, after }) => [path, after]));
  const converted = await trees.convertedAmong(changes.flatMap(({ path }) => (own.has(path) ? path : [])));
  for (const { path, before, after } of changes) {
    const mine = own.get(path);
    if (!own.has(path) || (mine?.id === after?.id && mine?.mode === after?.mode)) {
      result.files.set(path, after);
      continue;
    }
    // What a filter has made of a text, such as a pointer or a cipher, cannot be merged.
    const filteredAs = converted.has(path) ? path : undefined;
    const load = async (file: TreeFile | undefined): Promise<Content> =>
      file ? { bytes: await trees.blob(file.id, filteredAs), mode: parseInt(file.mode, 8) } : null;
    const merged = await merge(trees.git, await load(before), await load(mine), await load(after));
    if (!merged.isClean) result.conflicts.set(path, after);
    else if (!merged.content) result.files.set(path, undefined);
    else
      result.files.set(path, {
        mode: merged.content.mode.toString(8),
        id: await trees.store(merged.content.bytes, filteredAs),
      });
  }
  for (const { path, after } of only ? [] : await trees.submoduleChanges(base, theirs)) result.files.set(path, after);
  return result;
}

/** A tree that builds on one commit, as it would be on another. Where the two clash, that commit has its way. */
export async function movedOnto(
  trees: Trees,
  tree: string,
  from: string,
  to: string,
): Promise<{ tree: string; clashes: string[] }> {
  if (from === to) return { tree, clashes: [] };
  const { files, conflicts } = await mergeTrees(trees, { base: from, ours: tree, theirs: to });
  return { tree: await trees.edited(tree, new Map([...files, ...conflicts])), clashes: [...conflicts.keys()] };
}
