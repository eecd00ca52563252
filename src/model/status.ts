import * as z from 'zod';
import { answersSchema, type Attachment, type Prompt, type Todo, type ToolEntry } from './entries';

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
  options: PermissionOption[];
}

export type Decision = PermissionDecision | { kind: 'plan' | 'question'; id: string; entryId: string };

export interface SignInMethod {
  id: string;
  name: string;
  inTerminal: boolean;
}

/** Something that the user must settle before the agent can work. */
export type Blocker =
  | { kind: 'noFolder' }
  | { kind: 'folderNotOpen'; folder: string }
  | { kind: 'cliMissing'; searched: string[] }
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
  | {
      kind: 'signIn';
      methods: SignInMethod[];
      cursor: boolean;
      reason?: string;
      waitingFor?: 'browser' | 'terminal';
    };

export const usageSchema = z.object({
  used: z.number(),
  size: z.number(),
  cost: z.object({ amount: z.number(), currency: text }).optional(),
});
export type Usage = z.infer<typeof usageSchema>;

/** What has been entered in the card of the question or plan `id`, and not yet sent. */
export const unsentSchema = z.object({
  id: text,
  answers: answersSchema.optional(),
  rejecting: z.boolean().optional(),
  feedback: text.optional(),
});
export type Unsent = z.infer<typeof unsentSchema>;

/** All that is true of a chat besides its transcript. Absent values are null, so that a patch can clear them. */
export interface ChatStatus {
  title: string | null;
  /** The user chose the title, so the agent's is not wanted. */
  renamed: boolean;
  folder: string | null;
  agentName: string;
  /** Set once the agent has had a prompt, since Cursor cannot load a session before that. */
  sessionId: string | null;
  /** The session is a new one, and has yet to be told what was said in the old one. */
  owesTranscript: boolean;
  phase: 'idle' | 'starting' | 'working' | 'stopping';
  /** The message that is being answered, or that a blocker holds up. */
  promptId: string | null;
  connecting: boolean;
  blocker: Blocker | null;
  /** The agent has said nothing for a minute, or has ignored Stop. */
  stall: 'silent' | 'ignoresStop' | null;
  /** The notice that offers Retry. */
  retryId: string | null;
  /** How the last turn ended, if the user has not looked since. */
  unseen: 'finished' | 'failed' | null;
  /** Another window has the chat, so here it can only be read. */
  elsewhere: boolean;
  saveProblem: string | null;
  /** Set while a slow snapshot is being taken. */
  snapshotPercent: number | null;
  insecureTls: boolean;
  /** Null until an agent has said. */
  acceptsImages: boolean | null;
  /** The agent can delete its copy of the session. */
  deletesSessions: boolean;
  options: ConfigOption[];
  commands: { name: string; description: string }[];
  usage: Usage | null;
  todos: Todo[];
  decisions: Decision[];
  /** The plan to build when this turn ends, ahead of the queue. */
  nextBuild: string | null;
  queue: Prompt[];
  queueHeld: boolean;
  draft: string;
  attachments: Attachment[];
  /** Why something could not be attached or sent. */
  draftProblem: string | null;
  unsent: Unsent[];
}

export function initialStatus(agentName: string, folder: string | null): ChatStatus {
  return {
    title: null,
    renamed: false,
    folder,
    agentName,
    sessionId: null,
    owesTranscript: false,
    phase: 'idle',
    promptId: null,
    connecting: false,
    blocker: null,
    stall: null,
    retryId: null,
    unseen: null,
    elsewhere: false,
    saveProblem: null,
    snapshotPercent: null,
    insecureTls: false,
    acceptsImages: null,
    deletesSessions: false,
    options: [],
    commands: [],
    usage: null,
    todos: [],
    decisions: [],
    nextBuild: null,
    queue: [],
    queueHeld: false,
    draft: '',
    attachments: [],
    draftProblem: null,
    unsent: [],
  };
}

export function chosenName({ choices, value }: ConfigOption): string {
  return choices.find((choice) => choice.value === value)?.name ?? value;
}
