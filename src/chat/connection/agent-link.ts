import { homedir } from 'node:os';
import { isDeepStrictEqual } from 'node:util';
import { t } from '@vscode/l10n';
import PQueue from 'p-queue';
import { Agent, type AgentSession } from '../../agent/agent';
import type { Services } from '../../agent/client';
import { isSameLaunch } from '../../agent/launch/launch';
import type { Launcher } from '../../agent/launch/launcher';
import { runOnce } from '../../agent/launch/run-once';
import { Blocked, Dismissed, Failure } from '../../agent/problems';
import { Emitter } from '../../base/emitter';
import { CURSOR } from '../../model/agents';
import { chosenName, type ConfigOption } from '../../model/status';
import { hasBegun } from '../../model/summary';
import type { Decisions } from '../requests/decisions';
import type { Timeline } from '../timeline';

export interface AgentSupply {
  launcher: Launcher;
  services: Services;
  /** Whether a folder is part of this window's workspace, and so is trusted. */
  hasFolder(folder: string): boolean;
}

/** A chat's agent process: started when needed, replaced when it dies or its settings change. */
export class AgentLink {
  private agent?: Agent;
  private stopping: Promise<unknown> = Promise.resolve();
  /** So that a prompt cannot overtake the mode change that came just before it. */
  private readonly work = new PQueue({ concurrency: 1 });
  private readonly opened = new Emitter<void>();
  /** A process has opened the chat's session. */
  readonly onOpen = this.opened.on;
  private outdated = false;
  private disposed = false;

  constructor(
    private readonly timeline: Timeline,
    private readonly decisions: Decisions,
    private readonly supply: AgentSupply,
    private readonly onActivity: () => void,
  ) {}

  get running(): boolean {
    return this.agent?.alive ?? false;
  }

  get holdsSecrets(): boolean {
    return !isDeepStrictEqual(this.agent?.launch.env, this.agent?.launch.publicEnv);
  }

  /** Unlike the status, knows a session that has had no prompt yet. */
  get sessionId(): string | undefined {
    return this.agent?.sessionId;
  }

  /** The session's messages are known only to the agent, and a new one must come after them. */
  get awaitsHistory(): boolean {
    return this.timeline.status.sessionId !== null && !hasBegun(this.timeline.state) && this.sessionId === undefined;
  }

  /** Whether the process can be ended without losing the session. */
  get canResume(): boolean {
    return (
      this.timeline.status.sessionId === null || !this.agent || this.agent.offers('load') || this.agent.offers('resume')
    );
  }

  /** An agent that runs with today's settings and has answered `initialize`. */
  started(): Promise<Agent> {
    return this.work.add(() => this.start());
  }

  /** The same, with this chat's session open. */
  ready(): Promise<Agent> {
    return this.work.add(() => this.open());
  }

  /** Leaves a running agent as it is, since it may be in the middle of a turn. */
  setOption(option: ConfigOption, value: string): Promise<void> {
    return this.work.add(async () => {
      const agent = this.agent?.alive && this.agent.sessionId ? this.agent : await this.open();
      await agent.setOption(option, value);
    });
  }

  /** Leaves a running agent as it is, too. */
  async listSessions(folder: string): Promise<AgentSession[]> {
    const agent = await this.work.add(async () => (this.agent?.alive ? this.agent : this.start()));
    return agent.listSessions(folder);
  }

  async signOut(): Promise<void> {
    const { agentName } = this.timeline.status;
    if (agentName === CURSOR) {
      const { ok, output } = await runOnce(await this.supply.launcher.cursorCli(), ['logout'], homedir());
      if (!ok) throw new Failure(t('The agent could not sign out.'), output);
      return;
    }
    const agent = await this.started();
    if (!agent.offers('logout')) throw new Error(t('{0} offers no way to sign out from here.', agentName));
    await agent.logout();
  }

  async stop(): Promise<void> {
    if (this.agent) this.stopping = this.agent.stop();
    this.agent = undefined;
    await this.stopping;
  }

  /** For a change that only a new process notices. One that is in use is replaced before the next turn. */
  async renew(): Promise<void> {
    const { phase, connecting, blocker, decisions } = this.timeline.status;
    this.outdated = true;
    if (phase === 'idle' && !connecting && !blocker && decisions.length === 0) await this.stop();
  }

  dispose(): Promise<void> {
    this.disposed = true;
    return this.stop();
  }

  private async start(): Promise<Agent> {
    const { timeline, decisions, onActivity } = this;
    const { folder, agentName } = timeline.status;
    if (folder === null) throw new Blocked({ kind: 'noFolder' });
    if (!this.supply.hasFolder(folder)) throw new Blocked({ kind: 'folderNotOpen', folder });
    const launch = await this.supply.launcher.resolve(agentName, folder);
    if (
      !this.agent?.alive ||
      this.outdated ||
      this.agent.folder !== folder ||
      !isSameLaunch(this.agent.launch, launch)
    ) {
      await this.stop();
      if (this.disposed) throw new Dismissed();
      this.outdated = false;
      timeline.patch({ insecureTls: launch.insecureTls });
      this.agent = new Agent(
        launch,
        folder,
        { transcript: timeline, asker: decisions, onActivity },
        this.supply.services,
      );
      void this.agent.ended.then(() => decisions.cancelAll());
    }
    const { agent } = this;
    await agent.initialize();
    timeline.patch({ acceptsImages: agent.acceptsImages, deletesSessions: agent.offers('delete') });
    return agent;
  }

  private async open(): Promise<Agent> {
    const agent = await this.start();
    if (agent.sessionId) return agent;
    const { sessionId, options } = this.timeline.status;
    const { state } = this.timeline;
    if (sessionId === null) await agent.newSession();
    else await agent.loadSession(sessionId, hasBegun(state) ? 'skip' : 'show');
    if (sessionId !== null && !hasBegun(state)) {
      const text = t('The agent reopened this session without showing its earlier messages.');
      this.timeline.notice({ level: 'info', text });
    }
    await this.restore(agent, options);
    this.opened.fire();
    return agent;
  }

  /** A new process comes up in its own mode and model, not in the ones that this chat was using. */
  private async restore(agent: Agent, wanted: ConfigOption[]): Promise<void> {
    // The model decides which other options exist.
    const modelFirst = wanted.toSorted((a, b) => Number(b.category === 'model') - Number(a.category === 'model'));
    try {
      for (const before of modelFirst) {
        const now = agent.options.find(({ id }) => id === before.id);
        if (!now || now.value === before.value) continue;
        if (now.choices.some(({ value }) => value === before.value)) {
          await agent.setOption(now, before.value);
        } else {
          const text = t('{0} is no longer offered, so this chat now uses {1}.', chosenName(before), chosenName(now));
          this.timeline.notice({ level: 'warning', text });
        }
      }
    } catch (error) {
      // Going on could run a read-only chat in a mode that edits.
      this.timeline.patch({ options: wanted });
      void this.stop();
      throw error;
    }
  }
}
