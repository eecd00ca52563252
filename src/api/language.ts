import type { Problem } from '../model/transcript/problems';

/** Lines count from 1, and paths are absolute. `text` is the line, or what the symbol is. */
export interface Place {
  path: string;
  line: number;
  text: string;
}

export interface Checked {
  problems: Problem[];
  /** The files for which no checker answered, or which it sees with unsaved text. */
  unchecked: string[];
}

/** Files that have not changed themselves. What a checker said of them before `since` no longer holds. */
export interface Affected {
  dependents: ReadonlySet<string>;
  since: number;
}

/** What the editor's language servers know. */
export interface Language {
  /** The errors and warnings that are known now. */
  problems(): Problem[];
  openFiles(): string[];
  /** Those of them that a checker has looked at. */
  watchedFiles(): string[];
  /** The uses of what some files declare. Of `isTouched` ones, the declaration takes in one of the given lines. */
  usesOf(files: { path: string; lines: number[] }[]): Promise<{ path: string; line: number; isTouched: boolean }[]>;
  /** Has files checked as they are now, open or not. The problems are all that are then known, of any file. */
  check(paths: string[], affected?: Affected): Promise<Checked>;
  symbols(query: string): Promise<Place[]>;
  /** Fails if the line has no such word. Only the first `limit` places in the folder need have their text. */
  find(
    what: 'definition' | 'references',
    at: { path: string; line: number; symbol: string },
    wanted: { folder: string; limit: number },
  ): Promise<Place[]>;
}
