import { t } from '@vscode/l10n';
import type { Agent } from '../../agent/agent';
import type { Command } from '../../agent/launch/process';
import { Blocked } from '../../agent/problems';
import type { Blocker } from '../../model/status';
import type { Timeline } from '../timeline';
import type { AgentLink } from './agent-link';

/** Runs a command where the user can type into it, and resolves with its exit code. */
export type TerminalRunner = (command: Command, cwd: string, cancelled?: AbortSignal) => Promise<number | undefined>;

/** The sign-ins that take time. Neither may ever finish, so both can be cancelled. */
export class SignIn {
  private attempt?: AbortController;
  private justSucceeded = false;

  constructor(
    private readonly timeline: Timeline,
    private readonly link: AgentLink,
    private readonly onSignedIn: () => void,
  ) {}

  get inProgress(): boolean {
    return this.attempt !== undefined;
  }

  /** Shows the ways to sign in although the agent has not asked. */
  async offer(): Promise<void> {
    if (this.inProgress || this.timeline.status.phase !== 'idle') return;
    try {
      this.timeline.patch({ blocker: (await this.link.started()).signInBlocker });
    } catch (error) {
      this.timeline.report(error);
    }
  }

  authenticate(methodId: string): Promise<void> {
    return this.try('browser', (agent, cancelled) => {
      // The request cannot be withdrawn, and Cursor answers nothing else while it waits.
      cancelled.addEventListener('abort', () => void this.link.stop());
      return agent.authenticate(methodId);
    });
  }

  /** Without a method of the agent's own, it is Cursor's `login`. */
  inTerminal(run: TerminalRunner, methodId?: string): Promise<void> {
    return this.try('terminal', async (agent, cancelled) => {
      const { signInBlocker, folder } = agent;
      const command = agent.loginCommand(methodId);
      const code = command && (await run(command, folder, cancelled));
      if (code !== 0) throw new Blocked({ ...signInBlocker, reason: t('The sign-in in the terminal did not finish.') });
      // A running agent does not notice the new login.
      await this.link.stop();
    });
  }

  /** Takes the outcome of each try to use the agent. The same choices again, with no word why, are a dead end. */
  explain(blocker: Blocker | undefined): Blocker | undefined {
    const inVain = this.justSucceeded && blocker?.kind === 'signIn' && !blocker.reason;
    this.justSucceeded = false;
    return inVain ? { ...blocker, reason: t('The sign-in finished, but the agent still asks for one.') } : blocker;
  }

  cancel(): void {
    const { blocker } = this.timeline.status;
    if (!this.attempt) return;
    this.attempt.abort();
    this.attempt = undefined;
    if (blocker?.kind === 'signIn') this.timeline.patch({ blocker: { ...blocker, waitingFor: undefined } });
  }

  private async try(
    waitingFor: 'browser' | 'terminal',
    signIn: (agent: Agent, cancelled: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const { blocker, phase } = this.timeline.status;
    if (blocker?.kind !== 'signIn' || phase !== 'idle' || this.attempt) return;
    this.attempt = new AbortController();
    const { signal } = this.attempt;
    this.timeline.patch({ blocker: { ...blocker, reason: undefined, waitingFor } });
    try {
      const agent = await this.link.started();
      signal.throwIfAborted();
      await signIn(agent, signal);
      signal.throwIfAborted();
      this.attempt = undefined;
      this.justSucceeded = true;
      this.onSignedIn();
    } catch (error) {
      if (signal.aborted) return;
      this.attempt = undefined;
      this.timeline.patch({ blocker });
      this.timeline.report(error);
    }
  }
}
