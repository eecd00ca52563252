import { t } from '@vscode/l10n';

/** Runs git in some repository. */
interface Runner {
  line(args: string[]): Promise<string>;
}

export async function branchesOf(git: Runner): Promise<string[]> {
  return (await git.line(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads/'])).split('\n');
}

/** Why a name will not do for a new branch, if it will not. */
export async function faultOfName(git: Runner, name: string): Promise<string | undefined> {
  const isValid = await git.line(['check-ref-format', `refs/heads/${name}`]).then(
    () => true,
    () => false,
  );
  if (name.startsWith('-') || name === 'HEAD' || !isValid)
    return t('This is not a valid branch name. Avoid spaces and ~ ^ : ? * [');
  const branches = await branchesOf(git);
  if (branches.includes(name)) return t('A branch with this name already exists.');
  const other = branches.find((one) => name.startsWith(`${one}/`) || one.startsWith(`${name}/`));
  return other && t('The branch {0} is in the way: no name can be both a branch and the folder of another.', other);
}
