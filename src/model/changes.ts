// The words in which the core and the editor speak of a chat's changes to files.

/** `mixed` is an edit of the agent's while somebody else wrote too, and `unknown` may be anybody's. */
export type Author = 'edit' | 'command' | 'mixed' | 'unknown';

/** `edit`, `other`, or the id of the call that ran a command. Each is listed, kept and undone by itself. */
export type Source = string;
export const EDITS: Source = 'edit';
export const OTHER: Source = 'other';

/** A file's changes: those of some sources, or else all. */
export interface Selected {
  path: string;
  sources?: readonly Source[];
}

/** Why a file was left as it is. A conflict's `line` counts from 0. */
export interface Refusal {
  path: string;
  reason: string;
  conflict?: { line?: number };
}

export interface Outcome {
  done: string[];
  refused: Refusal[];
  /** What to redo, if anything changed. */
  undoId?: string;
  /** The files whose undone work git's index still has. */
  stillStaged?: string[];
}

export type Progress = (share: number) => void;

/** A file that has lost work, and goes back whole. One that `isNewer` has changed again since. */
export interface LostRow {
  path: string;
  isIgnored: boolean;
  isDeleted: boolean;
  isNewer: boolean;
}

/** Of a turn's card of losses: one file, or else one of its two groups. */
export interface Wanted {
  id: string;
  rowId?: string;
  isIgnored?: boolean;
}
