import { t } from '@vscode/l10n';
import { isAuthRequired, isRefusal, reasonOf } from '../acp/errors';
import type { Result } from '../acp/methods';
import { isAborted } from '../model/abort';
import type { Prompt } from '../model/entries';
import type { Blocker, ConfigOption } from '../model/status';
import { Client, type Services } from './client';
import type { Launch } from './launch';
import { Blocked, Failure } from './problems';
import { toContent } from './prompt';
import { Session, type Replay } from './session';
import type { Asker, Transcript } from './sink';

export interface AgentOwner {
  transcript: Transcript;
  asker: Asker;
  onActivity: () => void;
}

/** A session that the agent has stored. */
export type AgentSession = Result<'session/list'>['sessions'][number];

const MAX_SESSION_PAGES = 20;

/** One agent process with its one session. Methods fail only with Blocked or Failure. */
export class Agent {
  readonly ended: Promise<Failure>;
  private readonly client: Client;
  private readonly session: Session;
  private info?: Result<'initialize'>;
  private opened = false;

  constructor(
    readonly launch: Launch,
    readonly folder: string,
    { transcript, asker, onActivity }: AgentOwner,
    services: Services,
  ) {
    const session = new Session(transcript, asker, launch.dialect, services.redactor);
    this.session = session;
    this.client = new Client(launch, folder, { handlerFor: (name) => session.handlerFor(name), onActivity }, services);
    this.ended = this.client.ended;
  }

  get alive(): boolean {
    return this.client.alive;
  }

  /** Set once a session is open. */
  get sessionId(): string | undefined {
    return this.opened ? this.session.id : undefined;
  }

  get options(): ConfigOption[] {
    return this.session.options.all;
  }

  get canLoad(): boolean {
    return this.info?.agentCapabilities?.loadSession ?? false;
  }

  get acceptsImages(): boolean {
    return this.info?.agentCapabilities?.promptCapabilities?.image ?? false;
  }

  get signInBlocker(): Extract<Blocker, { kind: 'signIn' }> {
    const methods = (this.info?.authMethods ?? [])
      .filter(({ type = 'agent' }) => type === 'agent')
      .map(({ id, name }) => ({ id, name: name ?? id }));
    return { kind: 'signIn', methods, cursor: this.launch.login !== undefined };
  }

  async initialize(): Promise<void> {
    try {
      this.info ??= await this.client.initialize(this.launch.dialect.capabilities);
    } catch (error) {
      void this.stop();
      throw this.problem(error, t('The agent could not start.'));
    }
  }

  async authenticate(methodId: string): Promise<void> {
    try {
      await this.client.request('authenticate', { methodId });
    } catch (error) {
      throw new Blocked({ ...this.signInBlocker, reason: reasonOf(error) });
    }
  }

  async newSession(): Promise<void> {
    this.session.id = undefined;
    try {
      const result = await this.opening(() => this.client.requestInTime('session/new', this.where));
      this.session.id = result.sessionId;
      this.session.options.take(result);
      this.opened = true;
    } catch (error) {
      throw this.problem(error, t('The agent could not start a session.'));
    }
  }

  async loadSession(sessionId: string, replay: Replay): Promise<void> {
    if (!this.canLoad) {
      throw new Blocked({ kind: 'loadFailed', reason: t('This agent cannot reopen its sessions.') });
    }
    this.session.id = sessionId;
    this.session.setReplay(replay);
    try {
      const params = { sessionId, ...this.where };
      this.session.options.take(await this.opening(() => this.client.requestInTime('session/load', params)));
      this.opened = true;
    } catch (error) {
      if (isRefusal(error) && !isAuthRequired(error))
        throw new Blocked({ kind: 'loadFailed', reason: reasonOf(error) });
      throw this.problem(error, t('The agent could not reopen the session.'));
    } finally {
      this.session.setReplay(undefined);
    }
  }

  async listSessions(cwd: string): Promise<AgentSession[]> {
    if (!this.canLoad || !this.info?.agentCapabilities?.sessionCapabilities?.list) return [];
    const sessions: AgentSession[] = [];
    try {
      let cursor: string | undefined;
      for (let page = 0; page < MAX_SESSION_PAGES && (page === 0 || cursor); page++) {
        // No deadline, which would end an agent that is busy with a turn.
        const result = await this.client.request('session/list', { cwd, cursor });
        sessions.push(...result.sessions);
        cursor = result.nextCursor;
      }
    } catch (error) {
      throw this.problem(error, t('The agent could not list its sessions.'));
    }
    return sessions;
  }

  async setOption({ id, name, category }: ConfigOption, value: string): Promise<void> {
    const { client, session } = this;
    const sessionId = session.id ?? '';
    try {
      if (session.options.isConfigOption(id)) {
        const result = await client.requestInTime('session/set_config_option', { sessionId, configId: id, value });
        if (result.configOptions?.length) {
          session.options.take(result);
          return;
        }
      } else if (category === 'mode') {
        await client.requestInTime('session/set_mode', { sessionId, modeId: value });
      } else {
        await client.requestInTime('session/set_model', { sessionId, modelId: value });
      }
      session.options.select((option) => option.id === id, value);
    } catch (error) {
      throw this.problem(error, t('The agent could not change {0}.', name));
    }
  }

  /** Runs a turn and returns its stop reason. Aborting asks the agent to stop, which it may ignore. */
  async prompt(prompt: Prompt, stop: AbortSignal, onSent: () => void): Promise<string> {
    const { client, session } = this;
    const sessionId = session.id ?? '';
    const content = await toContent(prompt, this.info?.agentCapabilities?.promptCapabilities ?? {});
    if (stop.aborted) return 'cancelled';
    const cancel = (): void => {
      client.notify('session/cancel', { sessionId });
      session.tools.closeRunning('cancelled');
    };
    stop.addEventListener('abort', cancel);
    session.startTurn();
    onSent();
    try {
      const { stopReason = 'end_turn' } = await client.request('session/prompt', { sessionId, prompt: content });
      const disguised = session.endTurn(stopReason === 'end_turn' && !isAborted(stop) ? 'unknown' : 'cancelled');
      if (disguised) throw disguised;
      return stopReason;
    } catch (error) {
      session.endTurn('cancelled');
      throw this.problem(error, t('The agent could not answer.'));
    } finally {
      stop.removeEventListener('abort', cancel);
    }
  }

  stop(): Promise<void> {
    return this.client.stop();
  }

  private get where(): { cwd: string; mcpServers: [] } {
    return { cwd: this.folder, mcpServers: [] };
  }

  /** Cursor words a passing fault and a bad key alike; a second try tells them apart. */
  private async opening<T>(open: () => Promise<T>): Promise<T> {
    const rethrowUnlessAmbiguous = (error: unknown): void => {
      if (!this.launch.dialect.mayBeBadCredential?.(reasonOf(error))) throw error;
    };
    return open()
      .catch((error: unknown) => {
        rethrowUnlessAmbiguous(error);
        return open();
      })
      .catch((error: unknown) => {
        rethrowUnlessAmbiguous(error);
        const reason = t('{0}. The key or token may be invalid, or the service unreachable.', reasonOf(error));
        throw new Blocked({ ...this.signInBlocker, reason });
      });
  }

  private problem(error: unknown, summary: string): Blocked | Failure {
    if (error instanceof Blocked || error instanceof Failure) return error;
    if (isAuthRequired(error)) return new Blocked(this.signInBlocker);
    const reason = reasonOf(error);
    return this.launch.dialect.failureIn?.(reason, 'error') ?? new Failure(summary, reason);
  }
}
