import type { Checkout } from '../../checkout/checkouts';
import { isHeldAs, type TreeEntry } from '../../checkout/git-blobs';
import { nameUnder } from '../../checkout/repositories';
import type { Repository } from '../../checkout/repository';
import type { Content } from '../../checkout/version';
import { hasMoreThan, survives } from './survival';

/** A command can commit work on one branch and leave for another. It is looked for in so many commits. */
const LIKELY_COMMITS = 10;

/** A file with uncommitted work, and the same as HEAD had it. */
export interface Work {
  path: string;
  base: Content;
  content: Content;
}

/** What one repository holds of some files. One that has been deleted, or that git cannot read, holds nothing. */
export class GitHoldings {
  private readonly repository: Repository;

  constructor(
    { repositories }: Checkout,
    private readonly root: string,
    private readonly paths: string[],
  ) {
    this.repository = repositories.at(root);
  }

  /** Returns a function that gives a path's entry. */
  async at(revision: string | undefined): Promise<(path: string) => TreeEntry | undefined> {
    const names = this.paths.map((path) => nameUnder(this.root, path));
    const entries = await this.repository.entriesAt(revision, names).catch(() => undefined);
    return (path) => entries?.get(nameUnder(this.root, path));
  }

  /** As it would be in the folder, also if git stores it through a filter. */
  async contentOf(entry: TreeEntry | undefined, likely: Content): Promise<Content> {
    if (!entry) return null;
    const wanted = { entry, likely: () => Promise.resolve([likely]) };
    return (await this.repository.blobs.inFolder([wanted]).catch(() => undefined))?.get(entry) ?? null;
  }

  /** For a file that is too large to compare. One that goes through a filter has another size in git anyway. */
  async mayHoldSize(entry: TreeEntry | undefined, size: number): Promise<boolean> {
    if (!entry) return false;
    const { blobs } = this.repository;
    const ask = async (): Promise<boolean> =>
      (await blobs.sizeOf(entry)) === size || (await blobs.convertedAmong([entry.name])).size > 0;
    return ask().catch(() => false);
  }

  /** Those that none of the newest commits beside `head` holds. */
  async inNoCommit<T extends Work>(head: string | undefined, all: T[]): Promise<T[]> {
    const left = new Set(all);
    const commits = left.size > 0 ? await this.repository.commitsBeside(head, LIKELY_COMMITS).catch(() => []) : [];
    const inHead = await this.at(head);
    for (const commit of commits) {
      const entryOf = await this.at(commit);
      for (const work of left) {
        const entry = entryOf(work.path);
        // Any branch may happen to lack the lines that were only removed.
        const mayBeMerged = entry?.id !== inHead(work.path)?.id && hasMoreThan(work.content, [work.base]);
        if (isHeldAs(work.content?.bytes, entry) || (mayBeMerged && (await this.holds(entry, work)))) left.delete(work);
      }
    }
    return [...left];
  }

  async stashesHolding<T extends Work>(all: T[]): Promise<Map<T, string>> {
    const found = new Map<T, string>();
    for (const stash of all.length > 0 ? await this.repository.stashes() : []) {
      const [tracked, start, untracked] = [
        await this.at(stash),
        await this.at(`${stash}^1`),
        await this.at(`${stash}^3`),
      ];
      for (const work of all.filter((one) => !found.has(one))) {
        const entry = untracked(work.path) ?? tracked(work.path);
        if (entry?.id !== start(work.path)?.id && (await this.holds(entry, work))) found.set(work, stash);
      }
    }
    return found;
  }

  private async holds(entry: TreeEntry | undefined, { base, content }: Work): Promise<boolean> {
    return isHeldAs(content?.bytes, entry) || survives(base, content, await this.contentOf(entry, content));
  }
}
