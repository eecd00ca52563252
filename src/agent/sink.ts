import type { Answers, Entry, PlanEntry, QuestionEntry } from '../model/entries';
import type { ChatStatus, PermissionDecision, PermissionOption } from '../model/status';

/** Where an agent writes what it says and does. */
export interface Transcript {
  readonly status: ChatStatus;
  get(id: string): Entry | undefined;
  /** Adds an entry, or replaces the one with its id. */
  put(entry: Entry): void;
  append(id: string, text: string): void;
  patch(status: Partial<ChatStatus>): void;
}

export type PermissionQuestion = Pick<PermissionDecision, 'subject' | 'reason' | 'options'>;
export type PlanVerdict = { outcome: 'accepted' } | { outcome: 'rejected'; reason?: string };
export type QuestionVerdict = { outcome: 'answered'; answers: Answers } | { outcome: 'skipped' };

/** How an agent asks the user. Each promise settles once, with undefined if the request is cancelled. */
export interface Asker {
  permission(question: PermissionQuestion, withdrawn: AbortSignal): Promise<PermissionOption | undefined>;
  plan(plan: PlanEntry, withdrawn: AbortSignal): Promise<PlanVerdict | undefined>;
  question(question: QuestionEntry, withdrawn: AbortSignal): Promise<QuestionVerdict | undefined>;
}
