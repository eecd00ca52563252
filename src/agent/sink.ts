// All that an agent can do to its chat.
import type { Mask } from '../base/mask';
import type { RequestedAction } from '../model/status/rules';
import type { ConfigOption, PermissionDecision, PermissionOption, SlashCommand, Usage } from '../model/status/status';
import type {
  Answers,
  Entry,
  PlanEntry,
  QuestionEntry,
  TextEntry,
  Todo,
  ToolEntry,
  UserEntry,
} from '../model/transcript/entries';
import type { TodoChange } from '../model/transcript/todos';

/** Takes the pieces of one entry's text. */
export interface TextWriter {
  write(piece: string): void;
  end(): void;
}

/** Where an agent writes what it says and does. It masks what it shows. */
export interface Transcript {
  readonly mask: Mask;
  /** An entry as it was put, unmasked. */
  original(id: string): Entry | undefined;
  /** Adds an entry, or replaces the one with its id. */
  put(entry: Entry): void;
  /** Adds an entry whose text is yet to come. */
  startText(entry: TextEntry | UserEntry): TextWriter;
}

export type PermissionQuestion = Pick<PermissionDecision, 'subject' | 'reason' | 'options'> & {
  requestedAction?: RequestedAction;
};
/** The option that the agent is told of, and the rule that stands behind it. */
export type PermissionVerdict = PermissionOption & Pick<NonNullable<ToolEntry['decision']>, 'rule'>;
export type PlanVerdict = { outcome: 'accepted' } | { outcome: 'rejected'; reason?: string };
export type QuestionVerdict = { outcome: 'answered'; answers: Answers } | { outcome: 'skipped' };

/** How an agent asks the user. Each promise settles once, with undefined if the request is cancelled. */
export interface Asker {
  /** The entries whose requests wait for the user. */
  readonly awaitedEntries: readonly string[];
  permission(question: PermissionQuestion, withdrawn: AbortSignal): Promise<PermissionVerdict | undefined>;
  plan(plan: PlanEntry, withdrawn: AbortSignal): Promise<PlanVerdict | undefined>;
  question(question: QuestionEntry, withdrawn: AbortSignal): Promise<QuestionVerdict | undefined>;
}

/** Both return the list as it then stands. */
export interface TodoList {
  replace(todos: Todo[]): readonly Todo[];
  merge(changes: TodoChange[]): readonly Todo[];
}

export interface AgentOwner {
  transcript: Transcript;
  asker: Asker;
  todos: TodoList;
  /** Its requests to write a file or run a command are refused. */
  onlyAnswers?: boolean;
  onTitle(title: string): void;
  onCommands(commands: SlashCommand[]): void;
  onUsage(usage: Usage): void;
  onOptions(options: ConfigOption[]): void;
  /** `accounts` are those in use. `isResolved` says that a sign-in which was missing has been made. */
  onSignInStatus(accounts: string[], isResolved: boolean): void;
  onActivity(): void;
  onBackgroundWork(isRunning: boolean): void;
  /** Runs the writing of a file that the agent has asked for. */
  aroundWrite<T>(path: string, write: () => Promise<T>): Promise<T>;
}
