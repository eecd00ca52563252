import type { Asker, TodoList, Transcript } from '../sink';
import type { ToolCalls } from '../tool-calls/tool-calls';
import type { ToolDialect } from '../tool-calls/tool-dialect';

/** A session as the handlers of the agent's requests see it. */
export interface SessionContext {
  readonly transcript: Transcript;
  readonly asker: Asker;
  readonly todos: TodoList;
  readonly tools: ToolCalls;
  readonly dialect: ToolDialect;
  readonly folder: string;
  /** For showing the user, and never for the agent. */
  savedText(path: string): Promise<string>;
  /** Shows the work of a subagent's session under a card. */
  nest(sessionId: string, cardId: string): void;
  /** The card under which a session's work is shown, if it is a subagent's. */
  parentOf(sessionId: string | undefined): string | undefined;
  /** The place for a plan, question or picture: that of the tool call that made it, or else a new one. */
  placeOf(toolCallId: string | undefined): { id: string; parentId?: string };
}
