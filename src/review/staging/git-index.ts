import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { cp, existsSync, writeFile } from '../../base/fs';
import type { Checkout } from '../../checkout/checkouts';
import type { TreeEntry } from '../../checkout/git-blobs';
import type { Git } from '../../files/git';
import { ignoredAmong } from '../../files/git-ignores';
import { unlessMissing } from '../../files/paths';
import { inScratchFolder } from '../../files/scratch';

type Entries = Map<string, TreeEntry & { isUnmerged: boolean; isFrozen: boolean }>;

/** Git's index, as seen from a folder in its repository. Each method runs git once or twice, for any number of files. */
export class GitIndex {
  private constructor(
    private readonly git: Git,
    private readonly folder: string,
    private readonly place: { own: string; prefix: string },
    readonly entries: Entries,
    private readonly file?: string,
  ) {}

  static async read(git: Git, { folder, repositories }: Checkout, file?: string): Promise<GitIndex> {
    const repository = repositories.at('');
    const place = await repository.findFolders();
    if (!place) throw new Error(repository.refusal ?? t('This folder is not in a git repository.'));
    return new GitIndex(git, folder, place, await entriesIn(git, folder, file), file);
  }

  /** Those of some files that have staged changes. */
  static async changedAmong(git: Git, { folder, repositories }: Checkout, paths: string[]): Promise<string[]> {
    if (paths.length === 0 || !(await repositories.at('').findFolders())) return [];
    const output = await git.run(folder, 'diff', '--cached', '--name-only', '--no-renames', '--relative', '-z');
    const changed = new Set(output.split('\0'));
    return paths.filter((path) => changed.has(path));
  }

  /** Why nothing can be staged at a path. */
  obstacleAt(path: string): string | undefined {
    const names = path.split('/').slice(0, -1);
    if (names.some((_, nth) => existsSync(join(this.folder, ...names.slice(0, nth + 1), '.git'))))
      return t('It belongs to another repository.');
    const entry = this.entries.get(path);
    if (entry?.isUnmerged) return t('It has a merge conflict.');
    return entry?.isFrozen
      ? t('Git has been told to overlook its changes, with assume-unchanged or skip-worktree.')
      : undefined;
  }

  async ignoredAmong(paths: string[]): Promise<Set<string>> {
    return new Set(await ignoredAmong(paths, (args, options) => this.git.bytes(this.folder, args, options)));
  }

  /** What `git add` would stage for some files as they are on disk. It is run on a copy of the index. */
  async asAdded(paths: string[]): Promise<Entries> {
    if (paths.length === 0) return new Map();
    return inScratchFolder(async (scratch) => {
      const index = join(scratch, 'index');
      // Git goes by the index's own time to tell which of its entries it can trust.
      await cp(this.file ?? join(this.place.own, 'index'), index, { preserveTimestamps: true }).catch(unlessMissing);
      const args = ['-c', 'core.splitIndex=false', 'update-index', '--add', '--replace', '-z', '--stdin'];
      await this.git.bytes(this.folder, args, { index, input: `${paths.join('\0')}\0` });
      return entriesIn(this.git, this.folder, index);
    });
  }

  /** Returns their ids. The bytes are stored as they are, or with a path as `git add` would convert that file. */
  async store(files: { bytes: Buffer; path?: string }[]): Promise<string[]> {
    const run = async (input: string | Buffer, ...args: string[]): Promise<string[]> =>
      (await this.git.bytes(this.folder, ['hash-object', '-w', ...args], { input })).toString().trim().split('\n');
    const plain = files.filter(({ path }) => path === undefined);
    const ids = await inScratchFolder(async (scratch) => {
      for (const [index, { bytes }] of plain.entries()) await writeFile(join(scratch, `${index}`), bytes);
      const input = plain.map((_, index) => `${join(scratch, `${index}`)}\n`).join('');
      return input ? run(input, '--no-filters', '--stdin-paths') : [];
    });
    const all = [];
    for (const { bytes, path } of files)
      all.push(...(path === undefined ? ids.splice(0, 1) : await run(bytes, '--stdin', `--path=${path}`)));
    return all;
  }

  /** All or nothing. */
  async update(removed: TreeEntry[], added: TreeEntry[]): Promise<void> {
    const lines = [...removed.map((entry) => ({ ...entry, mode: 0 })), ...added].map(
      ({ mode, id, name }) => `${mode.toString(8)} ${id}\t${this.place.prefix}${name}\0`,
    );
    if (lines.length === 0) return;
    // From a file, since git takes the end of a pipe whose writer was killed for the end of the list.
    await inScratchFolder(async (scratch) => {
      const inputFile = join(scratch, 'entries');
      await writeFile(inputFile, lines.join(''));
      await this.git.bytes(this.folder, ['update-index', '-z', '--index-info'], { inputFile, index: this.file });
    });
  }
}

async function entriesIn(git: Git, folder: string, index?: string): Promise<Entries> {
  const output = await git.bytes(folder, ['ls-files', '--stage', '-v', '-z'], { index });
  return new Map(
    [...output.toString().matchAll(/(\S) (\d+) (\w+) (\d)\t([^\0]*)\0/g)].map(
      ([, tag, mode = '', id = '', stage, name = '']) => [
        name,
        { name, mode: parseInt(mode, 8), id, isUnmerged: stage !== '0', isFrozen: tag !== 'H' },
      ],
    ),
  );
}
