import { joinOrigins, type Change, type Origin, type Step } from './ledger';
import { isSameVersion } from './version';

export interface RewoundFile {
  path: string;
  origin: Origin;
  /** Oldest first. Between two of them lie edits that were made outside any turn, and stay. */
  changes: Change[];
}

/** The files that the turns among `steps` changed, each with all that has happened to it, undos included. */
export function filesToRewind(steps: Step[]): RewoundFile[] {
  const files = new Map<string, RewoundFile>();
  for (const { kind, changes } of steps) {
    for (const change of changes) {
      const { path, origin } = change;
      const file = files.get(path);
      if (!file) {
        if (kind === 'turn') files.set(path, { path, origin, changes: [change] });
        continue;
      }
      if (kind === 'turn') file.origin = joinOrigins(file.origin, origin);
      const last = file.changes.at(-1);
      if (last && isSameVersion(last.after, change.before))
        file.changes.splice(-1, 1, { ...change, before: last.before });
      else file.changes.push(change);
    }
  }
  return [...files.values()]
    .map((file) => ({ ...file, changes: file.changes.filter(({ before, after }) => !isSameVersion(before, after)) }))
    .filter(({ changes }) => changes.length > 0);
}
