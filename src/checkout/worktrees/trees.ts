import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { cp } from '../../base/fs';
import type { Git, GitOptions } from '../../files/git';
import { remove } from '../../files/held-files';
import { lstatOrUndefined, unlessMissing } from '../../files/paths';
import { hasLinkedFolder } from '../disk';
import { convertedAmong } from '../git-blobs';
import { gitDirOf, nameOf, type Worktree } from './records';

const SUBMODULE = '160000';
const PATIENCE_MS = 10 * 60_000;
const SETTINGS = [
  'core.splitIndex=false',
  'core.logAllRefUpdates=true',
  'core.safecrlf=false',
  'submodule.recurse=false',
  'checkout.workers=0',
];

export interface TreeFile {
  mode: string;
  id: string;
}

/** A side without the file is undefined. */
export interface TreeChange {
  path: string;
  before?: TreeFile;
  after?: TreeFile;
}

interface CaptureOptions {
  /** A file that one of these trees has counts although git ignores it, or it would seem deleted. */
  earlier?: string[];
  /** Picks from the files that none of those has. Git never reads what it returns. */
  leaveOut?: (added: string[]) => Promise<string[]>;
}

export interface Captured {
  tree: string;
  leftOut: string[];
  /** The files of the earlier trees that the index lacks. */
  untracked: ReadonlySet<string>;
  /** What the tree lacks besides: repositories inside, and files whose names are not UTF-8. */
  nested: string[];
}

export interface Place {
  gitDir: string;
  /** Without one, only what the repository holds can be read. */
  top?: string;
  /** A folder for copies of the index. */
  scratch: string;
  stop?: AbortSignal;
}

/** States of a folder as git trees. It adds objects to the repository, and leaves HEAD and the index alone. */
export class Trees {
  constructor(
    readonly git: Git,
    private readonly place: Place,
  ) {}

  static of(git: Git, worktree: Pick<Worktree, 'path' | 'commonDir'>, stop?: AbortSignal): Trees {
    const gitDir = gitDirOf(worktree);
    return new Trees(git, { gitDir, top: worktree.path, scratch: gitDir, stop });
  }

  /** These work without the worktree's folder. */
  static ofRepository(git: Git, worktree: Pick<Worktree, 'path' | 'commonDir'>): Trees {
    return new Trees(git, { gitDir: worktree.commonDir, scratch: gitDirOf(worktree) });
  }

  bytes(args: string[], options?: GitOptions): Promise<Buffer> {
    const { gitDir, top, stop = AbortSignal.timeout(PATIENCE_MS) } = this.place;
    const where = [`--git-dir=${gitDir}`, ...(top === undefined ? [] : [`--work-tree=${top}`])];
    return this.git.bytes(top ?? gitDir, [...where, ...SETTINGS.flatMap((one) => ['-c', one]), ...args], {
      ...options,
      stop,
    });
  }

  async line(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trim();
  }

  async names(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split('\0').slice(0, -1);
  }

  /** The files as they are, tracked or not. */
  capture({ earlier = [], leaveOut }: CaptureOptions = {}): Promise<Captured> {
    return this.withIndex(async (index) => {
      // Git goes by the index's own time to tell which of its entries it can trust.
      await cp(join(this.place.gitDir, 'index'), index, { preserveTimestamps: true }).catch(unlessMissing);
      const differing = ['--name-only', '-z', '--no-renames', '--ignore-submodules=all'];
      const inIndex = (how: 'A' | 'D', tree: string): string[] => [
        'diff-index',
        '--cached',
        `--diff-filter=${how}`,
        ...differing,
        tree,
      ];
      const list = (args: string[]): Promise<string[]> => this.names(args, { index });
      const against = (how: 'A' | 'D'): Promise<string[][]> =>
        Promise.all([...new Set(earlier)].map((tree) => list(inIndex(how, tree))));
      const [changed, untracked, additions, lacking] = await Promise.all([
        list(['diff-files', ...differing]),
        list(['ls-files', '-z', '--others', '--exclude-standard']),
        against('A'),
        against('D'),
      ]);
      const newToEach = additions.map((names) => new Set(names));
      const staged = additions[0]?.filter((path) => newToEach.every((names) => names.has(path))) ?? [];
      const named = [...new Set([changed, untracked, staged, ...lacking].flat())];
      const isNested = (path: string): boolean => path.endsWith('/') || path.includes('\uFFFD');
      const paths = named.filter((path) => !isNested(path));
      const present = new Set(paths.filter((path) => this.hasFile(path)));
      const known = new Set(lacking.flat());
      const added = [...untracked, ...staged].filter((path) => present.has(path) && !known.has(path));
      const leftOut = (await leaveOut?.(added)) ?? [];
      for (const path of leftOut) present.delete(path);
      const update = async (how: string[], some: string[]): Promise<unknown> =>
        some.length > 0 &&
        this.bytes(['update-index', ...how, '-z', '--stdin'], { index, input: `${some.join('\0')}\0` });
      await update(
        ['--force-remove'],
        paths.filter((path) => !present.has(path)),
      );
      await update(['--add', '--remove', '--replace'], [...present]);
      return {
        tree: await this.writeTree(index),
        leftOut,
        untracked: known,
        nested: named.filter(isNested).map((path) => path.replace(/\/$/, '')),
      };
    });
  }

