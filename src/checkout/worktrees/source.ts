import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { t } from '@vscode/l10n';
import type { Git } from '../../files/git';
import { resolveLinks } from '../../files/paths';

const UNFINISHED = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

/** The checkout that a project lies in. */
export interface Source {
  top: string;
  gitDir: string;
  commonDir: string;
  head: string;
}

/** Fails with the reason if no worktree can start from a folder. */
export async function readSource(git: Git, projectRoot: string): Promise<Source> {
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
  assertAtRest(gitDir, top);
  return { top, gitDir, commonDir, head: lines[where.length] ?? '' };
}

export function assertAtRest(gitDir: string, top: string): void {
  if (UNFINISHED.some((name) => existsSync(join(gitDir, name))))
    throw new Error(t('A merge, rebase or cherry-pick is under way in {0}. Finish or abort it, and try again.', top));
}
