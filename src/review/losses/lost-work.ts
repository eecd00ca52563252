// Finds the uncommitted work that is in no file, commit or stash, and that an undo would not bring back.
import { isAbsolute } from 'node:path';
import type { Checkout } from '../../checkout/checkouts';
import { isHeldAs, type TreeEntry } from '../../checkout/git-blobs';
import type { Content, Version } from '../../checkout/version';
import type { Journal } from '../journal/journal';
import type { ChangeRecord, Loss, Stashed, Taken } from '../journal/lines';
import { FileViews, unreviewed, type Scope } from '../pending/file-views';
import { GitHoldings, type Work } from './git-holdings';
import { hasMoreThan, survives } from './survival';

/** A version that has been replaced. */
interface Candidate {
  /** Where the file is now. */
  path: string;
  loss: Loss;
  /** The records whose work in it is the chat's own to change. */
  own: ChangeRecord[];
  /** If the file had the work again when one of these began, it was not lost here. */
  later: ChangeRecord[];
  /** It is a loss only if what replaced it is no file, or HEAD's. */
  mustBeDiscarded?: boolean;
}

interface Verdict {
  lost: Loss[];
  stashed: Stashed[];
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

  /** What a turn has thrown away. `stashed` is all that stashes now hold, of this turn and earlier ones. */
  async discardedIn(turnId: string): Promise<Verdict> {
    const { journal } = this;
    const { held, dropped } = await this.checkStashes();
    const taken = (journal.losses.taken.get(turnId) ?? []).filter(({ isIgnored }) => !isIgnored);
    const inTurn = [
      ...taken.map((one) => this.takenByGit(one)),
      ...journal.paths.flatMap((path) => this.replacedIn(turnId, path)),
    ];
    const { lost, stashed } = await this.judge(
      [
        ...inTurn.sort((a, b) => a.loss.afterId - b.loss.afterId),
        ...dropped.map((one) => this.takenByGit({ ...one, wasStashed: true })),
      ],
      unreviewed(journal),
    );
    const isNew = ({ stash, path }: Stashed): boolean => !held.some((one) => one.stash === stash && one.path === path);
    return { lost, stashed: [...held, ...stashed.filter(isNew)] };
  }

  /** The user's lines that some turns have rewritten, and that a commit since keeps a rewind from bringing back. */
  async beyondRewind(scope: Scope): Promise<Loss[]> {
    const { journal } = this;
    const candidates = journal.paths.flatMap((path): Candidate[] => {
      const all = journal.recordsAt(path);
      const records = all.filter((record) => scope.hasRecord(record));
      const [first, last] = [records[0], records.at(-1)];
      if (!first || !last || isAbsolute(path) || records.some((one) => one.path !== path || (one.from ?? one.tiedTo)))
        return [];
      const own = all.filter(({ id, head }) => id < first.id && head === first.head);
      return first.before.is === 'present'
        ? [{ path, loss: { ...lossBy(first), after: last.after }, own, later: [] }]
        : [];
    });
    const moved: Candidate[] = [];
    for (const [root, some] of this.checkout.repositories.sort(candidates)) {
      const { head } = (await this.checkout.repositories.positions([root]))[root] ?? {};
      moved.push(...some.filter(({ loss }) => loss.head !== head));
    }
    return (await this.judge(moved, scope)).lost;
  }

  private takenByGit({
    path,
    before,
    after = before,
    head,
    merging,
    afterId,
    wasStashed,
    movedTo = path,
  }: Taken): Candidate {
    const later = this.journal.recordsAt(movedTo).filter(({ id }) => id > afterId);
    return { path: movedTo, loss: { path, before, after, head, merging, afterId, wasStashed }, own: [], later };
  }

  /** An edit may take back anything that the chat wrote, and a command what it wrote in the same turn. */
  private replacedIn(turnId: string, path: string): Candidate[] {
    const { journal } = this;
    const all = isAbsolute(path) ? [] : journal.recordsAt(path);
    return all.flatMap((record, index) => {
      const { from, tiedTo, author, head } = record;
      if (record.turnId !== turnId || (from ?? tiedTo) || journal.hasVerdicts(record)) return [];
      const own = all
        .slice(0, index)
        .filter((one) => one.head === head && (author === 'edit' || one.turnId === turnId));
      return { path, loss: lossBy(record), own, later: all.slice(index + 1), mustBeDiscarded: true };
    });
  }

