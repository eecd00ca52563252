import type { Checkout } from '../../checkout/checkouts';
import type { Difference } from '../../checkout/differences';
import { isHeldAs, type TreeEntry } from '../../checkout/git-blobs';
import type { Look } from '../../checkout/observer';
import { nameUnder } from '../../checkout/repositories';
import type { Position } from '../../checkout/repository';
import type { Version } from '../../checkout/version';
import type { GitEvent } from './activity';

export function gitEventsBetween(from: Position, to: Position): GitEvent[] {
  const events: GitEvent[] = from.branch !== to.branch ? ['checkout'] : [];
  if (from.head !== to.head && events.length === 0) events.push('commit');
  return from.stash === to.stash ? events : [...events, 'stash'];
}

/** Those of the differences in which git has had a hand: `git` if it is all git's, and else `partly`. */
export async function gitWorkAmong(
  { repositories, blobs }: Checkout,
  differences: Difference[],
  look: Pick<Look, 'from' | 'to'>,
): Promise<Map<Difference, 'git' | 'partly'>> {
  const found = new Map<Difference, 'git' | 'partly'>();
  const bytesOf = async (version: Version): Promise<Buffer | undefined> =>
    version.is === 'uncaptured' ? Buffer.alloc(0) : (await blobs.load(version))?.bytes;
  for (const [root, some] of repositories.sort(differences)) {
    const [from = {}, to = {}] = [look.from.positions[root], look.to.positions[root]];
    const hasMoved = from.head !== to.head || from.stash !== to.stash || from.merging !== to.merging;
    // Applying a stash moves nothing.
    if (!hasMoved && !to.stash) continue;
    const names = some.map(({ path }) => nameUnder(root, path));
    const at = (revision: string | undefined): Promise<Map<string, TreeEntry>> =>
      repositories.at(root).entriesAt(revision, names);
    const [oldHead, head] = [await at(hasMoved ? from.head : undefined), await at(hasMoved ? to.head : undefined)];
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
      const after = await bytesOf(difference.after);
      const gits = isMovedOver ? [head.get(name), ...stashed] : stashed;
      if (isMerged || gits.some((entry) => isHeldAs(after, entry))) found.set(difference, 'git');
      // A commit of the file as it was has not written it.
      else if (isMovedOver && !(isInCommits && isHeldAs(await bytesOf(difference.before), head.get(name))))
        found.set(difference, 'partly');
    }
  }
  return found;
}
