import { join, posix, relative } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { existsSync, lstat, mkdir } from '../base/fs';
import type { Git } from './git';
import { GitFailure } from './git-failures';
import { writeWhole } from './whole-file';

const SUBMODULE_MODE = '160000';
const NOTHING_MATCHED = 1;

/** Lists a folder's files as git sees them: tracked, or not ignored. It need not be a repository. */
export class FileLister {
  constructor(
    private readonly git: Git,
    /** Where to keep the empty repository that stands in for a missing one. */
    private readonly emptyRepository: string,
  ) {}

  /** Relative paths with forward slashes, those of nested repositories included. A tracked file may be gone. */
  async list(folder: string): Promise<string[]> {
    const files = new Set<string>();
    await this.visit(folder, (path) => files.add(path));
    return [...files];
  }

  /** The same as they come, some perhaps twice. */
  async visit(folder: string, visit: (path: string) => unknown, prefix = ''): Promise<void> {
    const nested = new Set<string>();
    await this.inWorkTree(folder, (where) => {
      const decoder = new StringDecoder();
      let rest = '';
      const args = [...where, 'ls-files', '-z', '-t', '--stage', '--others', '--exclude-standard'];
      return this.git.stream(folder, args, (chunk) => {
        const lines = (rest + decoder.write(chunk)).split('\0');
        rest = lines.pop() ?? '';
        for (const line of lines) {
          const isUntracked = line.startsWith('?');
          const path = line.slice(isUntracked ? 2 : line.indexOf('\t') + 1);
          if (isUntracked ? path.endsWith('/') : line.startsWith(SUBMODULE_MODE, 2))
            nested.add(path.replace(/\/?$/, '/'));
          else visit(prefix + path);
        }
      });
    });
    for (const path of nested) {
      const root = join(folder, path);
      // A submodule without a working repository would list itself for ever.
      if (relative(folder, root) === '' || !existsSync(join(root, '.git'))) continue;
      // Windows starts no program in a folder whose path is too long. Its files then count as ignored.
      await this.visit(root, visit, prefix + path).catch((error: unknown) => {
        if (!(error as NodeJS.ErrnoException).syscall?.startsWith('spawn')) throw error;
      });
    }
  }

  /** Each by the rules of the repository that it is in. Where git cannot say, a path counts as ignored. */
  async ignoredAmong(folder: string, paths: string[]): Promise<Set<string>> {
    const byRoot = new Map<string, string[]>();
    for (const path of paths) {
      let root = posix.dirname(path);
      while (root !== '.' && !existsSync(join(folder, root, '.git'))) root = posix.dirname(root);
      byRoot
        .set(root, byRoot.get(root) ?? [])
        .get(root)
        ?.push(path);
    }
    const ignored = new Set<string>();
    for (const [root, inside] of byRoot) {
      // With the dot, a name that starts with a colon is no pattern.
      const asked = inside.map((path) => `./${posix.relative(root, path)}`);
      const cwd = join(folder, root);
      const ask = (where: string[]): Promise<string> =>
        this.git
          .bytes(cwd, [...where, 'check-ignore', '-z', '--stdin'], { input: `${asked.join('\0')}\0` })
          .then(String, (error: unknown) => {
            if (error instanceof GitFailure && error.exitCode === NOTHING_MATCHED) return '';
            throw error;
          });
      const output = await this.inWorkTree(cwd, ask).catch(() => asked.join('\0'));
      for (const path of output.split('\0')) if (path) ignored.add(posix.join(root, path));
    }
    return ignored;
  }

  /** `run` is given the flags that make the folder a work tree. */
  private async inWorkTree<T>(folder: string, run: (where: string[]) => Promise<T>): Promise<T> {
    // At the top of a repository, asking first would cost as much as a listing.
    const atTop =
      existsSync(join(folder, '.git')) &&
      (await run([]).then(
        (result) => ({ result }),
        () => undefined,
      ));
    if (atTop) return atTop.result;
    return run((await this.isCovered(folder)) ? [] : [`--git-dir=${await this.standIn()}`, '--work-tree=.']);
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
