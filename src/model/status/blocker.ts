import type { Action } from '../page/actions';

/** A button that leads past a blocker. */
export interface Way {
  label: string;
  action: Action;
}

export interface SignInBlocker {
  kind: 'signIn';
  title: string;
  text?: string;
  /** Why the last try failed. */
  reason?: string;
  /** The likeliest first. */
  ways: Way[];
}

/** Something that the user must settle before the agent can work. */
export type Blocker =
  | { kind: 'noFolder' }
  /** The stored record of the chat's folder is damaged. */
  | { kind: 'folderUnknown' }
  | { kind: 'folderNotOpen'; folder: string }
  | { kind: 'worktreeGone' }
  /** `unusable` says what is wrong with each file that was found. With `isSet`, only `cursorAcp.cliPath` was tried. */
  | { kind: 'cliMissing'; searched: string[]; unusable: string[]; isSet: boolean }
  | { kind: 'endpoint'; endpoint: string }
  | {
      kind: 'projectRules';
      rules: string[];
      denies: string[];
      /** The files that hold the rules. */
      paths: string[];
      broken?: { path: string; line: number; message: string };
    }
  | { kind: 'loadFailed'; reason: string }
  /** `mode` is the name of the chat's mode, and `fallback` that of the one in which the agent came up. */
  | { kind: 'modeUnavailable'; mode: string; fallback?: string }
  | SignInBlocker;
