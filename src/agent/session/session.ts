import { randomUUID } from 'node:crypto';
import type { Handler } from '../../acp/connection';
import { sessionUpdateSchema, type ContentBlock, type Update } from '../../acp/updates';
import type { Environment } from '../../files/executables';
import type { TextFiles } from '../../files/text-files';
import { clientMethod } from '../client-methods/client-methods';
import { FileRequests } from '../client-methods/file-requests';
import { Terminals } from '../client-methods/terminals';
import type { Dialect } from '../dialect';
import type { Failure } from '../problems';
import type { AgentOwner, Asker, TodoList, Transcript } from '../sink';
import { isMedia, toMediaEntry } from '../tool-calls/media';
import { textOf } from '../tool-calls/results';
import { ToolCalls } from '../tool-calls/tool-calls';
import { ConfigOptions } from './config-options';
import type { SessionContext } from './context';
import type { Replay } from './replay';
import { TextStream, type Speaker } from './text-stream';

/** Translates what an agent sends about its session into the chat's entries and status. */
export class Session implements SessionContext {
  id?: string;
  private stopped = false;
  readonly tools: ToolCalls;
  readonly options: ConfigOptions;
  readonly files: FileRequests;
  readonly terminals: Terminals;
  readonly transcript: Transcript;
  readonly asker: Asker;
  readonly todos: TodoList;
  readonly folder: string;
  readonly savedText: (path: string) => Promise<string>;
  /** Of the last load, until the next turn. */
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
    this.folder = folder;
    this.savedText = async (path) => (await files.read(path)).saved;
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

  /** Runs the loading of a session, during and after which its history comes. */
  async replaying<T>(replay: Replay, load: () => Promise<T>): Promise<T> {
    this.replay = replay;
    try {
      const result = await load();
      await replay.ended();
      return result;
    } finally {
      if (replay.use === 'show') this.endTurn('unknown');
    }
  }

  get mayAct(): boolean {
    return !this.stopped && !this.owner.onlyAnswers;
  }

  startTurn(): void {
    this.replay = undefined;
    this.tools.replaying = false;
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
    this.tools.replaying = this.replay?.includes(update) ?? false;
    if (this.tools.replaying && this.replay?.use === 'skip') return;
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
      if (!this.inTurn && !this.tools.replaying) this.tools.closeRunning('unknown');
    } else if (update.sessionUpdate === 'agent_message_chunk') {
      this.say('answer', update.content, update.messageId, parentId);
    } else if (update.sessionUpdate === 'agent_thought_chunk') {
      this.say('thought', update.content, update.messageId, parentId);
    } else if (update.sessionUpdate === 'user_message_chunk' && this.tools.replaying && parentId === undefined) {
      this.say('user', update.content, update.messageId);
    }
  }

  private say(speaker: Speaker, content: ContentBlock, messageId?: string, parentId?: string): void {
    if (speaker !== 'user' && isMedia(content)) {
      this.endText(parentId);
      this.transcript.put(toMediaEntry(content, { id: randomUUID(), parentId }));
      return;
    }
    const text = textOf(content);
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
