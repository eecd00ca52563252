import { t } from '@vscode/l10n';
import type { Agent } from '../../agent/agent';
import { Blocked } from '../../agent/problems';
import type { TerminalRunner } from '../../api/ports';
import { isBusy } from '../../model/status/status';
import type { AgentLink } from '../connection/agent-link';
import type { Timeline } from '../timeline';
import type { Conversation } from './conversation';
import { failureNotice } from './outcomes';
import type { Outcome } from './states';

/** The sign-ins that take time. Neither may ever finish, so both can be cancelled. */
export class SignIn {
  private attempt?: AbortController;
  private justSucceeded = false;

  constructor(
    private readonly timeline: Timeline,
    private readonly link: AgentLink,
    private readonly conversation: Conversation,
  ) {}

  /** Shows the ways to sign in although the agent has not asked. `forFailure` is the button of a failed turn. */
  async offer(forFailure = false): Promise<void> {
    const { conversation } = this.timeline.status;
    if (isBusy(conversation) || conversation.blocker?.kind === 'signIn') return;
    try {
      const blocker = (await this.link.started()).signInBlocker(forFailure ? 'refused' : 'offered');
      this.conversation.dispatch({ type: 'blocked', blocker, holdsFailed: forFailure });
    } catch (error) {
      if (error instanceof Blocked) this.conversation.dispatch({ type: 'blocked', blocker: error.blocker });
      else this.timeline.notice(failureNotice(error));
    }
  }

  authenticate(methodId: string): Promise<void> {
    return this.try('browser', (agent, cancelled) => {
      // The request cannot be withdrawn, and Cursor answers nothing else while it waits.
      cancelled.addEventListener('abort', () => void this.link.stop());
      return agent.authenticate(methodId);
    });
  }

  /** Without a method of the agent's own, it is its provider's command. */
  inTerminal(run: TerminalRunner, methodId?: string): Promise<void> {
    return this.try('terminal', async (agent, cancelled) => {
      const command = agent.loginCommand(methodId);
      const code = command && (await run(command, agent.folder, cancelled));
      const reason = t('The sign-in in the terminal did not finish.');
      if (code !== 0) throw new Blocked({ ...agent.signInBlocker(), reason });
      // A running agent does not notice the new login.
      await this.link.stop();
    });
  }

  /** The agent has said that it is signed in now, as after a login in another program. A new process may not know yet. */
  noteMadeElsewhere(): void {
    const { blocker, signingIn } = this.timeline.status.conversation;
    if (blocker?.kind === 'signIn' && !signingIn) this.conversation.dispatch({ type: 'goOn' });
  }

  cancel(): void {
    this.conversation.dispatch({ type: 'signInAbandoned' });
  }

  /** Carries out the machine's effect. */
  abortAttempt(): void {
    this.attempt?.abort();
  }

  /** Takes the outcome of each try to use the agent. The same choices again, with no word why, are a dead end. */
  explain(outcome: Outcome): Outcome {
    const { justSucceeded } = this;
    this.justSucceeded = false;
    if (!justSucceeded || outcome.kind !== 'blocked' || outcome.blocker.kind !== 'signIn') return outcome;
    const { reason = t('The sign-in finished, but the agent still asks for one.') } = outcome.blocker;
    return { ...outcome, blocker: { ...outcome.blocker, reason } };
  }

  private async try(
    way: 'browser' | 'terminal',
    signIn: (agent: Agent, cancelled: AbortSignal) => Promise<void>,
  ): Promise<void> {
    const { conversation } = this;
    if (conversation.blocker?.kind !== 'signIn' || this.timeline.status.conversation.signingIn) return;
    const { signal } = (this.attempt = new AbortController());
    conversation.dispatch({ type: 'signInStarted', way });
    try {
      const agent = await this.link.started();
      signal.throwIfAborted();
      await signIn(agent, signal);
      signal.throwIfAborted();
      this.attempt = undefined;
      this.justSucceeded = true;
      conversation.dispatch({ type: 'goOn' });
    } catch (error) {
      if (signal.aborted) return;
      this.attempt = undefined;
      conversation.dispatch({ type: 'signInAbandoned', blocker: error instanceof Blocked ? error.blocker : undefined });
      if (!(error instanceof Blocked)) this.timeline.notice(failureNotice(error));
    }
  }
}
