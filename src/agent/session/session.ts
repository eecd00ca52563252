import { randomUUID } from 'node:crypto';
import type { Handler } from '../../acp/connection';
import { sessionUpdateSchema, type Update } from '../../acp/updates';
import type { Redactor } from '../../base/redactor';
import { replaceTodos } from '../../model/todos';
import type { Services } from '../client';
import { clientMethod } from '../client-methods/client-methods';
import { FileRequests } from '../client-methods/file-requests';
import { Terminals } from '../client-methods/terminals';
import type { Dialect } from '../dialect';
import type { Launch } from '../launch/launch';
import type { Failure } from '../problems';
import type { Asker, Transcript } from '../sink';
import { ToolCalls } from '../tool-calls/tool-calls';
import { textOf } from '../tool-calls/tool-fields';
import { ConfigOptions } from './config-options';
import { TextStream, type Speaker } from './text-stream';

/** What to do with the history that `session/load` replays. */
export type Replay = 'skip' | 'show';

const HISTORY = /_chunk$|^tool_call|^plan$/;

/** Translates what an agent sends about its session into the chat's entries and status. */
export class Session {
  id?: string;
  /** The user has stopped the last turn. */
  stopped = false;
  readonly tools: ToolCalls;
  readonly options: ConfigOptions;
  readonly files: FileRequests;
  readonly terminals: Terminals;
  readonly dialect: Dialect;
  private readonly redactor: Redactor;
  private replay?: Replay;
  private inTurn = false;
  /** One for the session, and one for each subagent's card. */
  private readonly streams = new Map<string | undefined, TextStream>();
  private readonly subagentCards = new Map<string, string>();
  /** A chunk that reads like a failure. It is one only if the turn ends on it. */
  private heldChunk?: { text: string; failure: Failure };

  constructor(
    readonly transcript: Transcript,
    readonly asker: Asker,
    { dialect, publicEnv }: Launch,
    folder: string,
    { redactor, files }: Services,
    onActivity: () => void,
  ) {
    this.dialect = dialect;
    this.redactor = redactor;
    this.files = new FileRequests(this, folder, files);
    this.terminals = new Terminals(folder, publicEnv, redactor, (terminalId) => {
      onActivity();
      this.tools.showTerminal(terminalId);
    });
    this.tools = new ToolCalls(transcript, dialect, this.terminals, (parentId) => this.endText(parentId));
    this.options = new ConfigOptions(transcript, dialect);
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

  /** The place for a plan, question or picture: that of the tool call that made it, or else a new one. */
  placeOf(toolCallId: string | undefined): { id: string; parentId?: string } {
    const card = this.transcript.get(this.tools.entryIdOf(toolCallId) ?? '');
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
    const { transcript } = this;
    switch (update.sessionUpdate) {
      case 'plan': {
        const todos = update.entries.map((entry, index) => ({ ...entry, id: String(index + 1) }));
        transcript.patch({ todos: replaceTodos(transcript.status.todos, todos) });
        return;
      }
      case 'available_commands_update':
        transcript.patch({ commands: update.availableCommands });
        return;
      case 'current_mode_update':
        this.options.select((option) => option.category === 'mode', update.currentModeId);
        return;
      case 'config_option_update':
        this.options.take(update);
        return;
      case 'session_info_update':
        if (update.title && !transcript.status.renamed) transcript.patch({ title: update.title });
        return;
      case 'usage_update':
        transcript.patch({ usage: { used: update.used, size: update.size, cost: update.cost } });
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
    const stream = this.streams.get(parentId) ?? new TextStream(this.transcript, this.redactor, parentId);
    this.streams.set(parentId, stream);
    return stream;
  }
}
