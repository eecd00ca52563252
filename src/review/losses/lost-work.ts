// Finds the uncommitted work that a turn has left in no file, commit or stash, and that Undo would not bring back.
import { isAbsolute } from 'node:path';
import type { Checkout } from '../../checkout/checkouts';
import { isHeldAs, type TreeEntry } from '../../checkout/git-blobs';
import { nameUnder } from '../../checkout/repositories';
import type { Content } from '../../checkout/version';
import type { Journal } from '../journal/journal';
import type { ChangeRecord, Loss, Stashed, Taken } from '../journal/lines';
import { FileViews } from '../pending/file-views';
import { changesOfTurn } from '../pending/turn-changes';
import { isSameText, survives } from './survival';

/** A command can commit work on one branch and leave for another. It is looked for in so many commits. */
const LIKELY_COMMITS = 10;

interface Candidate {
  /** Where the file is now. */
  path: string;
  loss: Loss;
  /** The turn's records of it, if it is those that took it away and not git. */
  records?: ChangeRecord[];
}

/** One that HEAD did not hold at the time. */
interface Uncommitted extends Candidate {
  name: string;
  base: Content;
  /** The file with the work that is in question. */
  work: Content;
}

export class LostWork {
  private readonly views: FileViews;

  constructor(
    private readonly checkout: Checkout,
    private readonly journal: Journal,
  ) {
    this.views = new FileViews(checkout, journal);
  }

  /** Splits what stashes held by whether they are still there. */
  async checkStashes(): Promise<{ held: Stashed[]; dropped: Stashed[] }> {
    const { repositories } = this.checkout;
    const found = { held: [] as Stashed[], dropped: [] as Stashed[] };
    for (const [root, some] of repositories.sort(this.journal.losses.stashed)) {
      const stashes = await repositories.at(root).stashes();
      for (const one of some) found[stashes.includes(one.stash) ? 'held' : 'dropped'].push(one);
    }
    return found;
  }

  /** `listed` are the paths that await review. `stashed` is all that stashes now hold, of this turn and earlier ones. */
  async ofTurn(turnId: string, listed: ReadonlySet<string>): Promise<{ lost: Loss[]; stashed: Stashed[] }> {
    const { journal, checkout } = this;
    const { held, dropped } = await this.checkStashes();
    const taken: Taken[] = [
      ...dropped,
      ...(journal.losses.taken.get(turnId) ?? []).filter(({ isIgnored }) => !isIgnored),
    ];
    const candidates = taken.map(({ path, before, after = before, head, afterId, movedTo }): Candidate => ({
      path: movedTo ?? path,
      loss: { path, before, after, head, afterId },
    }));
    const takenPaths = new Set(taken.map(({ path }) => path));
    for (const { path, records } of changesOfTurn(journal, turnId)) {
      const isReviewed = records.some((record) => record.tiedTo ?? journal.hasVerdicts(record));
      if (listed.has(path) || takenPaths.has(path) || isReviewed || isAbsolute(path) || !records[0]) continue;
      candidates.push({ path, loss: lossBy(records[0]), records });
    }

    const found = { lost: [] as Loss[], stashed: [...held] };
    for (const [root, some] of checkout.repositories.sort(candidates)) {
      found.lost.push(...some.flatMap(({ loss }) => (isTooLarge(loss) ? loss : [])));
      const copied = some.filter(({ loss }) => loss.before.is === 'present');
      for (const head of new Set(copied.map(({ loss }) => loss.head))) {
        const ofHead = copied.filter(({ loss }) => loss.head === head);
        const gone = await this.inNoCommit(root, head, await this.goneAmong(root, head, ofHead));
        const stashOf = await this.stashesHolding(root, gone);
        for (const one of gone) {
          const stash = stashOf.get(one);
          if (!stash) found.lost.push(one.loss);
          else if (!held.some((other) => other.stash === stash && other.path === one.loss.path))
            found.stashed.push({ ...one.loss, stash });
        }
      }
    }
    return found;
  }

  /** Those with uncommitted work that the file no longer has. */
  private async goneAmong(root: string, head: string | undefined, candidates: Candidate[]): Promise<Uncommitted[]> {
    const repository = this.checkout.repositories.at(root);
    const nameOf = ({ loss }: Candidate): string => nameUnder(root, loss.path);
    const inHead = await repository.entriesAt(head, candidates.map(nameOf));
    const gone: Uncommitted[] = [];
    for (const candidate of candidates) {
      const [name, { path, records }] = [nameOf(candidate), candidate];
      const before = await this.checkout.blobs.load(candidate.loss.before).catch(() => null);
      const { live } = await this.views.read(path);
      const entry = inHead.get(name);
      if (!before || isHeldAs(before.bytes, entry) || isSameText(before, live)) continue;
      // What the chat wrote in earlier turns is its own to change, but not to throw away with a command.
      const isReverted = isHeldAs(live?.bytes, entry) && records?.at(-1)?.author !== 'edit';
      const earlier = this.journal
        .recordsAt(path)
        .filter((record) => record.id <= candidate.loss.afterId && record.head === head);
      const work = !records || isReverted ? before : await this.views.without(path, before, earlier);
      if (!work || isHeldAs(work.bytes, entry)) continue;
      const base = await this.contentOf(root, entry, work);
      if (!survives(base, work, live)) gone.push({ ...candidate, name, base, work });
    }
    return gone;
  }

  private async inNoCommit(root: string, head: string | undefined, given: Uncommitted[]): Promise<Uncommitted[]> {
    const repository = this.checkout.repositories.at(root);
    let left = given;
    for (const commit of given.length > 0 ? await repository.commitsBeside(head, LIKELY_COMMITS) : []) {
      const entries = await repository.entriesAt(commit, namesOf(left));
      left = left.filter(({ name, work }) => !isHeldAs(work?.bytes, entries.get(name)));
    }
    return left;
  }

  private async stashesHolding(root: string, all: Uncommitted[]): Promise<Map<Uncommitted, string>> {
    const repository = this.checkout.repositories.at(root);
    const found = new Map<Uncommitted, string>();
    for (const stash of all.length > 0 ? await repository.stashes() : []) {
      const left = all.filter((one) => !found.has(one));
      const at = (revision: string): Promise<Map<string, TreeEntry>> => repository.entriesAt(revision, namesOf(left));
      const [tracked, start, untracked] = [await at(stash), await at(`${stash}^1`), await at(`${stash}^3`)];
      for (const one of left) {
        const { name, base, work } = one;
        const entry = untracked.get(name) ?? tracked.get(name);
        if (!entry || entry.id === start.get(name)?.id) continue;
        if (isHeldAs(work?.bytes, entry) || survives(base, work, await this.contentOf(root, entry, work)))
          found.set(one, stash);
      }
    }
    return found;
  }

  /** As it would be in the folder, also if git stores it through a filter. */
  private async contentOf(root: string, entry: TreeEntry | undefined, likely: Content): Promise<Content> {
    if (!entry) return null;
    const { blobs } = this.checkout.repositories.at(root);
    return (await blobs.inFolder([{ entry, likely: () => Promise.resolve([likely]) }])).get(entry) ?? null;
  }
}

function lossBy({ path, from = path, before, after, head, id }: ChangeRecord): Loss {
  return { path: from, before, after: from === path ? after : { is: 'absent' }, head, afterId: id - 1 };
}

function isTooLarge({ before }: Loss): boolean {
  return before.is === 'uncaptured' && before.gap === 'large';
}

function namesOf(all: Uncommitted[]): string[] {
  return all.map(({ name }) => name);
}
