import { lstat, mkdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { Git } from './git';
import { writeWhole } from './whole-file';

const SUBMODULE_MODE = '160000';

/** Lists a folder's files as git sees them: tracked, or not ignored. It need not be a repository. */
export class FileLister {
  constructor(
    private readonly git: Git,
    /** Where to keep the empty repository that stands in for a missing one. */
    private readonly emptyRepository: string,
  ) {}

  /** Relative paths with forward slashes, those of nested repositories included. A tracked file may be gone. */
  async list(folder: string): Promise<string[]> {
    const lsFiles = async (...flags: string[]): Promise<string[]> =>
      (await this.git.run(folder, ...where, 'ls-files', '-z', ...flags)).split('\0').slice(0, -1);
    const where = (await this.isCovered(folder)) ? [] : [`--git-dir=${await this.standIn()}`, '--work-tree=.'];
    const [staged, untracked] = await Promise.all([lsFiles('--stage'), lsFiles('--others', '--exclude-standard')]);

    const files = new Set<string>();
    const nested: string[] = [];
    for (const line of staged) {
      const path = line.slice(line.indexOf('\t') + 1);
      if (line.startsWith(SUBMODULE_MODE)) nested.push(`${path}/`);
      else files.add(path);
    }
    for (const path of untracked) {
      if (path.endsWith('/')) nested.push(path);
      else files.add(path);
    }
    for (const prefix of new Set(nested)) {
      const root = join(folder, prefix);
      // A submodule without a working repository would list itself for ever.
      if (relative(folder, root) === '' || !(await lstat(join(root, '.git')).catch(() => undefined))) continue;
      for (const path of await this.list(root)) files.add(prefix + path);
    }
    return [...files];
  }

  /** A folder that its repository ignores as a whole would list as empty. */
  private async isCovered(folder: string): Promise<boolean> {
    const [prefix, ignored] = await Promise.all([
      this.git.run(folder, 'rev-parse', '--is-inside-work-tree', '--show-prefix').catch(() => ''),
      this.git.run(folder, 'check-ignore', '--quiet', '.').then(
        () => true,
        () => false,
      ),
    ]);
    return prefix === 'true\n\n' || (prefix.startsWith('true') && !ignored);
  }

  /** The least that git takes for a repository. `git init` would also copy the user's templates. */
  private async standIn(): Promise<string> {
    const root = this.emptyRepository;
    if (await lstat(join(root, 'HEAD')).catch(() => undefined)) return root;
    for (const name of ['objects', 'refs']) await mkdir(join(root, name), { recursive: true, mode: 0o700 });
    await writeWhole(join(root, 'HEAD'), 'ref: refs/heads/main\n');
    return root;
  }
}
