import * as z from 'zod';
import type { Unsent } from '../page/actions';
import type { Attachment, QueuedMessage, Todo, ToolEntry } from '../transcript/entries';
import type { Blocker } from './blocker';
import type { Kind, Level, Risk, Rule, RuleOffer } from './rules';

const text = z.string();
const choiceSchema = z.object({ value: text, name: text, description: text.optional(), group: text.optional() });
export type Choice = z.infer<typeof choiceSchema>;

/** A picker that the agent offers: its mode, its model or anything else. */
export const configOptionSchema = z.object({
  id: text,
  name: text,
  category: text.optional(),
  value: text,
  choices: z.array(choiceSchema),
  /** Its choices are `true` and `false`. */
  isSwitch: z.boolean().optional(),
  /** What the user should know before changing it. */
  note: text.optional(),
});
export type ConfigOption = z.infer<typeof configOptionSchema>;

export interface PermissionOption {
  id: string;
  label: string;
  allows: boolean;
  always: boolean;
  note?: string;
}

export interface PermissionDecision {
  kind: 'permission';
  id: string;
  entryId: string;
  /** The call as it stood when the agent asked; later updates cannot change what is being approved. */
  subject: ToolEntry;
  reason?: string;
  /** The agent gives that reason for any command. */
  isRoutine?: boolean;
  options: PermissionOption[];
  /** Absent if no rule can allow it. */
  offer?: RuleOffer;
  /** Of a command: why no level allows it. */
  why?: Kind | Risk;
}

export type Decision = PermissionDecision | { kind: 'plan' | 'question'; id: string; entryId: string };

export const usageSchema = z.object({
  used: z.number(),
  size: z.number(),
  cost: z.object({ amount: z.number(), currency: text }).optional(),
});
export type Usage = z.infer<typeof usageSchema>;

/** The worst first. */
export const SEVERITIES = ['high', 'medium', 'low'] as const;

/** A remark on some lines, which count from 1. `path` is absolute. */
export const commentSchema = z.object({
  id: text,
  path: text,
  /** The address of the old side of a diff, if that is where it stands. */
  oldSide: text.optional(),
  line: z.int(),
  last: z.int(),
  code: text,
  /** Its lines have been removed, and `code` is how they last were. */
  isOrphan: z.boolean().optional(),
  /** How its lines read when it was made or last sent, if they have changed since. */
  formerCode: text.optional(),
  text,
  /** Set if a reviewer wrote it. `key` tells the same finding in a later review: the file's path, then a name for the line. */
  finding: z.object({ by: text, severity: z.enum(SEVERITIES), key: text }).optional(),
  /** Without one, it waits to be sent. A finding does so only once the user has chosen it. */
  state: z.enum(['undecided', 'sent']).optional(),
});
export type ReviewComment = z.infer<typeof commentSchema>;

export const dismissalSchema = z.object({ key: text, text });
type Dismissal = z.infer<typeof dismissalSchema>;

export function waitingAmong(threads: readonly ReviewComment[]): ReviewComment[] {
  return threads.filter(({ state }) => state === undefined);
}

/** The agent goes on until a command passes. */
export const runSchema = z.object({
  command: text,
  round: z.int(),
  rounds: z.int(),
  /** In the rounds that have ended. */
  spentMs: z.number(),
  /** The tests, and the files that configure the check, which the agent has changed. */
  edited: z.array(text),
  /** A hash of how the command last failed. */
  lastFailure: text.nullable(),
});
export type Run = z.infer<typeof runSchema>;

export interface SlashCommand {
  name: string;
  description: string;
}

export type Phase = 'idle' | 'preparing' | 'blocked' | 'running' | 'stopping' | 'failed';

/** What the message box holds. */
export interface Composed {
  text: string;
  attachments: Attachment[];
}

