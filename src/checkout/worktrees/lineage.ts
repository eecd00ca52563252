// Where a worktree's HEAD has gone, and which of its commits came from elsewhere.
import type { Git } from '../../files/git';
import { unlessNoneFound } from '../../files/git-failures';
import { lstatOrUndefined } from '../../files/paths';
import { gitDirOf, type Worktree } from './records';
import { Trees } from './trees';

/** The entries of a reflog that move HEAD to a commit which was there already. */
const ONLY_MOVES = [
  /^((checkout|reset):|$)/,
  /^(merge|pull)\b.*: Fast-forward/,
  /^(cherry-pick|rebase): fast-forward$/,
  /^(rebase|pull)\b.* \((start|finish|abort)\): (checkout|returning to) \S+$/,
];

export interface Lineage {
  /** The commits from elsewhere that HEAD holds. The first is the one that it started from, or a later one. */
  parents: [string, ...string[]];
  /** The newest commit that both have: the one that it started from, or a later one of the project's. */
  shared: string;
  /** HEAD lacks the commit that it started from, so what differs from the start is not all the chat's work. */
  hasLeftBase: boolean;
}

export async function lineageOf(git: Git, worktree: Worktree): Promise<Lineage> {
  const { base, projectRoot } = worktree;
  const trees = Trees.of(git, worktree);
  const list = async (...args: string[]): Promise<string[]> =>
    (await trees.line(['rev-list', ...args, '--'])).split('\n').filter(Boolean);
  const rows = await list('--left-right', '--parents', '--date-order', '--reverse', `${base}...HEAD`);
  const hasLeftBase = rows.some((row) => row.startsWith('<'));
  if (hasLeftBase || rows.length === 0) return { parents: [base], shared: base, hasLeftBase };

  const projectHead = lstatOrUndefined(projectRoot)
    ? (await git.run(projectRoot, 'rev-parse', '--quiet', '--verify', 'HEAD').catch(unlessNoneFound))?.trim()
    : undefined;
  const [unnamed, lackedByProject, log] = await Promise.all([
    list('--ignore-missing', 'HEAD', '--not', base, 'FETCH_HEAD', '--branches', '--tags', '--remotes'),
    list('HEAD', '--not', base, projectHead ?? base).then((ids) => new Set(ids)),
    reflogOf(trees),
  ]);
  const madeHere = new Set([
    ...unnamed,
    ...log.flatMap(({ id, subject }) => (ONLY_MOVES.some((move) => move.test(subject)) ? [] : id)),
  ]);
  const tips = new Set([base]);
  const afterBase = new Set([base]);
  // Parents come before their children.
  for (const [id = '', ...parents] of rows.map((row) => row.slice(1).split(' '))) {
    if (parents.some((parent) => madeHere.has(parent))) madeHere.add(id);
    // Once the user has merged a commit, it is the project's.
    if (!lackedByProject.has(id)) madeHere.delete(id);
    if (madeHere.has(id)) continue;
    for (const parent of parents) tips.delete(parent);
    tips.add(id);
    if (parents.some((parent) => afterBase.has(parent))) afterBase.add(id);
  }
  const first = [...afterBase].at(-1) ?? base;
  tips.delete(first);
  const shared = [...afterBase].findLast((id) => !lackedByProject.has(id)) ?? base;
  return { parents: [first, ...tips], shared, hasLeftBase };
}

/** The commits that would go with it, since no branch or tag has them. */
export async function looseCommits(git: Git, worktree: Worktree): Promise<number> {
  const gitDir = gitDirOf(worktree);
  if (!lstatOrUndefined(gitDir)) return 0;
  const trees = new Trees(git, { gitDir, scratch: gitDir });
  const log = await reflogOf(trees);
  // Those that were amended or rebased live on in others.
  const left = log.flatMap(({ id }, nth) => (log[nth - 1]?.subject.startsWith('checkout:') ? id : []));
  const others = ['--not', worktree.base, '--branches', '--tags', '--remotes', '--'];
  return Number(await trees.line(['rev-list', '--count', 'HEAD', ...new Set(left), ...others]));
}

/** The newest first. */
async function reflogOf(trees: Trees): Promise<{ id: string; subject: string }[]> {
  const rows = await trees.names([
    'log',
    '-z',
    '--walk-reflogs',
    '--no-show-signature',
    '--format=%H %gs',
    'HEAD',
    '--',
  ]);
  return rows.map((row) => ({ id: row.slice(0, row.indexOf(' ')), subject: row.slice(row.indexOf(' ') + 1) }));
}
