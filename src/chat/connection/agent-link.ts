import { isDeepStrictEqual } from 'node:util';
import { t } from '@vscode/l10n';
import PQueue from 'p-queue';
import { Agent, type AgentSession } from '../../agent/agent';
import type { Services } from '../../agent/client';
import { isSameLaunch, type Launch } from '../../agent/launch/launch';
import { Blocked, Dismissed } from '../../agent/problems';
import type { AgentProvider } from '../../agent/provider';
import type { Providers } from '../../agent/providers';
import type { AgentOwner } from '../../agent/sink';
import { Emitter } from '../../base/emitter';
import { errorMessage, lastName } from '../../base/text';
import { isInside } from '../../files/paths';
import type { Blocker } from '../../model/status/blocker';
import { hasAgentActed, hasBegun, hasWorked, needsAgent } from '../../model/status/summary';
import type { ToolUser } from '../../tools/editor-tools';
import type { Briefing } from '../briefing';
import type { Slices } from '../status-board';
import type { Timeline } from '../timeline';
import { ChatOptions } from './chat-options';
import { earlierTurns } from './earlier-turns';
import { ToolOffer, type ToolSupply } from './tool-offer';

export interface AgentSupply extends ToolSupply {
  providers: Providers;
  services: Services;
  /** Its requests to write a file or run a command are refused. */
  onlyAnswers?: boolean;
  /** Whether a folder is part of this window's workspace, and so is trusted. */
  hasFolder(folder: string): boolean;
  /** The same after a new look at the disk. */
  hasFolderNow(folder: string): boolean;
  openFolders(): string[];
}

type Listener = Pick<AgentOwner, 'asker' | 'todos' | 'onTitle' | 'onActivity' | 'aroundWrite'> & {
  onEnded(): void;
  onSignedIn(): void;
  ask: ToolUser['ask'];
};

/** A chat's agent process: started when needed, replaced when it dies or its settings change. */
export class AgentLink {
  readonly provider: AgentProvider;
  readonly options: ChatOptions;
  readonly tools: ToolOffer;
  private agent?: Agent;
  private stopping?: Promise<void>;
  /** So that a prompt cannot overtake the mode change that came just before it. */
  private readonly work = new PQueue({ concurrency: 1 });
  private readonly opened = new Emitter<void>();
  /** A process has opened the chat's session. */
  readonly onOpen = this.opened.on;
  private outdated = false;
  private disposed = false;

  constructor(
    private readonly slices: Pick<Slices, 'connection' | 'options'>,
    private readonly timeline: Timeline,
    private readonly listener: Listener,
    private readonly supply: AgentSupply,
  ) {
    this.provider = supply.providers.named(timeline.status.identity.agentName);
    this.options = new ChatOptions(slices.options, timeline);
    this.tools = new ToolOffer(supply, listener.ask);
    slices.connection.set({ badge: this.provider.badge });
  }

  get running(): boolean {
    return this.agent?.alive ?? false;
  }

  get launch(): Pick<Launch, 'env'> | undefined {
    return this.agent && { env: this.agent.launch.publicEnv };
  }

  get holdsSecrets(): boolean {
    return !isDeepStrictEqual(this.agent?.launch.env, this.agent?.launch.publicEnv);
  }

  /** Unlike the status, knows a session that has had no prompt yet. */
  get sessionId(): string | undefined {
    return this.agent?.sessionId;
  }

  /** Whether the process can be ended without losing the session. */
  get canResume(): boolean {
    const { agent } = this;
    return this.slices.connection.value.sessionId === null || !agent || agent.offers('load') || agent.offers('resume');
  }

  /** An agent that runs with today's settings and has answered `initialize`. */
  started(): Promise<Agent> {
    return this.work.add(() => this.start());
  }

  /** The same, with this chat's session open and its options set. */
  ready(): Promise<Agent> {
    return this.work.add(() => this.open());
  }

  /** Gives a running agent the chosen mode, and nothing else, since it may be in the middle of a turn. */
  applyMode(): Promise<void> {
    return this.work.add(async () => {
      if (this.agent?.alive && this.options.isConfigured(this.agent)) await this.options.apply(this.agent, 'mode');
    });
  }

  /** Leaves a running agent as it is, too. */
  async listSessions(folder: string): Promise<AgentSession[]> {
    const agent = await this.work.add(async () => (this.agent?.alive ? this.agent : this.start()));
    return agent.listSessions(folder);
  }

  notePrompt({ sessionId, folder, additionalFolders }: Agent): void {
    this.slices.connection.set({ sessionId: sessionId ?? null });
    if (additionalFolders.length === 0) return;
    const names = [additionalFolders.map(lastName).join(', '), lastName(folder)];
    const text = t('The agent can also work in {0}. Undo covers only {1}.', ...names);
    this.timeline.noticeOnce({ level: 'info', text });
  }

  /** Resolves to the title as a running agent has stored it. If it refuses, the title is the chat's alone. */
  async shareTitle(title: string): Promise<string> {
    try {
      return this.agent?.alive ? await this.agent.setTitle(title) : title;
    } catch (error) {
      this.supply.services.log.warn(`The agent did not take the title: ${errorMessage(error)}`);
      return title;
    }
  }

  /** The next message starts a new session, and carries the transcript. */
  giveUpSession(): void {
    const { sessionId, formerSessionIds: former } = this.slices.connection.value;
    const formerSessionIds = sessionId === null ? former : [...former, sessionId];
    this.slices.connection.set({ sessionId: null, formerSessionIds, owesTranscript: true, usage: null });
  }

