// Whose each path in a worktree is. Apply, Create Branch, Remove and Compare all read this.
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import {
  editedAmong,
  entryFor,
  hasGrown,
  ignoredAtStart,
  ignoredNow,
  isLink,
  isLinkToThisMachine,
  stayingOut,
} from '../../checkout/worktrees/ignored';
import { lineageOf, type Lineage } from '../../checkout/worktrees/lineage';
import { gitDirOf, type Worktree } from '../../checkout/worktrees/records';
import { Trees } from '../../checkout/worktrees/trees';
import type { Git } from '../../files/git';
import { unlessNoneFound } from '../../files/git-failures';
import { entriesOf, foldersOf, lstatOrUndefined } from '../../files/paths';
import type { Refusal } from '../../model/changes';
import { movedOnto } from './merge-trees';

/** Four states, each of which adds one author's work to the one before. */
export interface Layers {
  /** The commit that it started from, or a later one that was merged in. */
  commit: string;
  /** With the user's uncommitted work. */
  carried: string;
  /** With what the set-up changed. */
  start: string;
  /** With the chat's work. */
  now: string;
  /** The files in which the commit that was merged in has replaced uncommitted work. What they hold may be anybody's. */
  clashes: string[];
}

export interface Account extends Lineage, Layers {
  worktree: Worktree;
  trees: Trees;
  /** Work that no tree can take along, and that would be lost with the worktree. */
  stranded: Refusal[];
  /** What git would now take, and we do not: links to this machine, and what was ignored at the start. */
  heldBack: Refusal[];
  /** The ignored files and folders that are new, or have something new directly in them. */
  ignored: string[];
}

export async function accountOf(git: Git, worktree: Worktree): Promise<Account> {
  const trees = Trees.of(git, worktree);
  await assertUnlocked(trees, worktree);
  const [lineage, atStart, ignored] = await Promise.all([
    lineageOf(git, worktree),
    ignoredAtStart(worktree),
    ignoredNow(git, worktree),
  ]);
  const layers = await layersOn(trees, worktree, lineage.parents[0]);
  const { tree, nested, leftOut, untracked } = await trees.capture({
    earlier: [layers.start, ...lineage.parents.slice(1), ...worktree.applied.map((one) => one.tree)],
    leaveOut: (added) => stayingOut(git, worktree, atStart, added),
  });
  const filled = (await trees.submodules(tree)).filter((name) => entriesOf(join(worktree.path, name)).length > 0);
  const moved = (await trees.submoduleChanges(layers.start, tree)).map(({ path }) => path);
  const isNew = (name: string): boolean => entryFor(atStart, name) === undefined && !untracked.has(name);
  const repositories = [...nested.filter((name) => isNew(`${name}/`)), ...filled, ...moved];
  const changes = await trees.changes(layers.start, tree);
  const links = new Set([
    ...leftOut.filter((name) => isNew(name) && isLink(worktree, name)),
    ...changes.flatMap(({ path, after }) => (after && isLinkToThisMachine(worktree, path) ? path : [])),
  ]);
  // What such a link has replaced stays.
  const replaced = changes.filter(({ path }) => [path, ...foldersOf(path)].some((name) => links.has(name)));
  const now = await trees.edited(tree, new Map(replaced.map(({ path, before }) => [path, before])));
  const because = (reason: string, paths: Iterable<string>): Refusal[] =>
    [...new Set(paths)].sort().map((path) => ({ path, reason }));
  return {
    ...{ worktree, trees, now },
    ...lineage,
    ...layers,
    stranded: [
      ...because(t('It is a repository of its own, or its name is not UTF-8.'), repositories),
      ...because(t('It has been edited, but git ignores it. Copy it by hand.'), editedAmong(atStart, worktree)),
      ...because(
        t("It is ignored by the project's rules. If the chat has changed those, apply them first."),
        leftOut.filter((name) => isNew(name) && !links.has(name)),
      ),
    ],
    heldBack: [
      ...because(t('It is a link that works only in this worktree.'), links),
      ...because(
        t('It was ignored when the chat began.'),
        leftOut.flatMap((name) => entryFor(atStart, name) ?? []),
      ),
    ],
    ignored: ignored.filter((name) => isNew(name) || hasGrown(atStart, worktree, name)),
  };
}

/** Once git-crypt is locked, git would store the worktree's secrets as plain text. */
async function assertUnlocked(trees: Trees, worktree: Worktree): Promise<void> {
  if (!lstatOrUndefined(join(gitDirOf(worktree), 'git-crypt', 'keys'))) return;
  if (!(await trees.line(['config', '--get-regexp', '^filter\\.git-crypt']).catch(unlessNoneFound)))
    throw new Error(t('The repository has been locked with git-crypt. Unlock it, and try again.'));
}

/** The layers below the chat's work, as they would be on the base or on a later commit. */
export async function layersOn(trees: Trees, worktree: Worktree, commit: string): Promise<Omit<Layers, 'now'>> {
  const carried = await movedOnto(trees, worktree.carried, worktree.base, commit);
  const start =
    worktree.start === worktree.carried ? carried : await movedOnto(trees, worktree.start, worktree.base, commit);
  return { commit, carried: carried.tree, start: start.tree, clashes: carried.clashes };
}
