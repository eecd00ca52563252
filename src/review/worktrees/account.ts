// Whose each path in a worktree is. Apply, Create Branch, Remove and Compare all read this.
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import {
  editedAmong,
  entryFor,
  ignoredAtStart,
  ignoredNow,
  isLink,
  stayingOut,
} from '../../checkout/worktrees/ignored';
import { lineageOf, type Lineage } from '../../checkout/worktrees/lineage';
import type { Worktree } from '../../checkout/worktrees/records';
import { Trees } from '../../checkout/worktrees/trees';
import type { Git } from '../../files/git';
import { entriesOf } from '../../files/paths';
import type { Refusal } from '../refusals';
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
  /** The ignored files and folders that are new. */
  ignored: string[];
}

export async function accountOf(git: Git, worktree: Worktree): Promise<Account> {
  const trees = Trees.of(git, worktree);
  const [lineage, atStart, ignored] = await Promise.all([
    lineageOf(git, worktree),
    ignoredAtStart(worktree),
    ignoredNow(git, worktree),
  ]);
  const layers = await layersOn(trees, worktree, lineage.parents[0]);
  const { tree, nested, leftOut, untracked } = await trees.capture({
    earlier: [layers.start, ...worktree.applied.map((one) => one.tree)],
    leaveOut: (added) => stayingOut(git, worktree, atStart, added),
  });
  const filled = (await trees.submodules(tree)).filter((name) => entriesOf(join(worktree.path, name)).length > 0);
  const moved = (await trees.submoduleChanges(layers.start, tree)).map(({ path }) => path);
  const isNew = (name: string): boolean => entryFor(atStart, name) === undefined && !untracked.has(name);
  const repositories = [...nested.filter((name) => isNew(`${name}/`)), ...filled, ...moved];
  const links = new Set(leftOut.filter((name) => isNew(name) && isLink(worktree, name)));
  const because = (reason: string, paths: Iterable<string>): Refusal[] =>
    [...new Set(paths)].sort().map((path) => ({ path, reason }));
  return {
    ...{ worktree, trees, now: tree },
    ...lineage,
    ...layers,
    stranded: [
      ...because(t('It is a repository of its own, or its name is not UTF-8.'), repositories),
      ...because(t('It has been edited, but git ignores it. Copy it by hand.'), editedAmong(atStart, worktree)),
      ...because(
        t('The project ignores it.'),
        leftOut.filter((name) => isNew(name) && !links.has(name)),
      ),
    ],
    heldBack: [
      ...because(t('It is a link that suits only this worktree.'), links),
      ...because(
        t('It was ignored when the chat began.'),
        leftOut.flatMap((name) => entryFor(atStart, name) ?? []),
      ),
    ],
    ignored: ignored.filter(isNew),
  };
}

/** The layers below the chat's work, as they would be on the base or on a later commit. */
export async function layersOn(trees: Trees, worktree: Worktree, commit: string): Promise<Omit<Layers, 'now'>> {
  const carried = await movedOnto(trees, worktree.carried, worktree.base, commit);
  const start =
    worktree.start === worktree.carried ? carried : await movedOnto(trees, worktree.start, worktree.base, commit);
  return { commit, carried: carried.tree, start: start.tree, clashes: carried.clashes };
}
