import type { Checkout } from '../../checkout/checkouts';
import { isHeldAs, type TreeEntry } from '../../checkout/git-blobs';
import { nameUnder } from '../../checkout/repositories';
import type { Position, Repository } from '../../checkout/repository';
import type { Version } from '../../checkout/version';
import type { AttributedChange, GitEvent } from './activity';

/** Git's hand in a change. */
interface GitWork {
  isAll: boolean;
  /** The file had bytes that HEAD did not hold. */
  wasUncommitted: boolean;
}

export async function gitEventsBetween(repository: Repository, from: Position, to: Position): Promise<GitEvent[]> {
  if (await isRemoved(repository, from, to)) return ['removal'];
  const wasThere = (from.branch ?? from.head) !== undefined;
  const events: GitEvent[] = wasThere && from.branch !== to.branch ? ['checkout'] : [];
  if (from.head !== to.head && events.length === 0) events.push('commit');
  return from.stash === to.stash ? events : [...events, 'stash'];
}

/** Also if another has been made in its place. */
async function isRemoved(repository: Repository, from: Position, to: Position): Promise<boolean> {
  if (from.head === undefined) return from.branch !== undefined && (to.branch ?? to.head) === undefined;
  return from.head !== to.head && !(await repository.has(from.head));
}

/** As it was before the scan, since a commit may have followed the change at once. */
export function positionBefore({ path, between: { from } }: AttributedChange): {
  head?: string;
  merging?: string;
  shelf?: string;
} {
  const root = Object.keys(from.positions)
    .filter((one) => !one || path.startsWith(`${one}/`))
    .sort()
    .at(-1);
  const { head, merging, branch, stash } = from.positions[root ?? ''] ?? {};
  return { head, merging, shelf: [branch, stash].join(' ').trim() || undefined };
}

/** Those of the changes in which git has had a hand. */
export async function gitWorkAmong(
  checkout: Checkout,
  attributedChanges: AttributedChange[],
): Promise<Map<AttributedChange, GitWork>> {
  const found = new Map<AttributedChange, GitWork>();
  for (const scan of new Set(attributedChanges.map(({ between }) => between))) {
    const some = attributedChanges.filter(({ between }) => between === scan);
    for (const [attributedChange, work] of await gitWorkIn(checkout, some, scan)) found.set(attributedChange, work);
  }
  return found;
}

async function gitWorkIn(
  { repositories, blobs }: Checkout,
  differences: AttributedChange[],
  scan: AttributedChange['between'],
): Promise<Map<AttributedChange, GitWork>> {
  const found = new Map<AttributedChange, GitWork>();
  const bytesOf = async (version: Version): Promise<Buffer | undefined> =>
    version.is === 'uncaptured' ? Buffer.alloc(0) : (await blobs.load(version))?.bytes;
  for (const [root, some] of repositories.sort(differences)) {
    const [from = {}, to = {}] = [scan.from.positions[root], scan.to.positions[root]];
    const hasMoved = from.head !== to.head || from.stash !== to.stash || from.merging !== to.merging;
    // Applying a stash moves nothing.
    if ((!hasMoved && !to.stash) || (await isRemoved(repositories.at(root), from, to))) continue;
    const names = some.map(({ path }) => nameUnder(root, path));
    const at = (revision: string | undefined): Promise<Map<string, TreeEntry>> =>
      repositories.at(root).entriesAt(revision, names);
    const [oldHead, head] = [await at(from.head), await at(to.head)];
    const stashes = [];
    for (const stash of new Set([from.stash, to.stash].filter((one) => one !== undefined)))
      stashes.push({ tracked: await at(stash), base: await at(`${stash}^1`), untracked: await at(`${stash}^3`) });
    const merging = from.merging === to.merging ? undefined : (to.merging ?? from.merging);
    const merged = merging && (await at(merging));

    for (const difference of some) {
      const name = nameUnder(root, difference.path);
      const stashed = stashes
        .filter(({ tracked, base, untracked }) => untracked.has(name) || tracked.get(name)?.id !== base.get(name)?.id)
        .map(({ tracked, untracked }) => untracked.get(name) ?? tracked.get(name));
      const isInCommits =
        oldHead.get(name)?.id !== head.get(name)?.id || oldHead.get(name)?.mode !== head.get(name)?.mode;
      const isMerged = !!merged && merged.get(name)?.id !== head.get(name)?.id;
      const isMovedOver = isInCommits || (from.stash !== to.stash && stashed.length > 0);
      if (!isMovedOver && !isMerged && stashed.length === 0) continue;
      const [before, after] = [await bytesOf(difference.before), await bytesOf(difference.after)];
      const gits = isMovedOver ? [head.get(name), ...stashed] : stashed;
      const isAll = isMerged || gits.some((entry) => isHeldAs(after, entry));
      // A commit of the file as it was has not written it.
      if (isAll || (isMovedOver && !(isInCommits && isHeldAs(before, head.get(name)))))
        found.set(difference, { isAll, wasUncommitted: before !== undefined && !isHeldAs(before, oldHead.get(name)) });
    }
  }
  return found;
}
