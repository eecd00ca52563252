import { join, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import type { Git } from '../../files/git';
import { lstatOrUndefined, resolveLinks } from '../../files/paths';

const UNFINISHED_REFS = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'];
/** No command tells of a rebase: `REBASE_HEAD` is missing at a `break`, and can outlast the end. */
const REBASE_FOLDERS = ['rebase-merge', 'rebase-apply'];

/** The checkout that a project lies in. */
export interface SourceCheckout {
  top: string;
  gitDir: string;
  commonDir: string;
  head: string;
}

/** Fails with the reason if no worktree can start from a folder. */
export async function readSource(git: Git, projectRoot: string): Promise<SourceCheckout> {
  const where = ['--show-toplevel', '--absolute-git-dir', '--git-common-dir'];
  const output = await git.run(projectRoot, 'rev-parse', ...where, '--verify', 'HEAD^{commit}').catch(async () => {
    throw new Error(
      (await git.isInRepository(projectRoot))
        ? t('This repository has no commit yet, and a worktree needs one. Commit, and try again.')
        : t('This folder is not in a git repository, which a worktree needs. Initialize one, and commit.'),
    );
  });
  const lines = output.split('\n');
  const [top = '', gitDir = '', commonDir = ''] = lines.map((path) =>
    resolveLinks(resolve(resolveLinks(projectRoot), path)),
  );
  await assertAtRest(git, gitDir, top);
  return { top, gitDir, commonDir, head: lines[where.length] ?? '' };
}

export async function assertAtRest(git: Git, gitDir: string, top: string): Promise<void> {
  const input = `${UNFINISHED_REFS.join('\n')}\n`;
  const found = await git.bytes(gitDir, [`--git-dir=${gitDir}`, 'cat-file', '--batch-check'], { input });
  if (found.includes(' commit ') || REBASE_FOLDERS.some((name) => lstatOrUndefined(join(gitDir, name))))
    throw new Error(t('A merge, rebase or cherry-pick is under way in {0}. Finish or abort it, and try again.', top));
}

/** Whether a worktree would start with more than HEAD has. */
export async function hasUncommittedWork(git: Git, projectRoot: string): Promise<boolean> {
  const status = ['status', '--porcelain', '--untracked-files=normal', '--ignore-submodules', '--no-renames'];
  return (await git.run(projectRoot, ...status)) !== '';
}
