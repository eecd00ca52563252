import { join } from 'node:path';
import { existsSync } from '../base/fs';
import type { Git } from '../files/git';
import type { DiskClock } from './disk-clock';
import { Repository, type Position } from './repository';
import { parentOf } from './snapshots/snapshot';
import type { Spellings } from './spellings';

/** By the path of each repository in a folder. That of the folder itself is the empty one. */
export type Positions = Readonly<Record<string, Position>>;

/** The repository that a folder is in, and those that are nested in it. */
export class Repositories {
  private readonly byRoot = new Map<string, Repository>();

  constructor(
    private readonly git: Git,
    private readonly folder: string,
    private readonly spellings: Spellings,
    private readonly clock: DiskClock,
  ) {}

  at(root: string): Repository {
    const gitNameOf = (name: string): string =>
      nameUnder(root, this.spellings.gitNameOf(root ? `${root}/${name}` : name));
    const repository =
      this.byRoot.get(root) ?? new Repository(this.git, join(this.folder, root), this.clock, gitNameOf);
    this.byRoot.set(root, repository);
    return repository;
  }

  rootOf(path: string): string {
    let root = parentOf(path);
    while (root && !existsSync(join(this.folder, root, '.git'))) root = parentOf(root);
    return root;
  }

  /** Sorts things by the repository of their path. */
  sort<T extends { path: string }>(items: Iterable<T>): Map<string, T[]> {
    const [sorted, roots] = [new Map<string, T[]>(), new Map<string, string>()];
    for (const item of items) {
      const root = roots.get(parentOf(item.path)) ?? this.rootOf(item.path);
      roots.set(parentOf(item.path), root);
      sorted
        .set(root, sorted.get(root) ?? [])
        .get(root)
        ?.push(item);
    }
    return sorted;
  }

  /** One that git cannot read has no position. */
  async positions(roots: Iterable<string>): Promise<Positions> {
    const positions: Record<string, Position> = {};
    for (const root of roots)
      positions[root] = await this.at(root)
        .position()
        .catch(() => ({}));
    return positions;
  }
}

/** A path as the repository at `root` names it. */
export function nameUnder(root: string, path: string): string {
  return root ? path.slice(root.length + 1) : path;
}