  /** Of files. */
  async changes(from: string, to: string): Promise<TreeChange[]> {
    const asFile = (side?: TreeFile): TreeFile | undefined => (side?.mode === SUBMODULE ? undefined : side);
    return (await this.allChanges(from, to))
      .map(({ path, before, after }) => ({ path, before: asFile(before), after: asFile(after) }))
      .filter(({ before, after }) => before ?? after);
  }

  async submoduleChanges(from: string, to: string): Promise<TreeChange[]> {
    return (await this.allChanges(from, to)).filter(({ before, after }) =>
      [before?.mode, after?.mode].includes(SUBMODULE),
    );
  }

  /** The old names of the files that have been moved. */
  async movedAway(from: string, to: string): Promise<string[]> {
    const fields = await this.names(['diff-tree', '-r', '-z', '-M', '--diff-filter=R', '--name-status', from, to]);
    return fields.filter((_, index) => index % 3 === 1);
  }

  async counts(from: string, to: string): Promise<{ files: number; added: number; removed: number }> {
    const rows = await this.names([
      'diff-tree',
      '-r',
      '-z',
      '--no-renames',
      '--ignore-submodules',
      '--numstat',
      from,
      to,
    ]);
    // A binary file has dashes.
    const sum = (column: number): number =>
      rows.reduce((total, row) => total + (Number(row.split('\t')[column]) || 0), 0);
    return { files: rows.length, added: sum(0), removed: sum(1) };
  }

  async submodules(tree: string): Promise<string[]> {
    const rows = await this.names(['ls-tree', '-r', '-d', '-z', tree]);
    return rows.flatMap((row) => (row.startsWith(SUBMODULE) ? row.slice(row.indexOf('\t') + 1) : []));
  }

  /** A tree with other files at some paths, or with none. */
  async edited(tree: string, files: ReadonlyMap<string, TreeFile | undefined>): Promise<string> {
    if (files.size === 0) return this.line(['rev-parse', `${tree}^{tree}`]);
    const none = { mode: '0', id: '0'.repeat(tree.length) };
    const input = [...files]
      .sort(([, a], [, b]) => Number(!!a) - Number(!!b))
      .map(([path, { mode, id } = none]) => `${mode} ${id}\t${path}\0`);
    return this.withIndex(async (index) => {
      await this.bytes(['read-tree', tree], { index });
      await this.bytes(['update-index', '--replace', '-z', '--index-info'], { index, input: input.join('') });
      return this.writeTree(index);
    });
  }

  /** With `path`, as a checkout would write it there. */
  blob(id: string, path?: string): Promise<Buffer> {
    return this.bytes(['cat-file', ...(path === undefined ? ['blob'] : ['--filters', `--path=${path}`]), id]);
  }

  /** The reverse of `blob`. Returns the id. */
  store(bytes: Buffer, path?: string): Promise<string> {
    return this.line(['hash-object', '-w', path === undefined ? '--no-filters' : `--path=${path}`, '--stdin'], {
      input: bytes,
    });
  }

  convertedAmong(paths: string[]): Promise<Set<string>> {
    return convertedAmong(paths, (args, options) => this.bytes(args, options));
  }

  /** Keeps objects from git's garbage collection for as long as the worktree is there. */
  async hold(worktree: Pick<Worktree, 'path'>, objects: Record<string, string>): Promise<void> {
    const lines = Object.entries(objects).map(([name, id]) => `update ${refsOf(worktree)}${name} ${id}\n`);
    await this.bytes(['update-ref', '--stdin'], { input: lines.join('') });
  }

  async release(worktree: Pick<Worktree, 'path'>): Promise<void> {
    const input = await this.bytes(['for-each-ref', '--format=delete %(refname)', refsOf(worktree)]);
    await this.bytes(['update-ref', '--stdin'], { input });
  }

  private async allChanges(from: string, to: string): Promise<TreeChange[]> {
    if (from === to) return [];
    const output = await this.bytes(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to]);
    const side = (mode = '', id = ''): TreeFile | undefined => (Number(mode) === 0 ? undefined : { mode, id });
    return [...output.toString().matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
      ([, was, is, old, id, path = '']) => ({ path, before: side(was, old), after: side(is, id) }),
    );
  }

  /** A partial clone lacks the files outside its sparse checkout. */
  private writeTree(index: string): Promise<string> {
    return this.line(['write-tree', '--missing-ok'], { index });
  }

  private hasFile(name: string): boolean {
    const path = join(this.place.top ?? '', name);
    return lstatOrUndefined(path)?.isDirectory() === false && !hasLinkedFolder(path);
  }

  private async withIndex<T>(task: (index: string) => Promise<T>): Promise<T> {
    const index = join(this.place.scratch, `cursor-acp-${randomUUID()}.index`);
    return task(index).finally(() => remove(index));
  }
}

function refsOf(worktree: Pick<Worktree, 'path'>): string {
  return `refs/cursor-acp/${nameOf(worktree)}/`;
}
