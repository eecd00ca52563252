// What a chat has changed, and the ways to keep it, undo it and stage it.
import * as z from 'zod';
import type { Span } from '../base/diff/differences';
import type { Event } from '../base/emitter';
import type { Author, LostRow, Outcome, Progress, Refusal, Selected, Source, Wanted } from '../model/changes';
import type { ReviewComment } from '../model/status/status';
import type { Chat } from './conversation';

export interface Review {
  /** What awaits review in a chat has changed. */
  readonly onChange: Event<Chat>;
  changesOf(chat: Chat): Changes;
  /** Whether the chat has ever changed a file, has an undo to take back, and has work that no commit holds. */
  historyOf(chat: Chat): { hasWritten: boolean; canRedo: boolean; canCommit: boolean };
  /** The name under which a file awaits review, however its path is spelled. */
  changedNameOf(chat: Chat, file: string): string | undefined;
  /** Looks at the disk and at git again, once no Keep or Undo is under way. */
  refresh(chat: Chat): Promise<void>;
  hunksOf(chat: Chat, path: string): Promise<Hunk[]>;
  /** Of all that awaits review, or of one turn. */
  diffOf(chat: Chat, turnId?: string): Promise<DiffRow[]>;
  read(chat: Chat, side: Side): Promise<Buffer>;

  keep(chat: Chat, target: Selected[] | OneHunk): Promise<void>;
  /** Of several files, none changes unless all can or the user agrees to a part. Undefined if they do not. */
  undo(chat: Chat, target: Selected[] | OneHunk, user: UndoingUser): Promise<Outcome | undefined>;
  redo(chat: Chat, undoId: string | undefined, onProgress: Progress): Promise<Outcome>;
  /** The messages that a rewind can go back to, the latest first. */
  rewindTargetsOf(chat: Chat): { id: string; label: string }[];
  rewind(chat: Chat, request: RewindRequest, user: RewindingUser): Promise<Outcome | undefined>;
  /** `mayReplace` is asked about files that have changed again, and gives those that may go. */
  restore(chat: Chat, wanted: Wanted, user: RestoringUser): Promise<Outcome | undefined>;
  /** `takesCommands` is asked if the agent's commands have changed files too. */
  stage(chat: Chat, user: StagingUser): Promise<Pick<Outcome, 'done' | 'refused'> | undefined>;
  /** Has an agent describe what is staged. Resolves to undefined if it is stopped. */
  writeCommitMessage(place: { repository: string; agentName: string }, stop: AbortSignal): Promise<string | undefined>;

  comment(chat: Chat, change: CommentChange): void;
  /** Tells review what the user does to files in the editor. */
  noteUserEvent(event: UserEvent): Promise<void>;
}

export interface Changes {
  files: ReadonlyMap<string, ChangedFile>;
  /** The commands that have changed one of them, in the order in which they ran. */
  commands: { source: Source; label: string }[];
}

export interface FileSummary {
  path: string;
  /** Where it was moved from. */
  from?: string;
  kind: 'created' | 'deleted' | 'modified';
  /** What has changed, if it is no line. */
  only?: 'mode' | 'name';
  /** Before and after, if they differ. Null is one that only the editor knows. */
  encodings?: [string | null, string | null];
  added: number;
  removed: number;
  /** Why it has no copy, and so cannot be undone. */
  whyNoCopy?: string;
}

/** What one source did to a file. */
export interface Share extends FileSummary {
  source: Source;
  author: Author;
  /** That of a command. */
  label?: string;
}

export interface ChangedFile extends FileSummary {
  shares: Share[];
  toolIds: string[];
}

export interface Hunk {
  id: string;
  live: Span;
  /** What stood there. */
  removed: Buffer;
  removedLines: number;
  conflict: boolean;
}

export interface OneHunk {
  path: string;
  hunkId: string;
}

/** A stored copy, a pending file without its change or what one hunk took out of it, a file without a turn's work, or the agent's own diffs. */
export const sideSchema = z.object({
  hash: z
    .string()
    .regex(/^[\da-f]+$/)
    .optional(),
  pending: z.string().optional(),
  hunk: z.string().optional(),
  turn: z.string().optional(),
  toolIds: z.array(z.string()).optional(),
  path: z.string().optional(),
});
export type Side = z.infer<typeof sideSchema>;

export interface DiffRow {
  path: string;
  from: string;
  toolIds: string[];
  hasCopy: boolean;
  hasLines: boolean;
  before?: Side;
  after?: Side | 'live';
}

/** Shows that a step is under way, if it takes long. */
export type Waiting = <T>(step: 'looking' | 'writing', task: (onProgress: Progress) => Promise<T>) => Promise<T>;

export interface UndoingUser {
  wait: Waiting;
  agreesToPart(refused: Refusal[], fileCount: number): Promise<boolean>;
}

export interface RewindRequest {
  promptId: string;
  files: boolean;
  /** The agent goes on in a new session, which is told only what came before the message. */
  conversation: boolean;
  /** Its edit in the composer is sent in its place. Otherwise the message goes back to the composer. */
  resends?: boolean;
}

export interface RewindPreview {
  files: ChangedFile[];
  lost: LostRow[];
  refused: Refusal[];
  /** The files whose edits go back only together with other changes. */
  entangled: Refusal[];
  /** Another commit is checked out than when the message was sent. */
  headMoved: boolean;
}

export interface RewindingUser extends UndoingUser {
  choose(preview: RewindPreview): Promise<{ files: Selected[]; lost: LostRow[] } | undefined>;
}

export interface RestoringUser {
  wait: Waiting;
  mayReplace(newer: string[]): Promise<string[] | undefined>;
}

export interface StagingUser {
  wait: Waiting;
  takesCommands(paths: string[]): Promise<boolean | undefined>;
}

/** `whole` is the text of the document that it was made in. */
type CommentChange =
  | { type: 'add'; comment: Pick<ReviewComment, 'path' | 'oldSide' | 'line' | 'last' | 'text'>; whole: string }
  /** Without a text, it only chooses the comment to be sent. */
  | { type: 'edit'; id: string; text?: string }
  | { type: 'remove' | 'dismiss'; id: string };

/** Paths are absolute. A write is a save, a creation, a rename or a deletion. */
export type UserEvent =
  | { type: 'willWrite' | 'wrote' | 'saved'; paths: string[] }
  | { type: 'renamed'; moves: { from: string; to: string }[] }
  | { type: 'typed'; path: string; text: string };
