import type { GitOptions } from './git';
import { unlessNoneFound } from './git-failures';

/** Those of some relative paths that git ignores. One that ends in a slash is asked about as a folder. */
export async function ignoredAmong(
  paths: string[],
  run: (args: string[], options: GitOptions) => Promise<Buffer>,
  ...flags: string[]
): Promise<string[]> {
  if (paths.length === 0) return [];
  // So that no name is taken for a pathspec's magic.
  const input = paths.map((path) => `./${path}\0`).join('');
  const output = await run(['check-ignore', ...flags, '-z', '--stdin'], { input }).catch(unlessNoneFound);
  return (output?.toString().split('\0').slice(0, -1) ?? []).map((path) => path.slice('./'.length));
}
