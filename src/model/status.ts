import type { Attachment, Prompt, Todo, ToolEntry } from './entries';

export interface Choice {
  value: string;
  name: string;
  description?: string;
  group?: string;
}

/** A picker that the agent offers: its mode, its model or anything else. */
export interface ConfigOption {
  id: string;
  name: string;
  category?: string;
  value: string;
  choices: Choice[];
  /** What the user should know before changing it. */
  note?: string;
}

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
}

/** Something that the user must settle before the agent can work. */
export type Blocker =
  | { kind: 'noFolder' }
  | { kind: 'cliMissing'; searched: string[] }
  | { kind: 'endpoint'; endpoint: string }
  | { kind: 'loadFailed'; reason: string }
  | {
      kind: 'signIn';
      methods: SignInMethod[];
      cursor: boolean;
      reason?: string;
      waitingFor?: 'browser' | 'terminal';
    };

export interface Usage {
  used: number;
  size: number;
  cost?: { amount: number; currency: string };
}

/** All that is true of a chat besides its transcript. Absent values are null, so that a patch can clear them. */
export interface ChatStatus {
  title: string | null;
  folder: string | null;
  agentName: string;
  /** Set once the agent has had a prompt, since Cursor cannot load a session before that. */
  sessionId: string | null;
  phase: 'idle' | 'starting' | 'working' | 'stopping';
  connecting: boolean;
  blocker: Blocker | null;
  /** The agent has said nothing for a minute, or has ignored Stop. */
  stall: 'silent' | 'ignoresStop' | null;
  /** The notice that offers Retry. */
  retryId: string | null;
  insecureTls: boolean;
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
}

export function initialStatus(agentName: string, folder: string | null): ChatStatus {
  return {
    title: null,
    folder,
    agentName,
    sessionId: null,
    phase: 'idle',
    connecting: false,
    blocker: null,
    stall: null,
    retryId: null,
    insecureTls: false,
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
  };
}

export function chosenName({ choices, value }: ConfigOption): string {
  return choices.find((choice) => choice.value === value)?.name ?? value;
}
