// Chats that work in a folder of their own, and the ways to take their work.
import * as z from 'zod';
import type { Event } from '../base/emitter';
import type { Comparison } from '../model/attempts';
import type { Refusal } from '../model/changes';
import type { Chat } from './conversation';

export interface Worktrees {
  /** One was applied, set up again, made into a branch or removed. */
  readonly onChange: Event<void>;
  /** The newest first. */
  list(): Promise<Worktree[]>;
  of(chat: Chat | undefined): Promise<Worktree | undefined>;
  /** One whose chats have all been deleted gets a new one. */
  chatOf(worktree: Worktree): Promise<Chat>;

  /** With the agent and options of another chat, and in its project. */
  create(like: Chat, setUpUser: SetUpUser): Promise<Chat>;
  /** Gives the draft of a chat that has not begun a worktree without the user's uncommitted work. */
  restartFromHead(chat: Chat, setUpUser: SetUpUser): Promise<Chat>;
  /** Resolves to how it ended, or to undefined if there is no set-up. */
  setUpAgain(worktree: Worktree, setUpUser: SetUpUser): Promise<string | undefined>;
  /** For a chat's draft. `offerId` names the part of the editor that was shown beside it. */
  prepareAttempts(source: Chat, offerId: string | undefined): Promise<AttemptsOffer>;
  compare(group: string): Promise<Comparison>;

  /** Against its start, or against another. */
  diffOf(worktree: Worktree, against?: Worktree): Promise<{ path: string; before?: TreeSide; after?: TreeSide }[]>;
  read(side: TreeSide): Promise<Buffer | undefined>;
  /** With `again`, of all the work that the project lacks, and not only of what is new since the last Apply. */
  previewApply(worktree: Worktree, again: boolean): Promise<ApplyPreview>;
  prepareBranch(worktree: Worktree): Promise<BranchDraft>;
  removalCostOf(worktree: Worktree): Promise<RemovalCost>;
  /** In bytes. */
  sizeOf(worktree: Worktree, stop: AbortSignal): Promise<number>;
  /** `shown` is what the user agreed to lose. Its chats are closed, and stay in the history. */
  remove(worktree: Worktree, shown: RemovalCost): Promise<void>;
}

export interface Worktree {
  /** The name of its top folder. */
  id: string;
  path: string;
  /** Where its agent works. */
  folder: string;
  projectRoot: string;
  /** The title of its chat. */
  label: string;
  hasChat: boolean;
  createdAt: string;
  attempt?: { group: string; label: string };
  state: 'usable' | 'projectNotOpen' | 'unfinished' | 'gone';
}

/** The user's part while worktrees are made or set up. */
export interface SetUpUser {
  /** It leaves nothing behind, except that a single worktree outlasts a set-up that has begun. */
  stop: AbortSignal;
  allows(setUp: ShownSetUp): Promise<boolean>;
  onOutput: (text: string) => void;
}

export interface ShownSetUp {
  commands: string[];
  script?: { name: string; path: string; text: string };
  /** Set if the project has none of its own, and it was guessed from these. */
  lockFiles?: string[];
  warning?: string;
}

/** An agent, with a model if it is the chat's own. */
export interface Candidate {
  label: string;
  agentName: string;
  model?: string;
}

export interface AttemptsOffer {
  models: Candidate[];
  agents: Candidate[];
  /** What the user should know before choosing. */
  note?: string;
  hasUncommittedWork: boolean;
  /** Resolves to their group. */
  start(candidates: Candidate[], fromHead: boolean, setUpUser: SetUpUser): Promise<string>;
}

export const treeSideSchema = z.object({ folder: z.string(), path: z.string(), id: z.string().regex(/^[\da-f]+$/) });
export type TreeSide = z.infer<typeof treeSideSchema>;

/** A file's row in a list of what will happen. */
export interface NamedFile {
  path: string;
  reason?: string;
}

/** `result` is what Apply would make of it, with markers where it can have them. */
export interface IncomingFile extends NamedFile {
  isInProject: boolean;
  result?: Buffer;
}

export type ConflictWay = 'skip' | 'mark' | 'overwrite';

export interface ApplyPreview {
  clean: IncomingFile[];
  conflicts: IncomingFile[];
  canMark: boolean;
  left: Refusal[];
  ignored: string[];
  /** What earlier Applies brought, and has been undone or changed in the project since. */
  takenBack: string[];
  /** It lacks the commit that it started from, so applying may take out committed work. */
  hasLeftBase: boolean;
  /** The labels of the other attempts at its message whose work is in the project. */
  rivals: string[];
  undoRivals(): Promise<void>;
  /** Resolves to the chat that has the change to review, if anything was written. */
  apply(way: ConflictWay): Promise<Chat | undefined>;
}

export interface BranchDraft {
  /** The message, if the agent writes none. */
  subject: string;
  /** Resolves to undefined if it is stopped. */
  draftMessage(stop: AbortSignal): Promise<string | undefined>;
  /** The commit that it will follow. */
  parent: string;
  hasLeftBase: boolean;
  /** The files with uncommitted work of the user's, and those of them that the chat's work builds on. */
  own: string[];
  needed: string[];
  left: Refusal[];
  ignored: string[];
  faultOfName(name: string): Promise<string | undefined>;
  filesWith(own: string[]): Promise<NamedFile[]>;
  create(request: { name: string; message: string; own: string[] }): Promise<void>;
}

/** What removing a worktree would cost. */
export interface RemovalCost {
  /** The files with changes that the project lacks, and the repositories inside. */
  unapplied: string[];
  /** Those of them that neither Apply nor a branch can take. */
  stranded: string[];
  /** Those that were applied, and have been undone or changed in the project since. */
  takenBack: string[];
  /** What is new there and ignored, such as the output of a build. */
  ignored: string[];
  commits: number;
  /** A branch that was made of it as it is now. */
  branch?: string;
  /** Its files as they were looked at. */
  tree?: string;
  isWorking: boolean;
  /** Why the rest is not known. */
  problem?: string;
}
