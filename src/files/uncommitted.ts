import { t } from '@vscode/l10n';
import type { Git } from './git';

/** What is staged, unstaged and untracked in a folder, as text for the agent. */
export async function uncommittedChanges(git: Git, folder: string): Promise<string> {
  if (!(await git.isInRepository(folder))) throw new Error(t('This folder is not in a git repository.'));
  const diff = [
    '-c',
    'diff.autoRefreshIndex=false',
    'diff',
    '--no-color',
    '--no-ext-diff',
    '--no-textconv',
    '--relative',
  ];
  const [staged, unstaged, untracked] = await Promise.all([
    git.run(folder, ...diff, '--cached'),
    git.run(folder, ...diff),
    git.run(folder, 'ls-files', '--others', '--exclude-standard'),
  ]);
  const sections = Object.entries({ Staged: staged, Unstaged: unstaged, Untracked: untracked });
  const text = sections.flatMap(([name, body]) => (body ? [`# ${name}\n${body}`] : [])).join('\n');
  if (!text) throw new Error(t('There are no uncommitted changes.'));
  return text;
}
