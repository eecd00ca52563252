import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import type { Agent } from '../../agent/agent';
import { Blocked } from '../../agent/problems';
import type { Attachment, Notice, Prompt } from '../../model/entries';
import type { Blocker } from '../../model/status';
import { toMarkdown } from '../../model/text/markdown-export';
import type { Changes } from '../changes/changes';
import type { AgentLink } from '../connection/agent-link';
import type { Timeline } from '../timeline';
import { failureNotice, stoppedNotice, stopReasonNotice } from './notices';

const MAX_CARRIED_CHARACTERS = 200_000;

export interface TurnHost {
  /** Saves the folder's dirty files, and returns the names of those that would not save. */
  saveFiles(folder: string): Promise<string[]>;
  /** How long the agent may be silent, or may ignore Stop, before the user is told. */
  patience: { silenceMs: number; stopMs: number };
}

/** Neither field is set after a normal end. */
export interface TurnEnd {
  blocker?: Blocker;
  notice?: Notice;
}

export function endOf(error: unknown): TurnEnd {
  return error instanceof Blocked ? { blocker: error.blocker } : { notice: failureNotice(error) };
}

/** One prompt, from getting the agent ready to its stop reason. */
export class Turn {
  ended?: Promise<TurnEnd>;
  private readonly stopper = new AbortController();
  private watchdog?: NodeJS.Timeout;
  private rowsWhenSent = Infinity;

  constructor(
    private readonly timeline: Timeline,
    private readonly link: AgentLink,
    private readonly changes: Changes,
    private readonly host: TurnHost,
  ) {}

  /** The agent has had the prompt. */
  get sent(): boolean {
    return this.rowsWhenSent !== Infinity;
  }

  get stopped(): boolean {
    return this.stopper.signal.aborted;
  }

  run(prompt: Prompt): Promise<TurnEnd> {
    this.ended = this.perform(prompt);
    return this.ended;
  }

  stop(): void {
    if (this.stopped) return;
    this.timeline.patch({ phase: 'stopping', stall: null });
    clearTimeout(this.watchdog);
    this.watchdog = setTimeout(() => this.timeline.patch({ stall: 'ignoresStop' }), this.host.patience.stopMs);
    this.stopper.abort();
  }

  /** The agent has said something, or has been given something to go on with. */
  noteActivity(): void {
    if (this.stopped) return;
    this.watchdog?.refresh();
    if (this.timeline.status.stall) this.timeline.patch({ stall: null });
  }

  private async perform(prompt: Prompt): Promise<TurnEnd> {
    const { signal } = this.stopper;
    const stopped = new Promise<undefined>((resolve) => signal.addEventListener('abort', () => resolve(undefined)));
    try {
      const agent = await Promise.race([this.prepare(prompt), stopped]);
      const stopReason = await agent?.prompt(this.withBackground(prompt), signal, () => this.onSent(agent));
      if (stopReason === 'end_turn') this.markBackgroundTold();
      return { notice: this.stopped || stopReason === undefined ? stoppedNotice() : stopReasonNotice(stopReason) };
    } catch (error) {
      return this.stopped ? { notice: stoppedNotice() } : endOf(error);
    } finally {
      clearTimeout(this.watchdog);
      if (this.timeline.state.rows.length > this.rowsWhenSent) this.markBackgroundTold();
      await this.changes.tracker.end();
      clearTimeout(this.watchdog);
    }
  }

  private async prepare({ id, mode }: Prompt): Promise<Agent | undefined> {
    const agent = await this.link.ready();
    if (this.stopped) return undefined;
    const unsaved = await this.host.saveFiles(agent.folder);
    if (unsaved.length > 0) {
      const text = t('{0} could not be saved, so the agent sees the version on disk.', unsaved.join(', '));
      this.timeline.notice({ level: 'warning', text });
    }
    const modes = agent.options.find(({ category }) => category === 'mode');
    if (mode && modes && modes.value !== mode) await agent.setOption(modes, mode);
    await this.changes.tracker.begin(agent.folder, id, this.stopper.signal);
    return agent;
  }

  private onSent(agent: Agent): void {
    this.rowsWhenSent = this.timeline.state.rows.length;
    this.timeline.patch({ phase: 'working', sessionId: agent.sessionId ?? null });
    this.watchdog = setTimeout(() => {
      if (this.timeline.status.decisions.length === 0) this.timeline.patch({ stall: 'silent' });
    }, this.host.patience.silenceMs);
  }

  /** Only an answer, or the start of one, shows that the agent has taken the background in. */
  private markBackgroundTold(): void {
    this.changes.markNewsTold();
    this.timeline.patch({ owesTranscript: false });
  }

  private withBackground(prompt: Prompt): Prompt {
    return { ...prompt, attachments: [...prompt.attachments, ...this.changes.news, ...this.earlierTurns(prompt)] };
  }

  /** A chat that goes on in a new session tells the agent what was said in the old one. */
  private earlierTurns(prompt: Prompt): Attachment[] {
    const { state, status } = this.timeline;
    if (!status.owesTranscript) return [];
    const earlier = state.range(0, state.rowOf(prompt.id)).entries;
    if (earlier.every(({ kind }) => kind === 'user' || kind === 'notice')) return [];
    const brief = earlier
      .filter(({ kind }) => kind !== 'thought' && kind !== 'notice')
      .map((entry) => (entry.kind === 'tool' ? { ...entry, output: undefined } : entry));
    const text = toMarkdown(brief).slice(-MAX_CARRIED_CHARACTERS);
    const label = 'Our conversation so far, from an earlier session';
    return [{ id: randomUUID(), kind: 'text', label, text }];
  }
}
