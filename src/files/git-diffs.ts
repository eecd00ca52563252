// Git's diffs of a folder, as text for the agent. Each is empty if there is nothing to show.
import { t } from '@vscode/l10n';
import type { Git } from './git';

const DIFF = [
  '-c',
  'diff.autoRefreshIndex=false',
  'diff',
  '--no-color',
  '--no-ext-diff',
  '--no-textconv',
  '--relative',
];
const UNTRACKED = ['ls-files', '--others', '--exclude-standard'];
const USUAL_BASES = ['origin/HEAD', 'main', 'master', 'origin/main', 'origin/master', 'develop', 'trunk'];

/** What is staged, unstaged and untracked. */
export async function uncommittedChanges(git: Git, folder: string): Promise<string> {
  await assertInRepository(git, folder);
  return sections(git, folder, { Staged: [...DIFF, '--cached'], Unstaged: DIFF, Untracked: UNTRACKED });
}

/** The list of files comes first, so that it survives a cut. */
export function stagedChanges(git: Git, folder: string): Promise<string> {
  return git.run(folder, ...DIFF, '--cached', '--patch-with-stat');
}

/** The same of two trees, for the whole repository. */
export function changesBetween(git: Git, folder: string, from: string, to: string): Promise<string> {
  return git.run(folder, ...DIFF, '--no-relative', '--patch-with-stat', from, to, '--');
}

/** All that differs from where the branch left its base, committed or not. */
export async function branchChanges(git: Git, folder: string): Promise<{ base: string; text: string }> {
  await assertInRepository(git, folder);
  const ask = (...args: string[]): Promise<string> =>
    git.run(folder, ...args).then(
      (text) => text.trim(),
      () => '',
    );
  const branch = await ask('branch', '--show-current');
  // The editor's own git support notes the base of a branch that it has seen.
  const noted = await ask('config', `branch.${branch}.vscode-merge-base`);
  const found: { base: string; fork: string; distance: number }[] = [];
  for (const base of [noted, ...USUAL_BASES].filter((name) => name && name !== branch)) {
    const fork = await ask('merge-base', '--end-of-options', base, 'HEAD');
    if (fork) found.push({ base, fork, distance: Number(await ask('rev-list', '--count', `${fork}..HEAD`)) });
  }
  // One that holds this branch may have merged it. It is the base only if the branch was made where it still is.
  const [start] = (await ask('reflog', 'show', '--format=%H', `refs/heads/${branch}`, '--')).split('\n').slice(-1);
  const isBase = ({ fork, distance }: (typeof found)[number]): boolean => distance > 0 || fork === start;
  const candidates = found.some(isBase) ? found.filter(isBase) : found;
  const nearest =
    candidates.find(({ base }) => base === noted) ?? candidates.sort((a, b) => a.distance - b.distance)[0];
  if (!nearest)
    throw new Error(t('This branch has no base to compare with: no main, master or origin/HEAD besides it.'));
  const { base, fork } = nearest;
  const text = await sections(git, folder, {
    [`Commits since ${base}`]: ['log', '--no-show-signature', '--format=%h %s', `${fork}..HEAD`],
    [`Changes against ${base}, with those not yet committed`]: [...DIFF, fork, '--'],
    Untracked: UNTRACKED,
  });
  return { base, text };
}

async function assertInRepository(git: Git, folder: string): Promise<void> {
  if (!(await git.isInRepository(folder))) throw new Error(t('This folder is not in a git repository.'));
}

async function sections(git: Git, folder: string, commands: Record<string, string[]>): Promise<string> {
  const texts = await Promise.all(
    Object.entries(commands).map(async ([name, args]) => {
      const body = await git.run(folder, ...args);
      return body ? [`# ${name}\n${body}`] : [];
    }),
  );
  return texts.flat().join('\n');
}
