import { setTimeout as delay } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import { isAuthRequired, isRefusal, reasonOf } from '../acp/errors';
import { authStatusSchema, type AuthStatus, type Params, type Result } from '../acp/methods';
import { isAborted } from '../base/abort';
import type { SignInBlocker, Way } from '../model/status/blocker';
import type { ConfigOption } from '../model/status/status';
import type { Prompt } from '../model/transcript/entries';
import { Client, type Services } from './client';
import { CLIENT_CAPABILITIES } from './client-methods/client-methods';
import type { Command } from './launch/command';
import type { Launch } from './launch/launch';
import { Blocked, Failure } from './problems';
import { toContent } from './prompt';
import type { AgentProvider, SignInCause } from './provider';
import { Replay, type ReplayUse } from './session/replay';
import { Session } from './session/session';
import type { AgentOwner } from './sink';

/** A session that the agent has stored. */
export type AgentSession = Result<'session/list'>['sessions'][number];

type McpServer = Params['session/new']['mcpServers'][number];

type Ability =
  'load' | 'resume' | 'list' | 'close' | 'delete' | 'title' | 'additionalDirectories' | 'logout' | 'status';

const MAX_SESSION_PAGES = 20;
/** With the 2 s before a kill, this must fit in the 5 s that a closing window has. */
const CLOSE_MS = 1000;

/** One agent process with its one session. Methods fail only with Blocked or Failure. */
export class Agent {
  readonly ended: Promise<Failure>;
  private readonly client: Client;
  private readonly session: Session;
  private info?: Result<'initialize'>;
  private opened = false;
  private authState?: string;
  private storedTitle?: string;

