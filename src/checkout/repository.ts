import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { UntrustedRepository, type Git } from '../files/git';
import { look } from '../files/paths';
import { stampOf } from './snapshots/file-table';
import { MAX_FILE_BYTES } from './version';

const UNFINISHED = ['MERGE_HEAD', 'REBASE_HEAD', 'CHERRY_PICK_HEAD'];
/** More paths than this are picked out of the whole tree, since a command line has its limits. */
const MAX_NAMED_PATHS = 50;
/** A second change within one step of the clock may leave no trace. */
const SETTLING_MS = 50;
const REMEMBERED_COMMITS = 16;
const REMEMBERED_FILES = 32;
const REMEMBERED_BYTES = 256 * 1024;

const commit = z
  .string()
  .regex(/^[\da-f]+$/)
  .optional();
/** Where git stands. `merging` is the commit that an unfinished merge, rebase or pick is bringing in. */
export const positionSchema = z.object({ head: commit, stash: commit, merging: commit, branch: z.string().optional() });
export type Position = z.infer<typeof positionSchema>;

export interface TreeEntry {
  mode: number;
  id: string;
  size: number;
}

/** What git holds for the files of one folder. It only reads, and runs no filter. */
export class Repository {
  /** When git last changed its position. */
  changedAt = 0;
  /** Why git will not read it, if it says more than that there is none. */
  refusal?: string;
  /** A file under review is compared with HEAD after each keystroke, and what a commit holds never changes. */
  private readonly trees = new Map<string, Map<string, TreeEntry | undefined>>();
  private readonly contents = new Map<string, Buffer>();
  private folders?: { own: string; common: string };
  private known?: { stamp: string; position: Position };

  constructor(
    private readonly git: Git,
    private readonly folder: string,
    private readonly gitNameOf: (path: string) => string,
  ) {}

  /** Empty outside a repository. Git is asked only if its files have changed. */
  async position(): Promise<Position> {
    const folders = await this.findFolders();
    if (!folders) return {};
    const branch = /^ref: (.+)/.exec(textOf(join(folders.own, 'HEAD')))?.[1];
    const files = [
      ...['HEAD', 'logs/HEAD', 'reftable/tables.list', ...UNFINISHED].map((name) => join(folders.own, name)),
      ...['refs/stash', 'logs/refs/stash', 'packed-refs', 'reftable/tables.list', branch ?? 'HEAD'].map((name) =>
        join(folders.common, name),
      ),
    ].map(look);
    const stamp = files.map((stats) => stats && stampOf(stats)).join();
    if (this.known?.stamp === stamp) return this.known.position;

    const changedAt = Math.max(...[...files, look(join(folders.common, 'refs'))].map((stats) => stats?.ctimeMs ?? 0));
    const isSettled = changedAt < Date.now() - SETTLING_MS;
    const names = `${['HEAD', 'refs/stash', ...UNFINISHED].join('\n')}\n`;
    const output = await this.git.bytes(this.folder, ['cat-file', '--batch-check'], { input: names });
    const [head, stash, ...others] = output
      .toString()
      .split('\n')
      .map((line) => /^([\da-f]+) commit /.exec(line)?.[1]);
    const position = { head, stash, branch, merging: others.find(Boolean) };
    this.changedAt = changedAt;
    this.known = isSettled ? { stamp, position } : undefined;
    return position;
  }

  /** Those of the paths that a commit, named by its id, has. One that is not there, such as a stash's missing parent, has none. */
  async entriesAt(revision: string | undefined, paths: readonly string[]): Promise<Map<string, TreeEntry>> {
    if (!revision) return new Map();
    const names = new Set(paths.flatMap((path) => [path, this.gitNameOf(path)]));
    const known = this.trees.get(revision) ?? new Map<string, TreeEntry | undefined>();
    remember(this.trees, revision, known, REMEMBERED_COMMITS);
    const unknown = [...names].filter((path) => !known.has(path));
    const listed = unknown.length > 0 ? await this.listTree(revision, unknown) : undefined;
    for (const path of unknown) known.set(path, listed?.get(path));
    return new Map(
      paths.flatMap((path) =>
        [known.get(path) ?? known.get(this.gitNameOf(path)) ?? []].flat().map((entry) => [path, entry] as const),
      ),
    );
  }