  briefingFor(promptId: string): Briefing {
    const { connection } = this.slices;
    return {
      attachments: connection.value.owesTranscript ? earlierTurns(this.timeline, promptId) : [],
      onHeard: () => connection.set({ owesTranscript: false }),
    };
  }

  async signOut(): Promise<void> {
    if (this.provider.signOut) return this.provider.signOut();
    const agent = await this.started();
    if (!agent.offers('logout')) throw new Error(t('{0} offers no way to sign out from here.', this.provider.name));
    await agent.logout();
  }

  async stop(): Promise<void> {
    if (this.agent) this.stopping = this.agent.stop();
    this.agent = undefined;
    await this.stopping;
  }

  /** For a change that only a new process notices. One that is in use is replaced before the next turn. */
  async renew(): Promise<void> {
    this.outdated = true;
    if (!needsAgent(this.timeline.status)) await this.stop();
  }

  dispose(): Promise<void> {
    this.disposed = true;
    return this.stop();
  }

  /** Why no agent may run in the chat's folder, if it has one. */
  get folderBlocker(): Blocker | undefined {
    const { folder, projectRoot } = this.timeline.status.identity;
    if (folder === null || this.supply.hasFolderNow(folder)) return undefined;
    const project = projectRoot ?? folder;
    return this.supply.hasFolder(project) ? { kind: 'worktreeGone' } : { kind: 'folderNotOpen', folder: project };
  }

  private async start(): Promise<Agent> {
    const { folder } = this.timeline.status.identity;
    if (folder === null) throw new Blocked({ kind: hasWorked(this.timeline.state) ? 'folderUnknown' : 'noFolder' });
    if (this.folderBlocker) throw new Blocked(this.folderBlocker);
    const launch = await this.provider.launch(folder);
    let { agent } = this;
    const others = this.foldersBeside(folder);
    if (
      !agent?.alive ||
      this.outdated ||
      !this.isPlacedIn(agent, folder, others) ||
      !isSameLaunch(agent.launch, launch)
    ) {
      const [caveats = []] = await Promise.all([this.provider.caveats?.(folder), this.stop()]);
      for (const { text } of caveats) this.timeline.noticeOnce({ level: 'warning', text });
      if (this.disposed) throw new Dismissed();
      this.outdated = false;
      agent = this.agent = this.spawn(launch, folder, others);
    }
    await agent.initialize();
    this.slices.connection.set({ acceptsImages: agent.acceptsImages, deletesSessions: agent.offers('delete') });
    return agent;
  }

  /** A change of the other folders is not worth a session that cannot be reopened. */
  private isPlacedIn(agent: Agent, folder: string, others: string[]): boolean {
    const wanted = agent.offers('additionalDirectories') ? others : [];
    return agent.folder === folder && (isDeepStrictEqual(agent.additionalFolders, wanted) || !this.canResume);
  }

  /** A chat in a worktree, or on a job for the editor, keeps to the folder whose changes are listed. */
  private foldersBeside(folder: string): string[] {
    const { projectRoot, isAside } = this.timeline.status.identity;
    if (projectRoot !== null || isAside) return [];
    return this.supply.openFolders().filter((other) => !isInside(folder, other));
  }

  private spawn(launch: Launch, folder: string, otherFolders: string[]): Agent {
    const { connection } = this.slices;
    connection.set({ insecureTls: launch.insecureTls });
    const owner: AgentOwner = {
      ...this.listener,
      transcript: this.timeline,
      onlyAnswers: this.supply.onlyAnswers,
      onCommands: (commands) => connection.set({ commands }),
      onSignInStatus: (accounts, isResolved) => {
        connection.set({ accounts });
        if (isResolved) this.listener.onSignedIn();
      },
      onUsage: (usage) => connection.set({ usage }),
      onBackgroundWork: (worksInBackground) => connection.set({ worksInBackground }),
      onOptions: (options) => this.options.follow(agent, options),
    };
    const agent: Agent = new Agent(this.provider, launch, folder, otherFolders, owner, this.supply.services);
    void agent.ended.then(() => this.listener.onEnded());
    return agent;
  }

  private async open(): Promise<Agent> {
    const agent = await this.start();
    const isNew = !agent.sessionId;
    if (isNew) await this.openSession(agent);
    try {
      await this.options.apply(agent, 'all');
    } catch (error) {
      // The next try gets a new process, which may have what this one lacks.
      if (isNew) void this.stop();
      throw error;
    }
    if (isNew) this.opened.fire();
    return agent;
  }

  private async openSession(agent: Agent): Promise<void> {
    const { state } = this.timeline;
    const { sessionId } = this.slices.connection.value;
    await agent.requireSignIn();
    const servers = await this.tools.serversFor(agent);
    if (sessionId === null) return agent.newSession(servers);
    try {
      await agent.loadSession(sessionId, hasBegun(state) ? 'skip' : 'show', servers);
    } catch (error) {
      // An agent that never took up a prompt has stored no session, and a new one lacks nothing.
      const wasNeverUsed = hasBegun(state) && !hasAgentActed(state);
      if (!wasNeverUsed || !(error instanceof Blocked) || error.blocker.kind !== 'loadFailed') throw error;
      return agent.newSession(servers);
    }
    if (!hasBegun(state)) {
      const text = t('The agent reopened this session without showing its earlier messages.');
      this.timeline.notice({ level: 'info', text });
    }
  }
}
