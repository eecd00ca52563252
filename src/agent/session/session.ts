import { randomUUID } from 'node:crypto';
import type { Handler } from '../../acp/connection';
import { sessionUpdateSchema, type Update } from '../../acp/updates';
import type { Environment } from '../../files/executables';
import type { TextFiles } from '../../files/text-files';
import { clientMethod } from '../client-methods/client-methods';
import { FileRequests } from '../client-methods/file-requests';
import { Terminals } from '../client-methods/terminals';
import type { Dialect } from '../dialect';
import type { Failure } from '../problems';
import type { AgentOwner, Asker, TodoList, Transcript } from '../sink';
import { ToolCalls } from '../tool-calls/tool-calls';
import { textOf } from '../tool-calls/tool-fields';
import { ConfigOptions } from './config-options';
import type { SessionContext } from './context';
import { TextStream, type Speaker } from './text-stream';

/** What to do with the history that `session/load` replays. */
export type Replay = 'skip' | 'show';

const HISTORY = /_chunk$|^tool_call|^plan$/;

/** Translates what an agent sends about its session into the chat's entries and status. */
export class Session implements SessionContext {
  id?: string;
  stopped = false;
  readonly tools: ToolCalls;
  readonly options: ConfigOptions;
  readonly files: FileRequests;
  readonly terminals: Terminals;
  readonly transcript: Transcript;
  readonly asker: Asker;
  readonly todos: TodoList;
  private replay?: Replay;
  private inTurn = false;
  /** One for the session, and one for each subagent's card. */
  private readonly streams = new Map<string | undefined, TextStream>();
  private readonly subagentCards = new Map<string, string>();
  /** A chunk that reads like a failure. It is one only if the turn ends on it. */
  private heldChunk?: { text: string; failure: Failure };

  constructor(
    private readonly owner: AgentOwner,
    readonly dialect: Dialect,
    { folder, env, files }: { folder: string; env: Environment; files: TextFiles },
  ) {
    this.transcript = owner.transcript;
    this.asker = owner.asker;
    this.todos = owner.todos;
    this.files = new FileRequests(this, folder, {
      read: (path) => files.read(path),
      write: (path, text, seen) => owner.aroundWrite(path, () => files.write(path, text, seen)),
    });
    this.terminals = new Terminals(folder, env, owner.transcript.mask, (terminalId) => {
      owner.onActivity();
      this.tools.showTerminal(terminalId);
    });
    this.tools = new ToolCalls(owner, dialect, this.terminals, (parentId) => this.endText(parentId));
    this.options = new ConfigOptions((options) => owner.onOptions(options), dialect);
  }

  handlerFor(method: string): Handler | undefined {
    if (method === 'session/update') return (params) => this.onUpdate(params);
    return clientMethod(method, this) ?? this.dialect.handlerFor?.(method, this);
  }

  setReplay(replay: Replay | undefined): void {
    if (this.replay === 'show') this.endTurn('unknown');
    this.replay = replay;
    this.tools.replaying = replay !== undefined;
  }

  startTurn(): void {
    this.endText();
    this.tools.startTurn();
    this.files.startTurn();
    this.terminals.startTurn();
    this.inTurn = true;
    this.stopped = false;
  }

  stopTurn(): void {
    this.stopped = true;
    this.tools.closeRunning('cancelled');
    this.terminals.stopTurn();
  }

  /** Closes all that is open. Returns the failure that the agent passed off as its answer, if it did. */
  endTurn(openTools: 'cancelled' | 'unknown'): Failure | undefined {
    if (openTools === 'cancelled') this.showHeldChunk();
    const failure = this.heldChunk?.failure;
    this.heldChunk = undefined;
    this.inTurn = false;
    for (const stream of this.streams.values()) stream.end();
    this.tools.closeRunning(failure ? 'cancelled' : openTools);
    return failure;
  }

  nest(sessionId: string, cardId: string): void {
    this.subagentCards.set(sessionId, cardId);
  }

  parentOf(sessionId: string | undefined): string | undefined {
    return sessionId === undefined ? undefined : this.subagentCards.get(sessionId);
  }

  placeOf(toolCallId: string | undefined): { id: string; parentId?: string } {
    const card = this.transcript.original(this.tools.entryIdOf(toolCallId) ?? '');
    if (card?.kind === 'tool') return { id: card.id, parentId: card.parentId };
    this.endText();
    return { id: randomUUID() };
  }

  private onUpdate(params: unknown): void {
    const parsed = sessionUpdateSchema.safeParse(params);
    if (!parsed.success) {
      this.dialect.onUnknownUpdate?.(params, this);
      return;
    }
    const { sessionId = this.id, update } = parsed.data;
    if (this.replay === 'skip' && HISTORY.test(update.sessionUpdate)) return;
    const parentId = this.parentOf(sessionId);
    if (parentId !== undefined) this.applyWork(update, parentId);
    else if (sessionId === this.id || this.id === undefined) this.apply(update);
  }

  private apply(update: Update): void {
    const { owner } = this;
    switch (update.sessionUpdate) {
      case 'plan':
        if (this.tools.isProposingPlan) return;
        owner.todos.replace(update.entries.map((entry, index) => ({ ...entry, id: String(index + 1) })));
        return;
      case 'available_commands_update':
        owner.onCommands(update.availableCommands);
        return;
      case 'current_mode_update':
        this.options.select((option) => option.category === 'mode', update.currentModeId);
        return;
      case 'config_option_update':
        this.options.take(update);
        return;
      case 'session_info_update':
        if (update.title) owner.onTitle(update.title);
        return;
      case 'usage_update':
        owner.onUsage({ used: update.used, size: update.size, cost: update.cost });
        return;
      default:
        this.applyWork(update);
    }
  }

  private applyWork(update: Update, parentId?: string): void {
    if ('toolCallId' in update) {
      this.tools.report(update, update.sessionUpdate === 'tool_call', parentId);
      // A call that trails its turn has no end of turn left to close it.
      if (!this.inTurn && !this.replay) this.tools.closeRunning('unknown');
    } else if (update.sessionUpdate === 'agent_message_chunk') {
      this.say('answer', textOf(update.content), update.messageId, parentId);
    } else if (update.sessionUpdate === 'agent_thought_chunk') {
      this.say('thought', textOf(update.content), update.messageId, parentId);
    } else if (update.sessionUpdate === 'user_message_chunk' && this.replay && parentId === undefined) {
      this.say('user', textOf(update.content), update.messageId);
    }
  }

  private say(speaker: Speaker, text: string, messageId?: string, parentId?: string): void {
    if (parentId === undefined && text) {
      this.showHeldChunk();
      const failure = speaker === 'answer' && this.inTurn ? this.dialect.failureIn?.(text, 'chunk') : undefined;
      if (failure) {
        this.heldChunk = { text, failure };
        return;
      }
    }
    this.stream(parentId).write(speaker, text, messageId);
  }

  private endText(parentId?: string): void {
    if (parentId === undefined) this.showHeldChunk();
    this.stream(parentId).end();
  }

  private showHeldChunk(): void {
    if (this.heldChunk) this.stream().write('answer', this.heldChunk.text);
    this.heldChunk = undefined;
  }

  private stream(parentId?: string): TextStream {
    const stream = this.streams.get(parentId) ?? new TextStream(this.transcript, parentId);
    this.streams.set(parentId, stream);
    return stream;
  }
}