  /** `undoable` is what would be undone to bring work back in the usual way. */
  private async judge(candidates: Candidate[], undoable: Scope): Promise<Verdict> {
    const verdict: Verdict = { lost: [], stashed: [] };
    for (const [root, some] of this.checkout.repositories.sort(candidates)) {
      const git = new GitHoldings(
        this.checkout,
        root,
        some.map(({ loss }) => loss.path),
      );
      for (const head of new Set(some.map(({ loss }) => loss.head))) {
        const inHead = await git.at(head);
        const uncommitted: Candidate[] = [];
        for (const candidate of some.filter(({ loss }) => loss.head === head)) {
          const { loss, mustBeDiscarded } = candidate;
          const size = largeSizeOf(loss.before);
          // A large file that is on record is named in the list of changes.
          if (size && !mustBeDiscarded && !(await git.mayHoldSize(inHead(loss.path), size))) verdict.lost.push(loss);
          else if (await this.workOf(candidate, inHead(loss.path))) uncommitted.push(candidate);
        }
        const left = await git.inNoCommit(head, await this.inNoFile(git, uncommitted, inHead, undoable));
        const stashOf = await git.stashesHolding(left);
        for (const work of left) {
          const stash = stashOf.get(work);
          if (stash) verdict.stashed.push({ ...work.loss, stash });
          else verdict.lost.push(work.loss);
        }
      }
    }
    return verdict;
  }

  /** The version without the chat's own part. Null if HEAD had that, or the version is not in question. */
  private async workOf({ path, loss, own, mustBeDiscarded }: Candidate, inHead?: TreeEntry): Promise<Content> {
    if (loss.before.is !== 'present') return null;
    if (mustBeDiscarded && loss.after.is !== 'absent') {
      const after = inHead && (await this.load(loss.after));
      if (!after || !isHeldAs(after.bytes, inHead)) return null;
    }
    const before = await this.load(loss.before);
    const work = before && !isHeldAs(before.bytes, inHead) ? await this.views.without(path, before, own) : null;
    return work && !isHeldAs(work.bytes, inHead) ? work : null;
  }

  /** Those whose work the file has not got, would not get by an undo, and has not had since. */
  private async inNoFile(
    git: GitHoldings,
    candidates: Candidate[],
    inHead: (path: string) => TreeEntry | undefined,
    undoable: Scope,
  ): Promise<(Work & { loss: Loss })[]> {
    const undone = new Map<string, Content>();
    for await (const view of this.views.of(new Set(candidates.map(({ path }) => path)), undoable))
      undone.set(view.path, view.original);
    const found = [];
    for (const candidate of candidates) {
      const { path, loss, later } = candidate;
      const content = await this.workOf(candidate, inHead(loss.path));
      const base = await git.contentOf(inHead(loss.path), content);
      // In the middle of a merge, the file is git's own making unless somebody has added to it.
      const theirs = loss.merging && (await git.contentOf((await git.at(loss.merging))(loss.path), content));
      if (theirs && !hasMoreThan(content, [base, theirs])) continue;
      const states = [(await this.views.read(path)).live, undone.get(path) ?? null];
      for (const { before } of later) states.push(await this.load(before));
      if (!states.some((state) => survives(base, content, state))) found.push({ path: loss.path, loss, content, base });
    }
    return found;
  }

  private load(version: Version): Promise<Content> {
    return this.checkout.blobs.load(version).catch(() => null);
  }
}

function lossBy({ path, before, after, head, merging, id }: ChangeRecord): Loss {
  return { path, before, after, head, merging, afterId: id - 1 };
}

/** A stamp starts with the size. */
function largeSizeOf(version: Version): number | undefined {
  return version.is === 'uncaptured' && version.gap === 'large' ? parseInt(version.stamp ?? '') : undefined;
}
