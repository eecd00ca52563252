import { dirname, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { existsSync, readFileSync } from '../base/fs';
import type { Git } from '../files/git';
import { unlessNoneFound, UntrustedRepository } from '../files/git-failures';
import { lstatOrUndefined } from '../files/paths';
import type { DiskClock } from './disk-clock';
import { GitBlobs, type TreeEntry } from './git-blobs';
import { stampOf } from './snapshots/file-table';

const UNFINISHED = ['MERGE_HEAD', 'REBASE_HEAD', 'CHERRY_PICK_HEAD'];
/** No command tells of these. */
const REBASE_STASHES = ['rebase-merge/autostash', 'rebase-apply/autostash'];
/** More paths than this are picked out of the whole tree, since a command line has its limits. */
const MAX_NAMED_PATHS = 50;
/** A second change within one step of the clock may leave no trace. */
const SETTLING_MS = 50;
const REMEMBERED_COMMITS = 256;

const commit = z
  .string()
  .regex(/^[\da-f]+$/)
  .optional();
/** Where git stands. `merging` is the commit that an unfinished merge, rebase or pick is bringing in. */
export const positionSchema = z.object({ head: commit, stash: commit, merging: commit, branch: z.string().optional() });
export type Position = z.infer<typeof positionSchema>;

/** What git holds for the files of one folder. It only reads. */
export class Repository {
  readonly blobs: GitBlobs;
  /** When git last changed its position. */
  changedAt = 0;
  /** Why git will not read it, if it says more than that there is none. */
  refusal?: string;
  /** A file under review is compared with HEAD after each keystroke, and what a commit holds never changes. */
  private readonly trees = new LRUCache<string, Map<string, TreeEntry | undefined>>({ max: REMEMBERED_COMMITS });
  private folders?: { own: string; common: string; prefix: string };
  /** Without a stamp, it may be out of date. */
  private known?: { stamp?: string; position: Position };

  constructor(
    private readonly git: Git,
    private readonly folder: string,
    private readonly clock: DiskClock,
    private readonly gitNameOf: (path: string) => string,
  ) {
    this.blobs = new GitBlobs(git, folder);
  }

  /** Empty outside a repository. Git is asked only if its files have changed. */
  async position(): Promise<Position> {
    const folders = await this.findFolders();
    if (!folders) return {};
    const lastBranch = this.known?.position.branch;
    const files = [
      ...['HEAD', 'logs/HEAD', 'reftable/tables.list', ...UNFINISHED].map((name) => join(folders.own, name)),
      ...['refs/stash', 'logs/refs/stash', 'packed-refs', 'reftable/tables.list', lastBranch ?? 'HEAD'].map((name) =>
        join(folders.common, name),
      ),
    ].map(lstatOrUndefined);
    const stamp = files.map((stats) => stats && stampOf(stats)).join();
    if (this.known?.stamp === stamp) return this.known.position;

    const changedAt = Math.max(
      ...[...files, lstatOrUndefined(join(folders.common, 'refs'))].map((stats) => stats?.ctimeMs ?? 0),
    );
    const isSettled = changedAt < this.clock.now() - SETTLING_MS;
    const [[head, stash, ...others], branch] = await Promise.all([
      this.commitsNamed(['HEAD', 'refs/stash', ...UNFINISHED]),
      this.git.run(this.folder, 'symbolic-ref', '--quiet', 'HEAD').catch(unlessNoneFound),
    ]);
    const position = { head, stash, branch: branch?.trim(), merging: others.find(Boolean) };
    this.changedAt = changedAt;
    this.known = { stamp: isSettled && position.branch === lastBranch ? stamp : undefined, position };
    return position;
  }

  /** Those of the paths that a commit, named by its id, has. One that is not there, such as a stash's missing parent, has none. */
  async entriesAt(revision: string | undefined, paths: readonly string[]): Promise<Map<string, TreeEntry>> {
    if (!revision) return new Map();
    const names = new Set(paths.flatMap((path) => [path, this.gitNameOf(path)]));
    const known = this.trees.get(revision) ?? new Map<string, TreeEntry | undefined>();
    this.trees.set(revision, known);
    const unknown = [...names].filter((path) => !known.has(path));
    const listed = unknown.length > 0 ? await this.listTree(revision, unknown) : undefined;
    for (const path of unknown) known.set(path, listed?.get(path));
    return new Map(
      paths.flatMap((path) =>
        [known.get(path) ?? known.get(this.gitNameOf(path)) ?? []].flat().map((entry) => [path, entry] as const),
      ),
    );
  }

  /** False for a commit that the repository lacks, or if there is no repository. */
  async has(commit: string): Promise<boolean> {
    return this.git.run(this.folder, 'cat-file', '-e', commit).then(
      () => true,
      () => false,
    );
  }

  /** Those of the list, and the one that an unfinished rebase or merge has made for itself. */
  async stashes(): Promise<string[]> {
    const folders = await this.findFolders();
    if (!folders) return [];
    const own = [
      ...REBASE_STASHES.flatMap((name) => textOf(join(folders.own, name)).match(/^[\da-f]+/) ?? []),
      ...(await this.commitsNamed(['MERGE_AUTOSTASH'])).flatMap((id) => id ?? []),
    ];
    return [...own, ...((await this.position()).stash ? await this.revisions('--walk-reflogs', 'refs/stash') : [])];
  }

  /** The newest commits of HEAD and the branches that a commit does not lead back to. */
  async commitsBeside(commit: string | undefined, count: number): Promise<string[]> {
    if (!(await this.findFolders())) return [];
    const others = commit ? [`^${commit}`] : [];
    return this.revisions('--ignore-missing', `--max-count=${count}`, '--branches', 'HEAD', ...others);
  }

  private async commitsNamed(names: string[]): Promise<(string | undefined)[]> {
    const output = await this.git.bytes(this.folder, ['cat-file', '--batch-check'], { input: `${names.join('\n')}\n` });
    return output
      .toString()
      .split('\n')
      .map((line) => /^([\da-f]+) commit /.exec(line)?.[1]);
  }

  private async revisions(...args: string[]): Promise<string[]> {
    return (await this.git.run(this.folder, 'rev-list', ...args, '--')).match(/\w+/g) ?? [];
  }

  private async listTree(revision: string, paths: readonly string[]): Promise<Map<string, TreeEntry>> {
    const wanted = new Set(paths);
    const named = paths.length > MAX_NAMED_PATHS ? [] : paths;
    const args = ['--literal-pathspecs', 'ls-tree', '-r', '-z', revision, '--', ...named];
    const output = await this.git.run(this.folder, ...args).catch(async (error: unknown) => {
      const answer = await this.git.bytes(this.folder, ['cat-file', '--batch-check'], { input: `${revision}\n` });
      if (!answer.includes(' missing')) throw error;
      return '';
    });
    const entries = new Map<string, TreeEntry>();
    for (const [, mode = '', id = '', name = ''] of output.matchAll(/(\d+) blob (\w+)\t([^\0]*)\0/g))
      if (wanted.has(name)) entries.set(name, { name, mode: parseInt(mode, 8), id });
    return entries;
  }

  /** Git's own folders, and the path of ours in its work tree. Undefined outside a repository. */
  async findFolders(): Promise<Repository['folders']> {
    if (this.folders && existsSync(this.folders.own)) return this.folders;
    let top = this.folder;
    while (!existsSync(join(top, '.git'))) {
      if (dirname(top) === top) return undefined;
      top = dirname(top);
    }
    this.refusal = undefined;
    const output = await this.git
      .run(this.folder, 'rev-parse', '--absolute-git-dir', '--git-common-dir', '--show-prefix')
      .catch((error: unknown) => {
        if (error instanceof UntrustedRepository) this.refusal = error.message;
        return '';
      });
    const [own, common, prefix = ''] = output.split('\n');
    return (this.folders = own && common ? { own, common: resolve(this.folder, common), prefix } : undefined);
  }
}

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