/** Absent values are null, so that a change can clear them. */
interface Slices {
  identity: {
    title: string | null;
    /** The user chose the title, so the agent's is not wanted. */
    renamed: boolean;
    folder: string | null;
    /** Set if the folder is in a worktree: the project whose history and rules the chat has. */
    projectRoot: string | null;
    agentName: string;
    /** It does a job for the editor, and stays out of the list of open chats until the user opens it. */
    isAside: boolean;
  };
  /** The turn machine's state, without the messages that it holds. */
  conversation: {
    phase: Phase;
    /** The message that is being answered, or that a blocker holds up. */
    promptId: string | null;
    /** The agent is being started ahead of a message. */
    connecting: boolean;
    blocker: Blocker | null;
    signingIn: 'browser' | 'terminal' | null;
    /** The agent has said nothing for a minute, or has ignored Stop. */
    stall: 'silent' | 'ignoresStop' | null;
    /** The notice that offers Retry. */
    retryId: string | null;
  };
  /** Of the running turn, by the host's clock. `waitedMs` sums its waits for the user that have ended. */
  clock: { startedAt: number | null; waitedMs: number; waitingSince: number | null };
  queue: {
    /** The plan to build ahead of the messages. */
    planId: string | null;
    next: readonly QueuedMessage[];
    paused: readonly QueuedMessage[];
    editingId: string | null;
  };
  connection: {
    /** Set once the agent has had a prompt, since Cursor cannot load a session before that. */
    sessionId: string | null;
    /** The sessions that it had before a rewind, or before one was lost. */
    formerSessionIds: readonly string[];
    /** The session is a new one, and has yet to be told what was said in the old one. */
    owesTranscript: boolean;
    badge: string | null;
    /** The accounts that the agent says it uses, such as a plan's name. */
    accounts: readonly string[];
    insecureTls: boolean;
    /** Null until an agent has said. */
    acceptsImages: boolean | null;
    /** The agent can delete its copy of the session. */
    deletesSessions: boolean;
    commands: readonly SlashCommand[];
    usage: Usage | null;
    /** A subagent may still be working, although its call has returned. */
    worksInBackground: boolean;
  };
  options: {
    /** As the agent last had them. */
    current: readonly ConfigOption[];
    /** By option, a value that the user has chosen and the agent has yet to be given. */
    chosen: Readonly<Record<string, string>>;
  };
  draft: Composed & {
    /** Why something could not be attached or sent. */
    problem: string | null;
    /** The new message, while a queued or an earlier one is being edited in its place. */
    setAside: Composed | null;
    /** That earlier one. */
    resendId: string | null;
  };
  unsent: { cards: readonly Unsent[] };
  /** The first so many of those that wait. */
  decisions: { pending: readonly Decision[]; more: number };
  /** What the user has allowed for this chat. */
  rules: { allowed: readonly Rule[]; level: Level; isLevelChosen: boolean };
  run: { current: Run | null };
  /** The plans whose edits go with the next message, and those whose documents have unsaved text. */
  plans: { untoldEdits: readonly string[]; unsaved: readonly string[] };
  /** Those of a plan that awaits approval are shown in place of the others. */
  todos: { agreed: readonly Todo[]; proposed: readonly Todo[] | null };
  /** The ends of turns whose files are being checked. */
  problems: { checking: readonly string[] };
  /** The rows that a rewind of the conversation has set aside, each run from its first up to its end. */
  rewound: { runs: readonly (readonly [number, number])[] };
  /** Threads stay until they are resolved. `dismissed` are the findings that are not to come back. */
  comments: { threads: readonly ReviewComment[]; dismissed: readonly Dismissal[] };
  /** Set while a slow snapshot is being taken. */
  review: { snapshotPercent: number | null };
  /** `elsewhere` says that another window has the chat, so that here it can only be read. */
  storage: { elsewhere: boolean; saveProblem: string | null };
  /** How the last turn ended, if the user has not looked since. */
  attention: { unseen: 'finished' | 'failed' | 'cutOff' | null };
}

export type SliceName = keyof Slices;

/** All that is true of a chat besides its transcript. Each slice has one owner, which alone can change it. */
export type ChatStatus = { readonly [Name in SliceName]: Readonly<Slices[Name]> };
export type StatusChange = { [Name in SliceName]?: Partial<ChatStatus[Name]> };

export function initialStatus(agentName: string, folder: string | null): ChatStatus {
  return {
    identity: { title: null, renamed: false, folder, projectRoot: null, agentName, isAside: false },
    conversation: {
      phase: 'idle',
      promptId: null,
      connecting: false,
      blocker: null,
      signingIn: null,
      stall: null,
      retryId: null,
    },
    clock: { startedAt: null, waitedMs: 0, waitingSince: null },
    queue: { planId: null, next: [], paused: [], editingId: null },
    connection: {
      sessionId: null,
      formerSessionIds: [],
      owesTranscript: false,
      badge: null,
      accounts: [],
      insecureTls: false,
      acceptsImages: null,
      deletesSessions: false,
      commands: [],
      usage: null,
      worksInBackground: false,
    },
    options: { current: [], chosen: {} },
    draft: { text: '', attachments: [], problem: null, setAside: null, resendId: null },
    unsent: { cards: [] },
    decisions: { pending: [], more: 0 },
    rules: { allowed: [], level: 'ask', isLevelChosen: false },
    run: { current: null },
    plans: { untoldEdits: [], unsaved: [] },
    todos: { agreed: [], proposed: null },
    problems: { checking: [] },
    rewound: { runs: [] },
    comments: { threads: [], dismissed: [] },
    review: { snapshotPercent: null },
    storage: { elsewhere: false, saveProblem: null },
    attention: { unseen: null },
  };
}

/** Applies a change to a status, or adds it to an earlier change. */
export function withChange<T extends StatusChange>(base: T, change: StatusChange): T {
  const names = Object.keys(change) as SliceName[];
  return { ...base, ...Object.fromEntries(names.map((name) => [name, { ...base[name], ...change[name] }])) };
}

export function projectOf({
  projectRoot,
  folder,
}: Pick<ChatStatus['identity'], 'projectRoot' | 'folder'>): string | null {
  return projectRoot ?? folder;
}

/** Whether a turn is under way. */
export function isBusy({ phase }: { phase: Phase }): boolean {
  return phase === 'preparing' || phase === 'running' || phase === 'stopping';
}

/** As the agent last had it. */
export function modelOf({ options }: ChatStatus): ConfigOption | undefined {
  return options.current.find(({ category }) => category === 'model');
}

/** The options with the values that the next message gets. */
export function withChoices({ current, chosen }: ChatStatus['options']): ConfigOption[] {
  return current.map((option) => ({ ...option, value: chosen[option.id] ?? option.value }));
}

export function chosenName({ choices, value }: ConfigOption): string {
  return choices.find((choice) => choice.value === value)?.name ?? value;
}

export function isRewound(runs: ChatStatus['rewound']['runs'], row: number): boolean {
  return runs.some(([start, end]) => start <= row && row < end);
}
