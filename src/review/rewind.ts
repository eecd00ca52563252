import { isSameVersion } from '../checkout/version';
import { joinOrigins, type Change, type Origin, type Step } from './ledger';

export interface RewoundFile {
  path: string;
  origin: Origin;
  /** Oldest first. Between two of them lie edits that were made outside any turn, and stay. */
  changes: Change[];
}

/**
 * The files that the turns since step `from` changed, each with all that has happened to it. An undo that also reached
 * earlier work counts as the user's own edit, so that a rewind does not bring that work back.
 */
export function filesToRewind(steps: Step[], from: number): RewoundFile[] {
  const files = new Map<string, RewoundFile>();
  for (const { kind, changes } of steps.slice(from)) {
    for (const change of changes.filter(({ firstStep = from }) => firstStep >= from)) {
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
