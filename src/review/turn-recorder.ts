import { lstat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import pMap from 'p-map';
import { inSlices } from '../base/time-slices';
import { isUncaptured, readContent } from '../checkout/disk';
import type { Snapshot } from '../checkout/snapshot';
import type { FolderSnapshots } from '../checkout/snapshots';
import { gapOf, isSameVersion, uncaptured, type Version } from '../checkout/version';
import { nameIn, resolveLinks } from '../files/paths';
import type { FileDiff, ToolEntry } from '../model/entries';
import { isExplainedBy } from './attribution';
import { counted, type Change, type Ledger, type Origin, type Step } from './ledger';

const RECORDED_AT_ONCE = 16;

/**
 * Finds what one turn changes. The agent's reports say which files are its work; the bytes come from the snapshot that
 * was taken before the turn, and from the disk.
 */
export class TurnRecorder {
  /** By file, then by tool call. */
  private readonly reports = new Map<string, Map<string, FileDiff[]>>();
  private readonly writtenByOthers = new Set<string>();
  /** Each reported file as the agent's last edit left it. */
  private readonly leftByAgent = new Map<string, Version>();
  private readonly final = new Set<string>();
  private readonly changes: Map<string, Change>;

  constructor(
    readonly snapshots: FolderSnapshots,
    private readonly ledger: Ledger,
    readonly step: Step,
    private readonly baseline: Snapshot | undefined,
  ) {
    this.changes = new Map(step.changes.map((change) => [change.path, change]));
  }

  /** Returns the files that a finished call says it has changed. */
  async takeReport({ id, toolKind, diffs, locations }: ToolEntry): Promise<string[]> {
    const edits = ['edit', 'delete', 'move'].includes(toolKind) && diffs.length === 0;
    const names = new Set<string>();
    for (const { path } of edits ? locations : diffs) {
      const own = diffs.filter((diff) => diff.path === path);
      const name = await this.nameOf(path, toolKind === 'delete');
      this.reports.set(name, (this.reports.get(name) ?? new Map<string, FileDiff[]>()).set(id, own));
      names.add(name);
    }
    return [...names];
  }

  async noteWriteByOther(path: string): Promise<void> {
    this.writtenByOthers.add(await this.nameOf(path, false));
  }

  /** Looks at some files only, which is quick. */
  async check(names: string[]): Promise<void> {
    for (const name of names) {
      this.leftByAgent.delete(name);
      await this.record(name);
      const { after } = this.changes.get(name) ?? {};
      if (after && after.is !== 'uncaptured') this.leftByAgent.set(name, after);
    }
    this.publish();
  }

  /** For a turn that was cut off: where all of the agent's edits are on record, what came later is the user's. */
  trustRecord(): void {
    for (const { path, toolIds } of this.changes.values()) {
      if (toolIds.length > 0 && toolIds.length >= (this.reports.get(path)?.size ?? 0)) this.final.add(path);
    }
  }

  /** Looks at the whole folder. If that fails, the files that are known to have changed are still brought up to date. */
  async scan(): Promise<void> {
    const { baseline } = this;
    const names = new Set([...this.reports.keys(), ...this.changes.keys()]);
    let now: Snapshot | undefined;
    try {
      now = baseline && (await this.snapshots.take());
      if (baseline && now) await this.addDifferences(baseline, now, names);
    } finally {
      const open = [...names].filter((name) => !this.final.has(name));
      await pMap(open, (name) => this.record(name, now), { concurrency: RECORDED_AT_ONCE });
      this.publish();
    }
  }

  private async addDifferences(baseline: Snapshot, now: Snapshot, names: Set<string>): Promise<void> {
    await inSlices(baseline.files.keys(), (name) => now.files.has(name) || names.add(name));
    await inSlices(now.files, ([name, { version, changedAt }]) => {
      const before = baseline.versionOf(name);
      // A file that was ignored and no longer is has not changed by that alone.
      const merelyUncovered =
        !baseline.files.has(name) && before.is === 'uncaptured' && changedAt < (this.step.running?.since ?? 0);
      if (!merelyUncovered && !isSameVersion(before, version)) names.add(name);
    });
  }

  private async record(path: string, now?: Snapshot): Promise<void> {
    const { blobs } = this.snapshots;
    const was = isAbsolute(path) ? uncaptured('outside') : (this.baseline?.versionOf(path) ?? uncaptured('noSnapshot'));
    const before = was.is === 'absent' && (await this.cameFromElsewhere(path)) ? uncaptured('moved') : was;
    const after = await this.versionNow(path, was, now);
    const known = this.changes.get(path);
    if (!known && isSameVersion(before, after)) return;
    const report = this.reports.get(path);
    const diffs = [...(report?.values() ?? [])].flat();
    const sum = (count: 'added' | 'removed'): number => diffs.reduce((total, diff) => total + diff[count], 0);
    const origin = report ? await this.originOf(path, diffs, before, after) : 'other';
    if (known?.origin === origin && isSameVersion(known.after, after)) return;

    const toolIds = [...(report?.keys() ?? [])];
    const change = await counted(
      { path, before, after, origin, added: sum('added'), removed: sum('removed'), toolIds },
      blobs,
    );
    if (isSameVersion(before, after)) this.changes.delete(path);
    else this.changes.set(path, change);
    // A file without a copy that the user has already kept comes back only for a further edit.
    const isNews = !known || !gapOf(change) || this.ledger.pending.has(path) || known.toolIds.length < toolIds.length;
    if (isNews) await this.ledger.accumulate({ ...change, before: known?.after ?? before }, this.step, blobs, !known);
  }

  /** A file that is new here, yet older than the turn and none that has a copy: an ignored one, say. */
  private async cameFromElsewhere(path: string): Promise<boolean> {
    const stats = await lstat(join(this.snapshots.folder, path)).catch(() => undefined);
    if (!stats || stats.isDirectory()) return false;
    const isOld = (stats.birthtimeMs || stats.mtimeMs) < (this.step.running?.since ?? 0);
    return isOld && !this.baseline?.hasCopyOf(stats.ino);
  }

  private async versionNow(path: string, before: Version, now: Snapshot | undefined): Promise<Version> {
    if (before.is === 'uncaptured' && before.stamp === undefined) return before;
    const listed = now?.files.get(path)?.version;
    if (listed) return listed;
    const found = await readContent(join(this.snapshots.folder, path));
    if (found && now && before.is === 'absent') return uncaptured('ignored');
    return isUncaptured(found) ? found : this.snapshots.blobs.store(found);
  }

  private async originOf(path: string, diffs: FileDiff[], before: Version, after: Version): Promise<Origin> {
    const left = this.leftByAgent.get(path);
    if (this.writtenByOthers.has(path) || (left && !isSameVersion(left, after))) return 'mixed';
    const { blobs } = this.snapshots;
    const contents = await Promise.all([blobs.load(before), blobs.load(after)]).catch(() => undefined);
    return !contents || isExplainedBy(diffs, ...contents) ? 'agent' : 'mixed';
  }

  /** An edit goes through a symbolic link to its target; a deletion takes the link itself. */
  private async nameOf(path: string, isDeletion: boolean): Promise<string> {
    const absolute = resolve(this.snapshots.folder, path);
    const real = isDeletion
      ? join(await resolveLinks(dirname(absolute)), basename(absolute))
      : await resolveLinks(absolute);
    return nameIn(await resolveLinks(this.snapshots.folder), real);
  }

  private publish(): void {
    this.step.changes = [...this.changes.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    this.ledger.changed.fire();
  }
}
