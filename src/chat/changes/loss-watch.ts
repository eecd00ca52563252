import { inSlices } from '../../base/time-slices';
import type { Checkout } from '../../checkout/checkouts';
import { loadIgnoredList, MAX_COPIES, type IgnoredList } from '../../checkout/ignored/ignored-files';
import type { Scan } from '../../checkout/observer';
import type { Snapshot } from '../../checkout/snapshots/snapshot';
import { uncaptured, type Version } from '../../checkout/version';
import type { Overwrite } from '../../review/attribution/activity';
import type { Journal } from '../../review/journal/journal';
import type { Loss, Taken } from '../../review/journal/lines';
import { LostWork } from '../../review/losses/lost-work';
import type { Timeline } from '../timeline';
import { showLosses } from './loss-card';

/** Finds what a chat's turns destroy that its list of changes cannot bring back. */
export class LossWatch {
  /** The ignored files as the last turn found them, but for what the user has saved since. */
  private last?: { turnId: string; list: IgnoredList; edited: Set<string> };

  constructor(
    private readonly checkout: Checkout,
    private readonly journal: Journal,
    private readonly timeline: Timeline,
  ) {}

  /** Copies the ignored files. Resolves to what is to be called if the turn then begins. */
  async prepare(snapshot: Snapshot): Promise<(turnId: string) => void> {
    const { checkout, journal } = this;
    // A stash that went between two turns is the user's doing.
    const { held } = await new LostWork(checkout, journal).checkStashes();
    const list = await checkout.ignored.list(snapshot, journal.losses.hidden);
    const hash = list.size > 0 ? await checkout.ignored.store(list) : undefined;
    return (turnId) => {
      if (held.length < journal.losses.stashed.length) journal.add({ is: 'stashed', files: held });
      if (hash) journal.add({ is: 'ignored', turnId, list: hash });
      this.last = { turnId, list, edited: new Set() };
    };
  }

  /** Whether an edit of an ignored file can be brought back from here. */
  takesEdit(turnId: string, path: string): boolean {
    const hasCopy = this.journal.losses.ignoredLists.has(turnId) && this.last?.list.get(path)?.is === 'present';
    if (hasCopy) this.last?.edited.add(path);
    return hasCopy;
  }

  noteOverwrites(overwrites: Overwrite[]): void {
    for (const turnId of new Set(overwrites.map((one) => one.turnId))) {
      const own = overwrites.filter((one) => one.turnId === turnId);
      this.noteTaken(
        turnId,
        own.map(({ path, before, after, head, merging, movedTo }) => ({ path, before, after, head, merging, movedTo })),
      );
    }
  }

  /** What the turn has made itself, such as a build that it goes on to ignore, is not the user's to lose. */
  noteHidden(turnId: string, hidden: Scan['hidden']): void {
    const isNew = (path: string): boolean =>
      this.journal.recordsAt(path).some((record) => record.turnId === turnId && record.before.is === 'absent');
    const older = hidden.filter(({ path }) => !isNew(path)).slice(0, MAX_COPIES);
    this.noteTaken(
      turnId,
      older.map((file) => ({ ...file, isIgnored: true })),
    );
  }

  /** What the user saves is no loss, and is what a later command would destroy. */
  aroundSave(paths: string[]): () => Promise<void> {
    const { last, checkout, journal } = this;
    const isSaved = (path: string): boolean => paths.some((saved) => path === saved || path.startsWith(`${saved}/`));
    const isAround = (path: string): boolean => path.endsWith('/') && paths.some((saved) => saved.startsWith(path));
    const touched = [...(last?.list ?? [])].filter(([path]) => isSaved(path) || isAround(path));
    if (!last || touched.length === 0) return () => Promise.resolve();
    if (!journal.losses.ignoredLists.has(last.turnId)) {
      // The turn is over, and only a late write of its commands is still looked for.
      last.list = new Map([...last.list].filter(([path]) => !isSaved(path) && !isAround(path)));
      return () => Promise.resolve();
    }
    this.noteTaken(
      last.turnId,
      touched.flatMap(([path, before]) => this.ignoredLoss(path, before) ?? []),
    );
    return async () => {
      const copies: [string, Version][] = [];
      for (const [path] of touched) copies.push([path, await checkout.ignored.copy(path)]);
      last.list = new Map([...new Map([...last.list, ...copies])].filter(([, version]) => version.is !== 'absent'));
      const list = await checkout.ignored.store(last.list);
      if (journal.losses.ignoredLists.has(last.turnId)) journal.add({ is: 'ignored', turnId: last.turnId, list });
    };
  }

  /** Says in the chat what a turn has destroyed. It can be asked again, for what has come later. */
  async judge(turnId: string, hasRunCommands: boolean): Promise<void> {
    const { journal, checkout } = this;
    const { losses } = journal;
    const ignored = await this.ignoredLosses(turnId, hasRunCommands);
    const { lost, stashed } = await new LostWork(checkout, journal).discardedIn(turnId);
    // A file can lose several versions, but is ignored as a whole.
    const keyOf = ({ path, before, isIgnored }: Loss): string =>
      before.is === 'present' && !isIgnored ? `${before.hash} ${path}` : path;
    const named = new Set(losses.lost.get(turnId)?.map(keyOf));
    const files = [...lost, ...ignored].filter((loss) => !named.has(keyOf(loss)) && named.add(keyOf(loss)));
    if (files.length > 0 || losses.ignoredLists.has(turnId) || losses.taken.has(turnId))
      journal.add({ is: 'lost', turnId, files });
    if (JSON.stringify(stashed) !== JSON.stringify(losses.stashed)) journal.add({ is: 'stashed', files: stashed });
    showLosses(this.timeline, journal, checkout.blobs, [turnId]);
  }

  /** Without a command, all that the turn can have changed is what its edits have named. */
  private async ignoredLosses(turnId: string, hasRunCommands: boolean): Promise<Loss[]> {
    const { ignoredLists, taken } = this.journal.losses;
    const [own, stored] = [this.last?.turnId === turnId ? this.last : undefined, ignoredLists.get(turnId)];
    const list = own?.list ?? (stored ? await loadIgnoredList(this.checkout.blobs, stored) : []);
    const all: Pick<Taken, 'path' | 'before' | 'after'>[] = [
      ...(taken.get(turnId) ?? []).filter(({ isIgnored }) => isIgnored),
      ...[...list].map(([path, before]) => ({ path, before })),
    ];
    const losses: Loss[] = [];
    await inSlices(all, ({ path, before, after }) => {
      const loss = hasRunCommands || own?.edited.has(path) ? this.ignoredLoss(path, before) : undefined;
      // After a window has gone, what is there may be the user's later work, so it is not replaced unasked.
      const isDoubtful = !own && loss?.after.is === 'present';
      if (loss) losses.push({ ...loss, after: after ?? (isDoubtful ? uncaptured('noSnapshot') : loss.after) });
    });
    own?.edited.clear();
    return losses;
  }

  private ignoredLoss(path: string, before: Version): Loss | undefined {
    const after = this.checkout.ignored.changeOf(path, before);
    // What is known of a folder is of no more use.
    const versions = after && (path.endsWith('/') ? { before: uncaptured('ignored'), after } : { before, after });
    return versions && { path, ...versions, afterId: this.journal.nextId - 1, isIgnored: true };
  }

  private noteTaken(turnId: string, files: Omit<Taken, 'afterId'>[]): void {
    const afterId = this.journal.nextId - 1;
    if (files.length > 0) this.journal.add({ is: 'taken', turnId, files: files.map((file) => ({ ...file, afterId })) });
  }
}
