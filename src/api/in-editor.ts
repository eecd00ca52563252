// What the user does at the code itself: edit in place, ask who wrote a line, get a second opinion, commit.
import type { Refusal } from '../model/changes';
import type { Attachment } from '../model/transcript/entries';
import type { Chat } from './conversation';
import type { StagingUser } from './review';
import type { Candidate } from './worktrees';

export interface InEditor {
  /** A chat aside for edits in a file, whose agent starts at once. Close it if the user backs out. */
  beginEdit(file: string): Chat;
  edit(chat: Chat, request: EditRequest): Promise<EditResult>;
  /** `line` counts from 0. Undefined if no chat wrote it as it is now. */
  authorOf(file: string, line: number): Promise<LineAuthor | undefined>;
  /** The models of a chat's agent, and the other agents. */
  reviewersFor(chat: Chat): Promise<{ models: Candidate[]; agents: Candidate[] }>;
  /** Resolves to undefined if it is stopped. */
  review(chat: Chat, request: ReviewRequest, stop: AbortSignal): Promise<ReviewResult | undefined>;
  /** Changes nothing. Resolves to undefined if the user backs out. */
  prepareCommit(chat: Chat, user: StagingUser): Promise<CommitDraft | undefined>;
}

/** Lines count from 1. `excerpt` holds them. */
export interface EditRequest {
  text: string;
  path: string;
  excerpt: Attachment;
  first: number;
  last: number;
}

export interface EditResult {
  outcome: 'done' | 'stopped' | 'failed';
  /** The answer, or why there is none. */
  said: string;
  hasEdited: boolean;
  /** The places that it changed besides the lines that it was given. */
  elsewhere: string[];
}

export interface LineAuthor {
  chatId: string;
  /** That of the turn's message. */
  entryId: string;
  title: string;
  request: string;
  model: string;
  date: Date;
  /** A command of the agent's wrote it, such as a formatter. */
  isByCommand: boolean;
}

export interface ReviewRequest extends Pick<Candidate, 'agentName' | 'model'> {
  scope: 'chat' | 'uncommitted' | 'branch';
}

export interface ReviewResult {
  /** The chat that has the findings. */
  chat: Chat;
  reviewerId: string;
  summary: string;
  /** The reviewer answered, and with a list of findings. */
  isRead: boolean;
  worst?: { path: string; line: number };
}

export interface CommitDraft {
  /** `status` is git's letter. */
  files: { path: string; status: string }[];
  /** The files with other staged work. */
  staged: string[];
  refused: Refusal[];
  /** Empty if HEAD is detached. */
  branch: string;
  isOnDefaultBranch: boolean;
  /** Resolves to undefined if it is stopped. */
  draftMessage(stop: AbortSignal): Promise<string | undefined>;
  faultOfName(name: string): Promise<string | undefined>;
  /** Runs the user's hooks. Resolves to the commit's short id. */
  commit(request: CommitRequest, stop: AbortSignal): Promise<string>;
}

export interface CommitRequest {
  message: string;
  newBranch?: string;
  takesStaged?: boolean;
  signs?: boolean;
  signsOff?: boolean;
}
