import type { SignInBlocker, Way } from '../model/status/blocker';
import type { Dialect } from './dialect';
import type { Launch } from './launch/launch';

/** One line of Check Setup. It resolves to what it found, or fails with the problem. */
export interface SetupCheck {
  subject: string;
  test: () => Promise<string>;
  remedy?: 'git' | 'mcp';
}

/** Something that gets round the extension, or does not work through it, and that the agent does not mention. */
export interface Caveat {
  subject: string;
  text: string;
}

/** `refused` if the agent asks for a sign-in, `offered` if the user does. */
export type SignInCause = 'refused' | 'offered';

/** All that differs between agents. */
export interface AgentProvider {
  /** Its name in settings and in stored chats. */
  readonly name: string;
  /** Stands beside the message box. The agent that the extension is named after needs none. */
  readonly badge: string | null;
  readonly dialect: Dialect;
  /** How to start the agent with the settings and credentials as they are now. Fails with Blocked or Failure. */
  launch(folder: string): Promise<Launch>;
  /** What to tell a user who has to sign in, given the ways that the agent itself offers. */
  signInBlocker(launch: Launch, ways: Way[], cause: SignInCause): SignInBlocker;
  /** Set if the agent cannot be signed out through ACP. */
  signOut?(): Promise<void>;
  /** Makes known the secrets in the agent's own files, which it may echo. */
  learnSecrets?(folder: string | null): Promise<void>;
  caveats?(folder: string | null): Promise<Caveat[]>;
  /** What Check Setup tries before it starts the agent, and what it checks whether or not that starts. */
  checks?(folder: string | null): { program: SetupCheck[]; files: SetupCheck[] };
}

/** One that ships with the extension. */
export interface BuiltInProvider extends AgentProvider {
  /** The variables that hold its credentials, which no other agent inherits. */
  readonly credentialVariables: string[];
  dispose(): Promise<void>;
}