  private async listTree(revision: string, paths: readonly string[]): Promise<Map<string, TreeEntry>> {
    const wanted = new Set(paths);
    const named = paths.length > MAX_NAMED_PATHS ? [] : paths;
    const args = ['--literal-pathspecs', 'ls-tree', '-r', '-z', '--long', revision, '--', ...named];
    const output = await this.git.run(this.folder, ...args).catch(async (error: unknown) => {
      const answer = await this.git.bytes(this.folder, ['cat-file', '--batch-check'], { input: `${revision}\n` });
      if (!answer.includes(' missing')) throw error;
      return '';
    });
    const entries = new Map<string, TreeEntry>();
    for (const [, mode = '', id = '', size, path = ''] of output.matchAll(/(\d+) blob (\w+) +(\w+)\t([^\0]*)\0/g))
      if (wanted.has(path)) entries.set(path, { mode: parseInt(mode, 8), id, size: Number(size) });
    return entries;
  }

  /** By id, leaving out what is too large to have a copy. */
  async contentsOf(entries: TreeEntry[]): Promise<Map<string, Buffer>> {
    const ids = new Set(entries.flatMap(({ id, size }) => (size <= MAX_FILE_BYTES ? id : [])));
    const contents = new Map([...this.contents].filter(([id]) => ids.delete(id)));
    if (ids.size === 0) return contents;
    const output = await this.git.bytes(this.folder, ['cat-file', '--batch'], { input: `${[...ids].join('\n')}\n` });
    for (let start = 0; start < output.length;) {
      const end = output.indexOf('\n', start) + 1 || output.length;
      const [id = '', , size] = output.toString('latin1', start, end).split(' ');
      if (size) contents.set(id, output.subarray(end, end + Number(size)));
      const bytes = contents.get(id);
      if (bytes && bytes.length <= REMEMBERED_BYTES) remember(this.contents, id, Buffer.from(bytes), REMEMBERED_FILES);
      start = size ? end + Number(size) + 1 : end;
    }
    return contents;
  }

  private async findFolders(): Promise<Repository['folders']> {
    if (this.folders && existsSync(this.folders.own)) return this.folders;
    let top = this.folder;
    while (!existsSync(join(top, '.git'))) {
      if (dirname(top) === top) return undefined;
      top = dirname(top);
    }
    this.refusal = undefined;
    const output = await this.git
      .run(this.folder, 'rev-parse', '--absolute-git-dir', '--git-common-dir')
      .catch((error: unknown) => {
        if (error instanceof UntrustedRepository) this.refusal = error.message;
        return '';
      });
    const [own, common] = output.split('\n');
    return (this.folders = own && common ? { own, common: resolve(this.folder, common) } : undefined);
  }
}

/** Whether git would hold these bytes as this entry, with or without converting their line endings. */
export function isHeldAs(bytes: Buffer | undefined, entry: Pick<TreeEntry, 'id'> | undefined): boolean {
  if (!bytes || !entry) return !bytes && !entry;
  const hasId = (some: Buffer): boolean =>
    createHash(entry.id.length === 40 ? 'sha1' : 'sha256')
      .update(`blob ${some.length}\0`)
      .update(some)
      .digest('hex') === entry.id;
  return hasId(bytes) || hasId(Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1'));
}

function remember<T>(cache: Map<string, T>, key: string, value: T, limit: number): void {
  cache.delete(key);
  for (const oldest of [...cache.set(key, value).keys()].slice(0, -limit)) cache.delete(oldest);
}

function textOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