  constructor(
    private readonly provider: AgentProvider,
    readonly launch: Launch,
    readonly folder: string,
    private readonly otherFolders: string[],
    private readonly owner: AgentOwner,
    services: Services,
  ) {
    const session = new Session(owner, provider.dialect, { folder, env: launch.publicEnv, files: services.files });
    this.session = session;
    const peer = {
      handlerFor: (name: string) =>
        name === 'auth/status_update'
          ? (params: unknown) => this.takeAuthStatus(authStatusSchema.parse(params))
          : session.handlerFor(name),
      onActivity: () => owner.onActivity(),
      waitsForUser: () => owner.asker.awaitedEntries.length > 0,
    };
    this.client = new Client(launch, folder, peer, services);
    this.ended = this.client.ended;
    void this.ended.then(() => {
      // A call that was allowed after its turn has no end of turn left to close it.
      session.tools.closeAll();
      return session.terminals.dispose();
    });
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

  /** The workspace's other folders, if the agent takes any. */
  get additionalFolders(): string[] {
    return this.offers('additionalDirectories') ? this.otherFolders : [];
  }

  offers(ability: Ability): boolean {
    const { loadSession, sessionCapabilities, auth } = this.info?.agentCapabilities ?? {};
    return Boolean({ load: loadSession, ...sessionCapabilities, ...auth }[ability]);
  }

  get takesHttpServers(): boolean {
    return this.info?.agentCapabilities?.mcpCapabilities?.http ?? false;
  }

  get acceptsImages(): boolean {
    return this.info?.agentCapabilities?.promptCapabilities?.image ?? false;
  }

  signInBlocker(cause: SignInCause = 'refused'): SignInBlocker {
    const ways = (this.info?.authMethods ?? [])
      .filter(({ type = 'agent' }) => type === 'agent' || type === 'terminal')
      .map(({ id, name, type }): Way => ({
        label: name ?? id,
        action: { type: type === 'terminal' ? 'authenticateInTerminal' : 'authenticate', id },
      }));
    return this.provider.signInBlocker(this.launch, ways, cause);
  }

  /** What signs in from a terminal: one of the agent's methods, or else its provider's command. */
  loginCommand(methodId?: string): Command | undefined {
    const { login, command, args, env } = this.launch;
    const method = this.info?.authMethods.find(({ id, type }) => id === methodId && type === 'terminal');
    return method ? { command, args: [...args, ...(method.args ?? [])], env: { ...env, ...method.env } } : login;
  }

  async initialize(): Promise<void> {
    try {
      this.info ??= await this.client.initialize({ ...CLIENT_CAPABILITIES, _meta: this.provider.dialect.capabilities });
      this.session.files.agentName = this.info.agentInfo?.name;
    } catch (error) {
      void this.stop();
      throw this.problem(error, t('The agent could not start.'));
    }
  }

  async authenticate(methodId: string): Promise<void> {
    try {
      await this.client.request('authenticate', { methodId });
    } catch (error) {
      throw new Blocked({ ...this.signInBlocker(), reason: reasonOf(error) });
    }
  }

  /** Some agents open a session without a sign-in, and fail only at its first prompt. */
  async requireSignIn(): Promise<void> {
    if (!this.offers('status')) return;
    const status = await this.client.requestInTime('auth/status', {}).catch((error: unknown) => {
      if (isRefusal(error)) return { accounts: [] };
      throw this.problem(error, t('The agent could not start a session.'));
    });
    this.takeAuthStatus(status);
    if (this.authState === 'unauthenticated') throw new Blocked(this.signInBlocker());
  }

  /** Resolves to the title as the agent has stored it. It has no deadline, which would end an agent in a turn. */
  async setTitle(title: string): Promise<string> {
    const { sessionId } = this;
    if (!sessionId || !this.offers('title') || title === this.storedTitle) return title;
    const stored = await this.client.request('session/set_title', { sessionId, title });
    this.storedTitle = stored.title?.trim() ? stored.title : title;
    return this.storedTitle;
  }

  async logout(): Promise<void> {
    try {
      await this.client.requestInTime('logout', {});
    } catch (error) {
      throw this.problem(error, t('The agent could not sign out.'));
    }
  }

  async deleteSession(sessionId: string): Promise<void> {
    try {
      if (this.offers('delete')) await this.client.requestInTime('session/delete', { sessionId });
    } catch (error) {
      throw this.problem(error, t('The agent could not delete its copy of the session.'));
    }
  }

  async newSession(mcpServers: McpServer[]): Promise<void> {
    this.session.id = undefined;
    try {
      const result = await this.opening(() => this.client.requestInTime('session/new', { ...this.place, mcpServers }));
      this.session.id = result.sessionId;
      this.session.options.take(result);
      this.opened = true;
    } catch (error) {
      throw this.problem(error, t('The agent could not start a session.'));
    }
  }

  /** Resumes if the history is not wanted, which spares its replay. */
  async loadSession(sessionId: string, use: ReplayUse, mcpServers: McpServer[]): Promise<void> {
    const resumes = this.offers('resume') && (use === 'skip' || !this.offers('load'));
    if (!resumes && !this.offers('load')) {
      throw new Blocked({ kind: 'loadFailed', reason: t('This agent cannot reopen its sessions.') });
    }
    this.session.id = sessionId;
    try {
      const [params, replay] = [{ sessionId, ...this.place, mcpServers }, new Replay(use)];
      const method = resumes ? 'session/resume' : 'session/load';
      const load = (): Promise<Result<typeof method>> =>
        this.opening(() => this.client.requestInTime(method, params, () => replay.count));
      this.session.options.take(await (resumes ? load() : this.session.replaying(replay, load)));
      this.opened = true;
    } catch (error) {
      if (isRefusal(error) && !isAuthRequired(error))
        throw new Blocked({ kind: 'loadFailed', reason: reasonOf(error) });
      throw this.problem(error, t('The agent could not reopen the session.'));
    }
  }

  async listSessions(cwd: string): Promise<AgentSession[]> {
    if (!this.offers('load') || !this.offers('list')) return [];
    let sessions: AgentSession[] = [];
    try {
      let cursor: string | undefined;
      for (let page = 0; page < MAX_SESSION_PAGES && (page === 0 || cursor); page++) {
        // No deadline, which would end an agent that is busy with a turn.
        const result = await this.client.request('session/list', { cwd, cursor });
        sessions = sessions.concat(result.sessions);
        cursor = result.nextCursor;
      }
    } catch (error) {
      throw this.problem(error, t('The agent could not list its sessions.'));
    }
    return sessions;
  }

  async setOption({ id, name, category, isSwitch }: ConfigOption, value: string): Promise<void> {
    const { client, session } = this;
    const sessionId = session.id ?? '';
    try {
      if (session.options.isConfigOption(id)) {
        const given = isSwitch ? { type: 'boolean' as const, value: value === 'true' } : { value };
        const result = await client.requestInTime('session/set_config_option', { sessionId, configId: id, ...given });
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
      session.stopTurn();
    };
    stop.addEventListener('abort', cancel);
    session.startTurn();
    try {
      const answer = client.request('session/prompt', { sessionId, prompt: content });
      onSent();
      const { stopReason = 'end_turn' } = await answer;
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

  async stop(): Promise<void> {
    const { client, sessionId } = this;
    const terminalsEnded = this.session.terminals.dispose();
    if (sessionId && client.alive && this.offers('close')) {
      await Promise.race([client.request('session/close', { sessionId }).catch(() => undefined), delay(CLOSE_MS)]);
    }
    await Promise.all([client.stop(), terminalsEnded]);
  }

  private get place(): Pick<Params['session/new'], 'cwd' | 'additionalDirectories'> {
    const { folder, additionalFolders } = this;
    return { cwd: folder, ...(additionalFolders.length > 0 && { additionalDirectories: additionalFolders }) };
  }

  private takeAuthStatus({ state, accounts }: AuthStatus): void {
    const isResolved = this.authState === 'unauthenticated' && (state === 'authenticated' || state === 'not_required');
    this.authState = state;
    const inUse = accounts.flatMap(({ label, active }) => (active === false ? [] : label));
    this.owner.onSignInStatus(inUse, isResolved);
  }

  /** Cursor words a passing fault and a bad key alike; a second try tells them apart. */
  private async opening<T>(open: () => Promise<T>): Promise<T> {
    const rethrowUnlessAmbiguous = (error: unknown): void => {
      if (!this.provider.dialect.mayBeBadCredential?.(reasonOf(error))) throw error;
    };
    return open()
      .catch((error: unknown) => {
        rethrowUnlessAmbiguous(error);
        return open();
      })
      .catch((error: unknown) => {
        rethrowUnlessAmbiguous(error);
        const reason = t('{0}. The key or token may be invalid, or the service unreachable.', reasonOf(error));
        throw new Blocked({ ...this.signInBlocker(), reason });
      });
  }

  private problem(error: unknown, summary: string): Blocked | Failure {
    if (error instanceof Blocked || error instanceof Failure) return error;
    if (isAuthRequired(error)) return new Blocked(this.signInBlocker());
    const reason = reasonOf(error);
    return this.provider.dialect.failureIn?.(reason, 'error') ?? new Failure(summary, reason);
  }
}
