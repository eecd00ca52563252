// Whether a hunk of the chat's can be taken out of a state of its file, and what that would change.
import { isEnded, startsWithMark } from '../lines';
import type { LineId, Selection } from './selection';
import { hasLines } from './text';
import type { Hunk, Weave } from './weave';

/** What git holds of a file. */
export interface Committed {
  now: Selection;
  /** As it was when a record was made, if a commit has changed it since. */
  then?: Selection;
  /** Lines from this one on are known only from commits. */
  firstOwn: LineId;
  /** Whether HEAD has a line, if its text tells: the file has had it only once. */
  hasText(id: LineId): boolean | undefined;
  /** Somebody else's lines that no commit ever had can still be brought back. */
  restores: boolean;
}

export interface HunkState {
  /** Without what is committed. */
  hunk: Hunk;
  /** Its lines, and those that have taken their place. */
  extent: LineId[];
  obstacle?: 'edit' | 'commit';
}

/** Undefined if there is nothing to take out: the hunk has been committed, put away by git or taken back by hand. */
export function hunkStateOf(weave: Weave, state: Selection, given: Hunk, git?: Committed): HunkState | undefined {
  const { hunk, isMixed } = git?.then
    ? uncommittedPart(weave, state, given, git, git.then)
    : { hunk: given, isMixed: false };
  if (!hunk) return undefined;
  const extent = [...hunk.removed, ...weave.withSuccessors(hunk.added, state)];
  if (isIntact(weave, state, hunk, hunk === given ? undefined : git?.now))
    return { hunk, extent, obstacle: isMixed ? 'commit' : undefined };

  const isRestored = (id: LineId): boolean => state.has(id) || weave.removedBy[id] !== given;
  const isReplaced = extent.slice(hunk.removed.length).some(state.has);
  const hasFile = state.kind !== undefined || hunk.from === undefined;
  const isTakenBack = !isReplaced && hunk.removed.every(isRestored) && hasFile;
  const isAsCommitted =
    git &&
    !hunk.added.some(state.has) &&
    state.kind === git.now.kind &&
    weave.around(extent, (id) => state.has(id) && git.now.has(id)).every((id) => state.has(id) === git.now.has(id));
  if (isTakenBack || isAsCommitted) return undefined;
  return { hunk, extent, obstacle: hunk === given ? 'edit' : 'commit' };
}

/** Undoing the rest gives HEAD's lines there. `isMixed` says that those cannot be told from somebody else's. */
function uncommittedPart(
  weave: Weave,
  state: Selection,
  hunk: Hunk,
  git: Committed,
  then: Selection,
): { hunk?: Hunk; isMixed?: boolean } {
  const { now, firstOwn } = git;
  const near = weave.around([...hunk.removed, ...hunk.added], (id) => state.has(id) && now.has(id));
  const telling = [...hunk.removed, ...hunk.added].filter((id) => git.hasText(id) !== undefined);
  const isPending = (id: LineId): boolean =>
    weave.addedBy[id] === hunk ? state.has(id) && !git.hasText(id) : !state.has(id) && !!git.hasText(id);
  const isAsCommitted =
    (telling.length > 0 && !telling.some(isPending)) ||
    (near.length > 0 && near.every((id) => state.has(id) === now.has(id)));
  const wasNeverCommitted = (id: LineId): boolean => !then.has(id) && !weave.addedBy[id]?.record;
  if (isAsCommitted && !(git.restores && hunk.removed.some(wasNeverCommitted))) return {};

  const isInHead = ({ added }: Hunk): boolean => weave.withSuccessors(added, now).some(now.has);
  // After a reset, HEAD lacks a line of the chat's because it is older than that.
  const isOlderThan = (adder?: Hunk): boolean =>
    !!adder?.record && !isInHead(adder) && adder.removed.every((id) => now.has(id) || isOlderThan(weave.addedBy[id]));
  const adders = new Set(hunk.removed.flatMap((id) => (then.has(id) && !now.has(id) ? [weave.addedBy[id]] : [])));
  const onlyInHead = near.filter((id) => id >= firstOwn && now.has(id) && !then.has(id));
  const hasOtherKind = then.kind !== now.kind && hunk.from !== hunk.to && hunk.from !== now.kind;
  if (!isInHead(hunk) && [...adders].every(isOlderThan) && onlyInHead.length === 0 && !hasOtherKind) return { hunk };

  // A line that the chat has removed again is the later hunk's business.
  const added = hunk.added.filter((id) => !now.has(id) && (state.has(id) || !weave.removedBy[id]?.record));
  if (hunk.added.length > 0 && !added.some(state.has)) return {};
  // Unless somebody else has had the file, such lines are from a state in the middle of the chat's step.
  const isUndisturbed = added.length > 0 && weave.isUndisturbedSince(hunk.record);
  const own = new Set([...hunk.removed, ...added, ...(isUndisturbed ? onlyInHead : [])]);
  const removed = near.filter((id) => now.has(id) && !state.has(id) && own.has(id));
  if (added.length + removed.length === 0) return {};
  const isOthers = (id: LineId): boolean =>
    !own.has(id) && !(state.has(id) ? weave.addedBy : weave.removedBy)[id]?.record;
  const isMixed = near.some((id) => state.has(id) !== now.has(id) && isOthers(id));
  return { hunk: { ...hunk, added, removed, from: now.kind }, isMixed };
}

/** Nobody has changed its lines, written among them, or replaced the place where it removed some. */
function isIntact(weave: Weave, state: Selection, hunk: Hunk, committed?: Selection): boolean {
  const { record, added, removed, neighbours, from, to } = hunk;
  const isRemovedAgain = (id: LineId): boolean => (weave.removedBy[id]?.record ?? record) !== record;
  if (state.kind !== to || !added.every(state.has) || removed.some(state.has) || removed.some(isRemovedAgain))
    return false;
  if (from !== undefined && from !== to) return state.size === added.length;
  const among = weave.linesIn(weave.spanOf(added)).filter((id) => state.has(id) && !committed?.has(id));
  if (among.length > added.length) return false;
  if (added.length === 0 && neighbours.every((id) => id !== undefined && !state.has(id))) return false;
  if (!hasLines(to) || removed.length === 0) return true;

  // Only the last line may lack its ending, and only the first may have a byte order mark.
  const own = new Set(added);
  const isEdge = (id: LineId): boolean => state.has(id) && !own.has(id);
  const { start, end } = weave.spanOf(weave.around(removed, isEdge));
  const [above, first, last, below] = [weave.order[start - 1], removed[0], removed.at(-1), weave.order[end]].map(
    (id) => (id === undefined ? undefined : weave.texts[id]),
  );
  return canFollow(above, first) && canFollow(last, below);
}

export function canFollow(line: string | undefined, next: string | undefined): boolean {
  return line === undefined || next === undefined || (isEnded(line) && !startsWithMark(next));
}
