import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { t } from '@vscode/l10n';
import type { Git } from '../../files/git';

export interface Entry {
  mode: string;
  hash: string;
}

/** Git's index, as seen from a folder in its repository. */
export class GitIndex {
  private constructor(
    private readonly git: Git,
    private readonly folder: string,
    private readonly entries: Map<string, Entry & { stage: string }>,
  ) {}

  static async read(git: Git, folder: string): Promise<GitIndex> {
    if (!(await git.isInRepository(folder))) throw new Error(t('This folder is not in a git repository.'));
    const listed = (await git.run(folder, 'ls-files', '--stage', '-z')).matchAll(/(\d+) (\w+) (\d)\t([^\0]*)\0/g);
    const entries = [...listed].map(
      ([, mode = '', hash = '', stage = '', path = '']) => [path, { mode, hash, stage }] as const,
    );
    return new GitIndex(git, folder, new Map(entries));
  }

  has(path: string): boolean {
    return this.entries.has(path);
  }

  get(path: string): Entry | undefined {
    return this.entries.get(path);
  }

  isUnmerged(path: string): boolean {
    return (this.entries.get(path)?.stage ?? '0') !== '0';
  }

  isInSubmodule(path: string): boolean {
    const names = path.split('/').slice(0, -1);
    return names.some((_, nth) => existsSync(join(this.folder, ...names.slice(0, nth + 1), '.git')));
  }

  ignores(path: string): Promise<boolean> {
    return this.git.run(this.folder, 'check-ignore', '--quiet', '--', `./${path}`).then(
      () => true,
      () => false,
    );
  }

  inHead(path: string): Promise<string | undefined> {
    return this.git.run(this.folder, 'rev-parse', '--verify', '--quiet', `HEAD:./${path}`).then(
      (hash) => hash.trim(),
      () => undefined,
    );
  }

  /** With `path`, the bytes are converted as `git add` would convert that file. */
  async store(bytes: Buffer, path?: string): Promise<string> {
    const args = ['hash-object', '-w', '--stdin', path === undefined ? '--no-filters' : `--path=${path}`];
    return (await this.git.bytes(this.folder, args, { input: bytes })).toString().trim();
  }

  async load(hash: string | undefined): Promise<Buffer> {
    return hash === undefined ? Buffer.alloc(0) : this.git.bytes(this.folder, ['cat-file', 'blob', hash]);
  }

  /** All or nothing. A path without an entry is removed. */
  async update(entries: Map<string, Entry | undefined>): Promise<void> {
    if (entries.size === 0) return;
    const prefix = (await this.git.run(this.folder, 'rev-parse', '--show-prefix')).replace(/\n$/, '');
    const lines = [...entries].flatMap(([path, entry]) => {
      const hash = (entry ?? this.get(path))?.hash;
      return hash === undefined ? [] : `${entry?.mode ?? '0'} ${hash}\t${prefix}${path}\0`;
    });
    await this.git.bytes(this.folder, ['update-index', '-z', '--index-info'], { input: lines.join('') });
  }
}
