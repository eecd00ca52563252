// All that the core needs of the editor, and of the machine that it runs on.
import type { Event } from '../base/emitter';
import type { Log } from '../base/log';
import type { Environment, Machine } from '../files/executables';
import type { TextFiles } from '../files/text-files';
import type { Mention } from '../model/page/actions';
import type { Pause } from '../model/text/pause';
import type { Attachment } from '../model/transcript/entries';
import type { Language } from './language';

/** The settings that choose what runs. */
export const LAUNCH_SETTINGS = ['cliPath', 'cliArgs', 'endpoint', 'insecureTls', 'env', 'agents'] as const;

export interface Ports {
  /** This extension's. */
  version: string;
  /** Gets its lines masked. */
  log: Log;
  /** The folder for chats and snapshots, which all windows share. */
  storage: string;
  machine: () => Machine;
  settings: Settings;
  workspace: Workspace;
  files: TextFiles;
  /** Bytes as text, without the cost of opening a document. */
  decode: (bytes: Uint8Array) => PromiseLike<string>;
  unsaved: UnsavedFiles;
  language: Language;
  context: EditorContext;
  agentSecrets: () => Promise<AgentSecret[]>;
  runInTerminal: TerminalRunner;
}

/** Each is read when it is needed, so that a change applies at once. */
export interface Settings {
  /** The values of `LAUNCH_SETTINGS`, unchecked. */
  launch: () => unknown;
  /** Undefined for the built-in one. */
  defaultAgent: () => string | undefined;
  /** Zero means never. */
  idleMs: () => number;
  offersTools: () => boolean;
  copiesIgnoredFiles: () => boolean;
  /** As the user wrote it. */
  worktreeRoot: () => string;
  /** Where the editor finds git, or has been told that it is. */
  gitPaths: () => string[];
}

export interface Workspace {
  /** Tells this window's open chats from those of other workspaces. */
  id: string;
  /** Those that are open, and so are trusted. */
  folders: () => string[];
  currentFolder: () => string | null;
  /** Saves a folder's dirty files, and returns the names of those that would not save. */
  saveFiles: (folder: string) => Promise<string[]>;
}

/** The editor's side of a file. */
export interface UnsavedFiles {
  /** What saving would write; undefined if there is nothing to save. */
  read(path: string): Promise<Buffer | undefined>;
  /** False if that failed, or would damage the file. */
  save(path: string): Promise<boolean>;
}

/** What `@` can reach only through the editor. */
export interface EditorContext {
  /** Which files Go to File leaves out. */
  searchRulesFor(folder: string): { excludes: string[]; usesIgnoreFiles: boolean };
  /** Without ignore files. The paths are absolute. */
  allFilesIn(folder: string): Promise<string[]>;
  /** A file has been created, or those rules have changed. */
  onFilesChange: Event<void>;
  symbols(folder: string, text: string): Promise<Mention[]>;
  symbolAttachment(path: string, name: string, line: number): Promise<Attachment>;
  /** That of the active terminal. Fails with the reason why there is none. */
  lastCommand(): Promise<Attachment>;
  /** Fails with the reason if the debugger is not paused. */
  pause(): Promise<Pause>;
}

export interface AgentSecret {
  agent: string;
  variable: string;
  value: string;
}

/** Runs a command where the user can type into it, and resolves with its exit code. */
export type TerminalRunner = (
  command: { command: string; args: string[]; env: Environment },
  cwd: string,
  cancelled?: AbortSignal,
) => Promise<number | undefined>;
